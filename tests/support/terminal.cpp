#include "support/terminal.h"

#include <csignal>

#include "base/string_tools.h"

namespace hotline::test {
namespace {

// Runs in the pane. Job control gives the command its own process group, as a user's shell does,
// and a stopped command continues when Enter is pressed.
constexpr std::string_view pane_script = R"(
set -m
trap : INT
pid_file=$1; shift
sh -c 'echo $$ > "$0"; exec "$@"' "$pid_file" "$@"
status=$?
while [ $status = 148 ]; do echo "[stopped]"; read -r _; fg > /dev/null; status=$?; done
echo "[exit $status]"
exec sleep 600
)";

}  // namespace

Terminal::Terminal(const Arguments& command, const TerminalOptions& options) {
  RunOptions in_pane = options.run;
  in_pane.environment = Arguments{"TERM=tmux-256color"} + in_pane.environment;
  const std::string settings =
      scratch_.write("tmux.conf", "set -g status off\nset -s escape-time 0\n");
  // tmux would take an argument that ends in a semicolon for a separator, so they go in a file.
  std::string words;
  for (const std::string& word : confined(command, in_pane, home_)) words += word + '\0';
  const std::string script =
      "mapfile -d '' words < \"$2\"; set -- \"$1\" \"${words[@]}\"" + std::string(pane_script);
  // tmux's own working folder may be gone before the pane starts.
  tmux({"-u", "-f", settings, "new-session", "-d", "-c", scratch_.path(), "-x",
        std::to_string(options.columns), "-y", std::to_string(options.rows), "bash",
        scratch_.write("pane", script), scratch_.write("pid", ""),
        scratch_.write("command", words)});
}

Terminal::~Terminal() {
  try {
    // The pane's shell reaps the command, so the pid is its own only until it has exited.
    if (line_with("\\[exit [0-9]+\\]").empty() && pid() > 1) kill(-pid(), SIGKILL);
    tmux({"kill-server"});
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

std::string Terminal::tmux(const Arguments& arguments) const {
  return output_of(Arguments{"tmux", "-S", scratch_ / "socket"} + arguments);
}

void Terminal::press(const Arguments& keys) const { tmux(Arguments{"send-keys", "--"} + keys); }

void Terminal::type(const std::string& text) const { tmux({"send-keys", "-l", "--", text}); }

void Terminal::resize(int columns, int rows) const {
  tmux({"resize-window", "-x", std::to_string(columns), "-y", std::to_string(rows)});
}

std::string Terminal::screen() const { return tmux({"capture-pane", "-p"}); }

std::string Terminal::styled_screen() const { return tmux({"capture-pane", "-p", "-e", "-N"}); }

std::string Terminal::query(const std::string& format) const {
  return std::string(trim(tmux({"display-message", "-p", format})));
}

int Terminal::pid() const {
  eventually([&] { return scratch_.read("pid").ends_with('\n'); });
  return std::stoi(scratch_.read("pid"));
}

std::string Terminal::line_with(const std::string& pattern) const {
  const testing::Matcher<const std::string&> matcher = testing::ContainsRegex(pattern);
  const std::string text = screen();
  for (std::string_view rest = text; !rest.empty();) {
    std::string line(take_line(rest));
    if (matcher.Matches(line)) return line;
  }
  return "";
}

testing::AssertionResult Terminal::shows(const std::string& pattern) const {
  if (eventually([&] { return !line_with(pattern).empty(); })) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no line matches " << pattern << " on:\n" << screen();
}

testing::AssertionResult Terminal::stops_showing(const std::string& pattern) const {
  if (eventually([&] { return line_with(pattern).empty(); })) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a line still matches " << pattern << " on:\n" << screen();
}

}  // namespace hotline::test
