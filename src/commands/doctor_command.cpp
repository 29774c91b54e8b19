#include <fmt/format.h>

#include "base/printable.h"
#include "base/units.h"
#include "binary/cache_contents.h"
#include "binary/cache_layout.h"
#include "capture/abilities.h"
#include "commands/command.h"
#include "commands/console.h"

namespace hotline::commands {
namespace {

std::string ability_rows(const capture::Ability& ability, bool colour) {
  std::string verdict = ability.present ? "yes" : "no ";
  if (colour) verdict = fmt::format("\033[{}m{}\033[0m", ability.present ? 32 : 31, verdict);
  std::string rows =
      fmt::format("{:<17} {}  {}\n", ability.name, verdict, printable(ability.detail));
  if (!ability.remedy.empty()) rows += fmt::format("{:23}-> {}\n", "", printable(ability.remedy));
  return rows;
}

capture::Ability state_of_cache() {
  constexpr const char* name = "Cache of binaries";
  const std::string folder = binary::cache_folder({});
  if (folder.empty())
    return {name, false, "there is no home folder", "set HOME, or give --buildid-dir"};
  try {
    const std::vector<binary::CachedEntry> entries = binary::list_cache(folder);
    return {name, true,
            fmt::format("{} in {}; `hotline cache` lists and prunes it",
                        byte_size_text(total_bytes_of(entries)), folder)};
  } catch (const Error& error) {
    return {name, false, error.what(), error.remedy()};
  }
}

class DoctorCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"doctor",
            "Say what this machine and user can sample, and how to get the rest",
            "",
            {{"hotline doctor", "Check before profiling"}, {"sudo hotline doctor", "As root"}}};
  }

  void declare(Options& /*options*/) override {}

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty()) throw UsageError("doctor takes no arguments");
    std::string text = printable(capture::machine_and_user()) + "\n\n";
    for (const capture::Ability& ability : capture::find_abilities()) {
      text += ability_rows(ability, wants_colour());
    }
    print(text + ability_rows(state_of_cache(), wants_colour()));
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace hotline::commands
