#include <fmt/format.h>

#include "base/version.h"
#include "commands/help.h"
#include "commands/manual/generators.h"

namespace hotline::commands::manual {
namespace {

constexpr const char* man_opening = R"(.TH HOTLINE 1 "" "hotline {}" "User Commands"
.nh
.ad l
.SH NAME
hotline \- a sampling profiler for Linux
.SH SYNOPSIS
.B hotline
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
hotline finds the function, source line, instruction or cache line that makes a program slow.
It keeps the file format, options and keys of
.BR perf (1),
and each reads the other's recordings.
In the terminal interface,
.B h
lists the keys.
)";

constexpr const char* man_closing = R"(.SH EXIT STATUS
0 on success, 1 after an error, and 2 for a command line that cannot be understood.
.SH ENVIRONMENT
.TP
.B DEBUGINFOD_URLS
Servers to fetch missing debug information from.
.TP
.B NO_COLOR
Turns colours off.
.SH FILES
.TP
.I perf.data
The default recording. The one before it is kept as
.IR perf.data.old .
.TP
.I \(ti/.debug
Copies of the sampled binaries, by build id.
.SH SEE ALSO
.BR perf (1),
.BR perf_event_open (2),
and the manual in
.IR share/doc/hotline ,
under the prefix that hotline was installed in.
)";

// So that it can be copied into a shell, and is never taken for a request.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    constexpr std::string_view special = "\\-'`~^";
    constexpr std::array spellings{"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
    const size_t index = special.find(letter);
    escaped += index == std::string_view::npos ? std::string(1, letter) : spellings[index];
  }
  return escaped;
}

std::string roff_entry(std::string_view label, std::string_view explanation) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff_text(label), roff_text(explanation));
}

std::string roff_details(const ListedCommand& command) {
  std::string text = command.subcommands.empty() ? "" : ".SS Commands\n";
  for (const CommandHelp& subcommand : command.subcommands) {
    text += roff_entry(subcommand.name, subcommand.summary);
  }
  std::string_view section;
  for (const ListedOption& listed : command.options) {
    // Those that every command has are said once.
    if (listed.section.empty() && command.path != "hotline") continue;
    if (!listed.section.empty() && listed.section != section) {
      section = listed.section;
      text += fmt::format(".SS {}\n", roff_text(section));
    }
    text += roff_entry(synopsis_of(listed.option), listed.option.help);
  }
  text += ".SS Examples\n";
  for (const Example& example : command.help.examples) {
    text += roff_entry(example.command_line, example.purpose);
  }
  return text;
}

}  // namespace

std::string man_page(const std::vector<ListedCommand>& commands) {
  std::string page = fmt::format(man_opening, version());
  for (const ListedCommand& command : commands) {
    if (&command != &commands.front()) {
      const std::string usage = fmt::format("[OPTIONS] {}", command.help.operands);
      page += fmt::format(".SH {0}\n\\fB{0}\\fR {1}\n.PP\n{2}.\n", command.path,
                          roff_text(trim(usage)), roff_text(command.help.summary));
    }
    page += roff_details(command);
  }
  return page + man_closing;
}

}  // namespace hotline::commands::manual
