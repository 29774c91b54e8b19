#include "diff/two_builds.h"

#include <fmt/format.h>

#include "base/string_tools.h"

namespace hotline::test::diff {
namespace {

constexpr const char* slow_source = R"(volatile long total;
volatile char small;
void parse(void) {
  total = total * 3 + 1;
  small = 2;
}
void render(void) {
  total = total / 7;
}
void retired(void) { total = 9; }
int main(void) {
  parse();
  render();
}
)";

constexpr const char* fast_source = R"(// Now with a cache.

volatile long total;
volatile char small;
void parse(void) {
  total = total * 3 + 1;
  total = total % 1001 + total * total;
  small = 2;
}
void render(void) {
  total = total / 7;
}
void cache(void) { total = 8; }
int main(void) {
  parse();
  render();
}
)";

struct LineSamples {
  int line;
  int count;
  std::vector<std::string> callers{"main"};
};

ElfAddress address_of_line(const std::string& line_table, int line) {
  for (const std::string_view row : split(line_table, '\n')) {
    const std::vector<std::string_view> words = split(row, ' ');
    if (words.size() > 2 && words[1] == std::to_string(line))
      return ElfAddress(*parse_hex(words[2]));
  }
  throw std::runtime_error(fmt::format("no code for line {} in\n{}", line, line_table));
}

std::string record_build(const TempDir& folder, const std::string& name, const char* source,
                         const std::vector<LineSamples>& samples) {
  output_of({"gcc", "-g", folder.write(name + ".c", source), "-o", folder / name});
  const std::string line_table = output_of({"objdump", "--dwarf=decodedline", folder / name});
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.add_thread(100, 100, name);
  const MappedBinary program = recording.map_binary(100, folder / name);
  for (const auto& [line, count, callers] : samples) {
    TestSample sample{.ip = program.address_of(address_of_line(line_table, line)),
                      .period = 1'000'000,
                      .count = count};
    for (const std::string& caller : callers)
      sample.callers.push_back(program.address_of(caller) + 5);
    recording.add(sample);
  }
  return recording.write(folder / (name + ".data"));
}

}  // namespace

TwoBuilds::TwoBuilds()
    : old_(record_build(folder_, "slow", slow_source, {{4, 600}, {5, 100}, {8, 296}, {10, 4}})),
      new_(record_build(folder_, "fast", fast_source,
                        {{6, 100}, {8, 100}, {11, 304}, {13, 96, {"render", "main"}}})) {}

// The samples are on the very lines that they mean.
Arguments TwoBuilds::command(const Arguments& options) const {
  return Arguments{hotline_program(), "diff", "--as-sampled", old_, new_} + options;
}

nlohmann::json TwoBuilds::json(const Arguments& options) const {
  return nlohmann::json::parse(output_of(command(options + Arguments{"--format", "json"})));
}

}  // namespace hotline::test::diff
