#include "annotate/fixtures.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "support/programs.h"

namespace hotline::test::annotate {

std::string control_flow_program() {
  return build_program("control_flow.s", {"x86_64-linux-gnu-gcc", {}});
}

MappedBinary add_walk_samples(RecordingBuilder& recording, records::EventIndex event) {
  recording.add_thread(100, 100, "walker");
  MappedBinary binary = recording.map_binary(100, control_flow_program());
  const u64 walk = binary.address_of("walk");
  recording.add({.ip = walk + 0x0a, .event = event, .period = 3000, .count = 6});
  recording.add({.ip = walk + 0x0e, .event = event, .period = 1000, .count = 30});
  recording.add({.ip = walk + 0x1f, .event = event, .period = 500, .count = 4});
  recording.add({.ip = binary.address_of("step"),
                 .callers = {walk + 0x1f},
                 .event = event,
                 .period = 5000,
                 .count = 10});
  return binary;
}

std::string walk_recording(const TempDir& folder) {
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  add_walk_samples(recording);
  return recording.write(folder / "perf.data");
}

std::string several_events_recording(const TempDir& folder) {
  RecordingBuilder recording;
  for (const char* name : {"cycles", "instructions", "page-faults"}) recording.add_event(name);
  recording.run.events[0].group_leader = recording.run.events[1].group_leader = 0;
  const u64 walk = add_walk_samples(recording).address_of("walk");
  recording.add({.ip = walk, .event = 1});
  recording.add({.ip = walk + 2, .event = 2});
  return recording.write(folder / "perf.data");
}

std::string branch_recording(const TempDir& folder) {
  RecordingBuilder recording;
  recording.add_event("cycles", PERF_SAMPLE_BRANCH_STACK);
  recording.run.events[0].attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
  recording.add_thread(100, 100, "walker");
  const MappedBinary binary = recording.map_binary(100, control_flow_program());
  const u64 walk = binary.address_of("walk");
  const u64 step = binary.address_of("step");
  const auto branch = [](u64 from, u64 to, u64 cycles) {
    return records::BranchEntry{from, to, cycles << 4 | 2};
  };

  for (const u64 slowness : {0, 2, 7}) {
    std::vector<records::BranchEntry> path{
        branch(binary.address_of("main"), walk, 1),
        branch(walk + 0x18, walk + 0x1f, 8 + slowness),  // From the entry: 8 instructions.
        branch(walk + 0x28, walk + 0x07, 2),             // 3 instructions.
        branch(walk + 0x18, walk + 0x1f, 3),             // From the loop's head: 5 instructions.
        branch(walk + 0x28, walk + 0x07, 4 + slowness),
        branch(walk + 0x1a, step, 12),  // 6 instructions, 5 of them in other blocks too.
    };
    std::ranges::reverse(path);
    records::SampleRecord sample{{.pid = 100, .tid = 100, .cpu = 0}};
    sample.mode = records::CpuMode::user;
    sample.misc = PERF_RECORD_MISC_USER;
    sample.ip = ProcessAddress(walk + 0x0e);
    sample.branches = PackedArray(std::span<const records::BranchEntry>(path));
    recording.add_record(sample);
  }
  return recording.write(folder / "perf.data");
}

std::string ledger_recording(const TempDir& folder, const std::string& program) {
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.add_thread(100, 100, "ledger");
  const MappedBinary binary = recording.map_binary(100, program);
  const std::vector<ObjdumpLine> settle =
      objdump_of(program, "_ZN6ledger6settleERKSt6vectorIlSaIlEE");
  const auto first = [&](std::string_view mnemonic) {
    return std::ranges::find_if(settle,
                                [&](const auto& line) { return line.text.starts_with(mnemonic); });
  };
  recording.add({.ip = binary.address_of(ElfAddress(first("idiv")->address)), .count = 60});
  recording.add({.ip = binary.address_of("_ZN6ledger5auditEl"),
                 .callers = {binary.address_of(ElfAddress(std::next(first("call"))->address))},
                 .count = 40});
  return recording.write(folder / "perf.data");
}

nlohmann::json annotated_function(const Arguments& arguments) {
  const Arguments command{hotline_program(), "annotate", "--format", "json"};
  return nlohmann::json::parse(output_of(command + arguments)).at("functions").at(0);
}

}  // namespace hotline::test::annotate
