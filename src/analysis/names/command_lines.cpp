#include "analysis/names/command_lines.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::analysis {

std::string command_line(std::string_view arguments, std::string_view name) {
  return arguments.empty() ? std::string(name)
                           : fmt::to_string(fmt::join(split(arguments, '\0'), " "));
}

std::string brief_command_line(std::string_view arguments, std::string_view name) {
  constexpr size_t longest_whole = 72;
  constexpr size_t most_files = 3;
  std::vector<std::string_view> words = split(arguments, '\0');
  if (words.empty()) return std::string(name);
  if (words.front().starts_with('/')) words.front() = base_name(words.front());
  std::string whole = fmt::to_string(fmt::join(words, " "));
  if (whole.size() <= longest_whole) return whole;

  std::vector<std::string_view> files;
  for (size_t index = 1; index < words.size() && files.size() < most_files; ++index) {
    // Compilers are the usual case, and these options of theirs take a file that is no input.
    const std::string_view before = words[index - 1];
    const bool is_value = before == "-o" || before == "-I" || before == "-MD" || before == "-MF" ||
                          before == "-MT" || before == "-MQ" || before == "-MMD" ||
                          before == "-plugin" || before == "-include" || before == "-isystem" ||
                          before.starts_with("-dump") || before == "-dynamic-linker";
    const std::string_view file = base_name(words[index]);
    if (!is_value && !words[index].starts_with('-') && file.find('.') != file.npos &&
        !words[index].starts_with("/usr/") && std::ranges::count(files, file) == 0) {
      files.push_back(file);
    }
  }
  return files.empty() ? whole : fmt::format("{} … {}", words.front(), fmt::join(files, " "));
}

}  // namespace hotline::analysis
