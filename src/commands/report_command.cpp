#include <memory>

#include <fmt/format.h>
#include <unistd.h>

#include "base/printable.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/file_summary.h"
#include "commands/report/report.h"

namespace hotline::commands {
namespace {

class ReportCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"report",
            "Browse a recording, or print its hot spots",
            "[FILE...]",
            {{"hotline report", "Browse perf.data"},
             {"hotline report -i old.data --stdio -s srcline", "The hottest source lines"},
             {"hotline report -i web1.data -i web2.data", "Several recordings as one"},
             {"hotline report --no-children -g none --format json", "The rows, for a script"}}};
  }

  void declare(Options& options) override { options_.declare(options); }

  int run(const std::vector<std::string>& operands) override {
    for (const std::string& path : operands) {
      // perf takes the word for a part of a function's name.
      if (path != "-" && access(path.c_str(), F_OK) != 0) {
        throw UsageError(fmt::format("there is no recording '{}'", path),
                         "give the path of one, or use --symbol-filter to look for a function");
      }
      options_.input.paths.push_back(path);
    }
    using Output = ReportOptions::Output;
    options_.symbols.force = options_.input.force;
    const auto notices = std::make_shared<Notices>();
    if (options_.header_only || options_.statistics) {
      summarise_each(*notices);
    } else if (options_.output == Output::json) {
      Report(options_, notices).print_json();
      return 0;
    } else if (wants_browser()) {
      options_.symbols.interactive = true;
      options_.list.default_to_functions();
      return Report(options_, notices).browse();
    } else {
      Report(options_, notices).print_tables();
    }
    if (!options_.quiet) tell(*notices, options_.verbose);
    return 0;
  }

 private:
  void summarise_each(Notices& notices) const {
    const std::vector<session::InputOptions> inputs = options_.input.each();
    for (const session::InputOptions& input : inputs) {
      if (inputs.size() > 1) print("# " + printable(input.path) + "\n");
      (options_.header_only ? print_header_only : print_statistics)(input, notices);
    }
  }

  // Standard input may be the recording, so it has no say.
  bool wants_browser() const {
    if (options_.output != ReportOptions::Output::automatic) {
      return options_.output == ReportOptions::Output::browser;
    }
    return isatty(STDOUT_FILENO) && !options_.header && options_.table.separator.empty();
  }

  ReportOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace hotline::commands
