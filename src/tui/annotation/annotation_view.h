#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tui/annotation/code_panes.h"
#include "tui/annotation/session.h"
#include "tui/background.h"
#include "tui/view.h"

namespace hotline::tui {

// One function's instructions and source, counted from each profile::Snapshot that is published.
// The instructions are shown as soon as they are decoded, and the source when DWARF has been read.
//
//   application.open<AnnotationView>(session, AnnotationRequest{function, event, filter});
class AnnotationView final : public View {
 public:
  // It opens at the instruction at `at`, or else at the hottest. An inlined function opens at its
  // source, if that is at hand.
  AnnotationView(Application& application, std::shared_ptr<AnnotationSession> session,
                 analysis::AnnotationRequest request, std::optional<ElfAddress> at = {});
  ~AnnotationView() override { script_stop_.request_stop(); }

  void update() override;
  bool handle(Key key) override;
  void draw(const Canvas& canvas) override;

 private:
  // annotation_view.cpp: data in, and the screen out.
  void recount();
  void receive(analysis::Annotation annotation);
  void load_source();
  void replay_typed_ahead();
  void stop_script();
  void change_function(analysis::FunctionRef function);

  // annotation_keys.cpp
  void bind_navigation();
  void bind_listing_style();
  void bind_actions();

  // annotation_actions.cpp
  void enter();
  void enter_line();
  void descend(const analysis::Descent& descent);
  void open_callee(analysis::FunctionRef callee, std::optional<ElfAddress> at);
  void switch_pane();
  void ask_search(int direction);
  void search_again();
  void step_to_function(int direction);
  void next_event();
  void write_dump();
  void choose_script();

  std::shared_ptr<AnnotationSession> session_;
  analysis::AnnotationRequest request_;
  std::optional<ElfAddress> opening_address_;
  profile::SharedSnapshot snapshot_;
  std::shared_ptr<const analysis::Annotation> annotation_;  // Null until the function is decoded.
  std::string failure_;                                     // Why it never will be.
  CodePanes panes_;
  std::vector<Key> typed_ahead_;
  bool wants_source_pane_ = false;  // As soon as there is source.
  std::string sought_;
  int search_direction_ = 1;

  Background counting_;
  Background source_loading_;
  Background ranking_;
  Background scripting_;
  std::stop_source script_stop_;
};

}  // namespace hotline::tui
