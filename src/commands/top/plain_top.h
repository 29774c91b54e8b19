#pragma once

#include <optional>
#include <set>
#include <string>

#include "commands/live/plain_terminal.h"
#include "commands/top/plain_keys.h"
#include "commands/top/plain_page.h"

namespace hotline::commands {

// `top --stdio`: a page at each refresh, and single keys between them.
class PlainTop final : public TopFrontEnd {
 public:
  PlainTop(const TopSetup& setup, PlainSettings settings, PlainPage page, bool read_keys);

  void show(profile::SharedSnapshot snapshot) override;
  void show_last(profile::SharedSnapshot snapshot, std::string why) override;
  void run() override;

 private:
  void draw();
  std::string remarks();
  void press(char letter);
  void type(char letter);
  void apply(const PlainKey& key, std::string_view answer);

  const TopSetup& setup_;
  PlainSettings settings_;
  PlainPage page_;
  PlainTerminal terminal_;

  profile::SharedSnapshot snapshot_;

  bool listing_keys_ = false;
  std::optional<PlainKey> asking_;
  std::string answer_;
  std::string complaint_;  // About the last key.
  std::string ending_;
  std::set<std::string> told_;
};

}  // namespace hotline::commands
