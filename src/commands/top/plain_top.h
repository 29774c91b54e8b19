#pragma once

#include <optional>
#include <set>
#include <string>

#include "commands/plain_terminal.h"
#include "commands/top/plain_keys.h"
#include "commands/top/plain_page.h"

namespace hotline::commands {

// `top --stdio`: a page at each refresh, and single keys between them.
class PlainTop final : public TopFrontEnd {
 public:
  PlainTop(const TopSetup& setup, PlainSettings settings,
           std::shared_ptr<analysis::Annotator> annotator, text::ListingStyle listing_style,
           bool read_keys);

  void show(profile::SharedTimedRun run) override;
  void show_last(profile::SharedTimedRun run, std::string why) override;
  void run() override;

 private:
  void analyse();
  void take(PlainPage page, bool is_current);
  void draw();
  std::string remarks();
  void press(char letter);
  void type(char letter);
  void apply(const PlainKey& key, std::string_view answer);

  const TopSetup& setup_;
  PlainSettings settings_;
  u64 settings_version_ = 0;
  bool is_symbol_new_ = false;  // It was just typed, and may have no samples.
  std::shared_ptr<PlainPageAnalyser> analyser_;
  text::ListingStyle listing_style_;
  PlainTerminal terminal_;
  tui::Background work_{terminal_};
  profile::SharedSnapshot snapshot_;
  std::optional<PlainPage> page_;
  bool listing_keys_ = false;
  std::optional<PlainKey> asking_;
  std::string answer_;
  std::string complaint_;              // About the last key.
  std::optional<std::string> ending_;  // Why there will be no more snapshots.
  bool is_last_page_ = false;
  std::set<std::string> told_;
};

}  // namespace hotline::commands
