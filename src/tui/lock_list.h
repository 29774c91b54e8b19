#pragma once

#include "text/waits/locks_text.h"
#include "tui/background.h"
#include "tui/browser/browser_setup.h"
#include "tui/list_cursor.h"
#include "tui/view.h"

namespace hotline::tui {

// The locks of the latest profile::Snapshot that was published, with who waits and who holds.
class LockList final : public View {
 public:
  struct Setup {
    std::string subject;
    analysis::Filter filter;
    std::function<std::string()> state;  // "live". It may be empty.
    std::function<void(const analysis::NamedFrame&)> annotate;
  };

  LockList(Application& application, Setup setup);

  void update() override;
  void draw(const Canvas& canvas) override;

 private:
  struct Page {
    analysis::LockReport report;
    std::vector<text::LockLine> lines;
  };

  void take(std::shared_ptr<const Page> page);
  void annotate_selected() const;

  Setup setup_;
  std::shared_ptr<analysis::LockFinder> finder_ = std::make_shared<analysis::LockFinder>();
  profile::SharedSnapshot asked_;
  std::shared_ptr<const Page> page_;
  ListCursor cursor_;
  Background work_;
};

// The browser's key for it. `annotate` is the browser's.
BrowserAction locks_action(Application& application,
                           std::function<void(const Selection&)> annotate);

}  // namespace hotline::tui
