#include "analysis/names/parameter_lists.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::analysis {
namespace {

constexpr size_t longest_whole_list = 24;

struct ParameterList {
  std::vector<std::string_view> parameters;
  std::string_view ending;  // ")", or ") const".

  // `list` starts with its opening bracket.
  explicit ParameterList(std::string_view list) {
    const size_t end = std::min(list.rfind(')'), list.size());
    ending = list.substr(end);
    int depth = 0;
    size_t start = 1;
    for (size_t next = start; next < end; ++next) {
      depth += list[next] == '(' || list[next] == '<'   ? 1
               : list[next] == ')' || list[next] == '>' ? -1
                                                        : 0;
      if (depth != 0 || !list.substr(next).starts_with(", ")) continue;
      parameters.push_back(list.substr(start, next - start));
      start = next + 2;
    }
    if (start < end) parameters.push_back(list.substr(start, end - start));
  }
};

}  // namespace

void shorten_parameter_lists(std::vector<std::optional<std::string>>& lists) {
  // For each start of a list, whether the lists that have it go on in different ways.
  struct Fork {
    std::string_view first_way;
    bool has_other_ways = false;
  };
  const std::vector<std::optional<std::string>> whole = lists;
  std::map<std::string_view, Fork> forks;
  const auto fork_before = [&](std::string_view list, std::string_view way) -> Fork& {
    std::string_view start = list.substr(0, way.data() - list.data());
    if (start.ends_with(", ")) start.remove_suffix(2);
    return forks.try_emplace(start, way).first->second;
  };
  for (const std::optional<std::string>& list : whole) {
    if (!list) continue;
    ParameterList parsed(*list);
    parsed.parameters.push_back(parsed.ending.substr(0, 1));
    for (const std::string_view way : parsed.parameters) {
      Fork& fork = fork_before(*list, way);
      fork.has_other_ways |= fork.first_way != way;
    }
  }
  for (size_t index = 0; index < whole.size(); ++index) {
    if (!whole[index] || whole[index]->size() <= longest_whole_list) continue;
    ParameterList parsed(*whole[index]);
    for (std::string_view& parameter : parsed.parameters) {
      if (!fork_before(*whole[index], parameter).has_other_ways) parameter = "_";
    }
    lists[index] = fmt::format("({}{}", fmt::join(parsed.parameters, ", "), parsed.ending);
  }
}

size_t match_parameter_list(std::string_view list, std::string_view text) {
  std::string_view rest = text;
  const auto take = [&](std::string_view piece) {
    const bool is_there = rest.starts_with(piece);
    if (is_there) rest.remove_prefix(piece.size());
    return is_there;
  };
  if (list.empty() || !take("(")) return 0;
  const ParameterList parsed(list);
  for (size_t index = 0; index < parsed.parameters.size(); ++index) {
    if (index > 0 && !take(", ")) return 0;
    if (!take(parsed.parameters[index]) && !take("_")) return 0;
  }
  return take(parsed.ending) ? text.size() - rest.size() : 0;
}

}  // namespace hotline::analysis
