#include "commands/dispatch.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/version.h"
#include "commands/console.h"
#include "commands/help.h"
#include "commands/perf_commands.h"

namespace hotline::commands {
namespace {

class RootCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"hotline",
            "Find the function, source line, instruction or cache line that makes a program slow",
            "COMMAND ...",
            {{"hotline top -- ./program", "Watch a program live"},
             {"hotline record -g -- ./program", "Save a profile with call graphs"},
             {"hotline report", "Browse it"},
             {"hotline top --help", "Each command has its own help"}}};
  }

  void declare(Options& options) override {
    options.operands_are_a_command();
    options.flag("-v,--version", show_version_, "Print the version");
  }

  std::vector<std::unique_ptr<Command>> subcommands() const override { return all_commands(); }

  int run(const std::vector<std::string>& operands) override {
    if (show_version_ || (!operands.empty() && operands.front() == "version")) {
      print(fmt::format("hotline {}\n", version()));
      if (std::ranges::count(operands, "--build-options") != 0) print(build_options_text());
      return 0;
    }
    refuse_perf_command(operands.at(0));
    std::vector<std::string> names;
    for (const auto& command : subcommands()) names.push_back(command->help().name);
    const std::vector<std::string> nearest = nearest_names(operands.at(0), names, 1);
    throw UsageError(fmt::format("unknown command '{}'", operands.front()),
                     nearest.empty() ? "" : fmt::format("did you mean '{}'?", nearest.front()));
  }

 private:
  bool show_version_ = false;
};

struct HelpRequested {
  HelpLength length;
};

// `path` grows as subcommands are chosen.
int run_command(Command& command, std::span<const std::string> arguments, std::string& path) {
  for (const auto& subcommand : command.subcommands()) {
    if (arguments.empty() || subcommand->help().name != arguments.front()) continue;
    path += " " + arguments.front();
    return run_command(*subcommand, arguments.subspan(1), path);
  }
  Options options;
  command.declare(options);
  options.action("-h,--help", [] { throw HelpRequested{HelpLength::brief}; }, "");
  options.action("--help-all", [] { throw HelpRequested{HelpLength::full}; }, "");
  try {
    return command.run(options.parse(arguments));
  } catch (const HelpRequested& request) {
    print(help_text(path, command, options, request.length));
    return 0;
  }
}

// `hotline`, and `hotline help COMMAND`, mean --help.
std::vector<std::string> with_help_spelled_out(std::span<const std::string> arguments) {
  if (!arguments.empty() && arguments.front() != "help") {
    return {arguments.begin(), arguments.end()};
  }
  std::vector<std::string> spelled(arguments.begin() + (arguments.empty() ? 0 : 1),
                                   arguments.end());
  spelled.emplace_back("--help");
  return spelled;
}

}  // namespace

std::unique_ptr<Command> make_root_command() { return std::make_unique<RootCommand>(); }

int run_command_line(std::span<const std::string> arguments) {
  std::string path = "hotline";
  // hotline starts no pager.
  if (!arguments.empty() && arguments.front() == "--no-pager") arguments = arguments.subspan(1);
  try {
    return run_command(*make_root_command(), with_help_spelled_out(arguments), path);
  } catch (const OutputClosed&) {
    return 0;
  } catch (const UsageError& error) {
    const bool has_remedy = !error.remedy().empty();
    tell(has_remedy ? error.message() : fmt::format("{}; see '{} --help'", error.what(), path));
    return 2;
  } catch (const Error& error) {
    tell(error.message());
  } catch (const std::bad_alloc&) {
    tell("out of memory; free some, or work on a smaller recording");
  } catch (const std::exception& error) {
    tell(fmt::format("internal error: {}", error.what()));
  }
  return 1;
}

}  // namespace hotline::commands
