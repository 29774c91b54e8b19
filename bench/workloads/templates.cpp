// Gives the compiler a few seconds of varied work.

#include <future>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <string>

std::string tally(const std::string& text, const std::string& pattern) {
  const std::regex word(pattern);
  std::map<std::string, double> weights;
  std::mt19937 random;
  for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match) {
    weights[match->str()] += std::normal_distribution<>()(random);
  }
  std::ostringstream lines;
  for (const auto& [name, weight] : weights) lines << name << ' ' << weight << '\n';
  return std::async([&] { return lines.str(); }).get();
}
