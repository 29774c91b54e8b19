#include "attribution/marked_program.h"

#include <algorithm>
#include <stdexcept>

#include "base/file.h"
#include "base/string_tools.h"
#include "records/event_stacks.h"
#include "support/objdump.h"

namespace hotline::test::attribution {
namespace {

MappedBinary start_recording(RecordingBuilder& recording, const std::string& program,
                             const std::string& event, bool with_stacks) {
  recording.add_event(event, with_stacks ? PERF_SAMPLE_CALLCHAIN : 0);
  if (with_stacks) recording.run.events[0].attr.sample_max_stack = records::unlimited_chain;
  recording.add_thread(100, 100, "marked");
  return recording.map_binary(100, program);
}

}  // namespace

MarkedProgram::MarkedProgram(const std::string& source, const std::string& program,
                             const std::string& event, bool with_stacks)
    : source_(source),
      program_(program),
      binary_(start_recording(recording, program, event, with_stacks)) {}

size_t MarkedProgram::number_of(const std::string& mark) const {
  const std::string text = *read_file(source_path("tests/programs/attribution/" + source_));
  const size_t at = std::min(text.find("# " + mark + "\n"), text.find("// " + mark + "\n"));
  if (at == std::string::npos) throw std::invalid_argument("no line is marked " + mark);
  return 1 + std::ranges::count(text.substr(0, at), '\n');
}

std::string MarkedProgram::line(const std::string& mark) const {
  return source_ + ":" + std::to_string(number_of(mark));
}

u64 MarkedProgram::address(const std::string& mark) const {
  const std::string number = std::to_string(number_of(mark));
  const std::string table = output_of({"readelf", "--wide", "--debug-dump=decodedline", program_});
  for (std::string_view row : split(table, '\n')) {
    if (base_name(take_word(row)) != source_ || take_word(row) != number) continue;
    return binary_.address_of(ElfAddress(*parse_hex(take_word(row))));
  }
  throw std::invalid_argument("no code is marked " + mark);
}

std::vector<u64> MarkedProgram::addresses_after(const std::string& function,
                                                const std::string& mnemonic) const {
  std::vector<u64> addresses;
  bool is_wanted = false;
  for (const ObjdumpLine& line : objdump_of(program_, function)) {
    if (is_wanted) addresses.push_back(binary_.address_of(ElfAddress(line.address)));
    is_wanted = line.text.starts_with(mnemonic);
  }
  return addresses;
}

void MarkedProgram::add(const std::string& mark, int count,
                        const std::vector<std::string>& returns_to) {
  TestSample sample{.ip = address(mark), .count = count};
  for (const std::string& caller : returns_to) sample.callers.push_back(address(caller));
  recording.add(sample);
}

Arguments MarkedProgram::input() { return {"-i", recording.write(folder / "perf.data")}; }

SampleCounts MarkedProgram::rows(const std::string& keys, const Arguments& options) {
  return count_samples(Arguments{hotline_program(), "report"} + input() + options, keys);
}

}  // namespace hotline::test::attribution
