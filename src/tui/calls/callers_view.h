#pragma once

#include <vector>

#include "tui/background.h"
#include "tui/calls/call_source.h"
#include "tui/view.h"

namespace hotline::tui {

// One function between those that call it and those that it calls. Enter walks to one of them.
class CallersView : public View {
 public:
  CallersView(Application& application, CallContext context, const analysis::NamedFrame& function);

  void update() override;
  void draw(const Canvas& canvas) override;

 private:
  enum class Role { caller, subject, callee };

  struct Entry {
    Role role;
    analysis::NamedFrame frame;
    profile::Weight weight;
  };

  void list_entries();
  // Lists them again, with the cursor on this function if it is among them.
  void relist(Role role, const analysis::NamedFrame& selected);
  void walk_on();
  void walk_back();
  void draw_entry(const Canvas& row, size_t index) const;
  const analysis::NamedFrame& selected() const;

  CallContext context_;
  std::vector<Entry> trail_;  // The way here. The last is the subject.
  std::shared_ptr<const FunctionCalls> calls_;
  analysis::CallGraph::Row subject_;
  std::vector<Entry> entries_;
  ListCursor cursor_;
  Background work_;
};

}  // namespace hotline::tui
