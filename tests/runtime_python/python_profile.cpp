#include "runtime_python/python_profile.h"

#include <algorithm>
#include <map>
#include <regex>

#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::test {

std::string conda_python(const std::string& version) {
  return source_path("build/conda/python" + version + "/bin/python3");
}

std::string python_script(const std::string& name) {
  return source_path("tests/programs/runtimes/" + name + ".py");
}

int line_marked(const std::string& script, const std::string& comment) {
  const std::string text = *read_file(python_script(script));
  const std::string before = text.substr(0, text.find("  # " + comment + "\n"));
  return static_cast<int>(std::ranges::count(before, '\n')) + 1;
}

PythonProfile::PythonProfile(const std::string& recording, const Arguments& options) {
  const std::string script = output_of(Arguments{hotline_program(), "script", "-f", "-i", recording,
                                                 "--no-inline", "-F", "period,ip,sym,dso,srcline"} +
                                       options);
  std::map<std::string, double> weights;
  std::vector<std::string> frames;
  double period = 0;
  bool wants_line = false;
  for (std::string_view rest = script; !rest.empty();) {
    std::string_view line = take_line(rest);
    if (line.starts_with('\t')) {
      take_word(line = trim(line));
      wants_line = line.ends_with("([Python])");
      frames.emplace_back(line.substr(0, line.rfind(" (")));
    } else if (line.empty()) {
      std::string stack;
      for (; !frames.empty(); frames.pop_back())
        stack += (stack.empty() ? "" : ";") + frames.back();
      weights[stack] += period;
    } else if (frames.empty()) {
      period = parse_number<double>(trim(line)).value_or(0);
    } else if (std::exchange(wants_line, false) && line.find(':') != line.npos) {
      frames.back() += line.substr(line.rfind(':'));
    }
  }
  stacks_.assign(weights.begin(), weights.end());
}

double PythonProfile::share(const std::function<bool(const std::string&)>& is_wanted) const {
  double all = 0;
  double wanted = 0;
  for (const auto& [stack, weight] : stacks_) {
    all += weight;
    wanted += is_wanted(stack) ? weight : 0;
  }
  return 100 * wanted / all;
}

double PythonProfile::share(const std::string& pattern) const {
  const std::regex expression(pattern);
  return share([&](const std::string& stack) { return std::regex_search(stack, expression); });
}

Outcome record_python(const TempDir& folder, const Arguments& options, const Arguments& command,
                      bool unprivileged) {
  return run_hotline(
      Arguments{"record", "-N", "-o", folder / "perf.data"} + options + Arguments{"--"} + command,
      {.unprivileged = unprivileged});
}

}  // namespace hotline::test
