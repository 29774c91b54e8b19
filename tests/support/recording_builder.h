#pragma once

#include <string>
#include <vector>

#include "perfdata/writer.h"
#include "records/encoder.h"

namespace hotline::test {

// A binary as mapped into a made-up process.
class MappedBinary {
 public:
  MappedBinary(std::string path, u64 bias) : path_(std::move(path)), bias_(bias) {}

  // Where a function or a variable is in the process, by its name in `nm`. Throws if it has none.
  u64 address_of(const std::string& symbol) const;
  // The same for an address that objdump shows.
  u64 address_of(ElfAddress address) const { return bias_ + address.value; }

 private:
  std::string path_;
  u64 bias_;
  mutable std::string symbols_;
};

// The usual fields of a sample. For others, see RecordingBuilder::add(SampleRecord).
struct TestSample {
  i32 pid = 100;
  i32 tid = 0;  // By default the pid.
  u64 ip = 0;   // From 0xffff800000000000 up it is the kernel's, and so are such callers.
  std::vector<u64> callers;  // Return addresses, innermost first.
  records::EventIndex event = 0;
  u64 period = 1000;
  i32 cpu = 0;
  u64 time = 0;  // By default a microsecond after the last record.
  u64 data_address = 0;
  u64 data_source = 0;
  u64 weight = 0;
  int count = 1;  // So many alike.
};

// Writes a small recording that hotline and perf both read:
//
//   RecordingBuilder recording;
//   recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
//   recording.add_thread(100, 100, "spin");
//   const MappedBinary spin = recording.map_binary(100, build_program("spin.c"));
//   recording.add({.ip = spin.address_of("heavy"), .count = 75});
//   recording.write(folder / "perf.data");
class RecordingBuilder {
 public:
  RecordingBuilder();

  // The machine, NUMA nodes, groups, the events' attributes: change them before adding records.
  records::RunDescription run;

  // Events come first; without any, there is one "cpu-clock". Samples have an id, an address, a
  // thread, a time, a CPU, a period, and `more_fields`. The names of perf's generic events
  // ("cycles", "page-faults:u") get their type and config; any other is a raw event.
  records::EventIndex add_event(const std::string& name, u64 more_fields = 0);

  void add_thread(i32 pid, i32 tid, const std::string& comm);
  // Maps each loadable segment of a real ELF file, and records its build id.
  MappedBinary map_binary(i32 pid, const std::string& path);
  // Maps code at `path`, which need not exist.
  void map(i32 pid, u64 start, u64 size, const std::string& path, u64 offset = 0);
  // [kernel.kallsyms], with _text at `start`.
  void map_kernel(u64 start = 0xffffffff81000000, u64 size = 0x1000000);

  void add(const TestSample& sample);
  // Any fields. The id is filled in, and so is a time of zero.
  void add_record(records::SampleRecord sample);

  // For any other record: encoder().exit(task, next_id(pid, tid)).
  records::Encoder encoder(records::EventIndex event = 0);
  records::SampleId next_id(i32 pid, i32 tid);

  // Returns `path`.
  std::string write(const std::string& path, perfdata::WriterOptions options = {});

 private:
  const records::Event& event_at(records::EventIndex index);
  u64 advance_to(u64 time);

  ByteBuffer records_;
  u64 now_ = 1'000'000'000;
  u64 next_bias_ = 0x7f00'0000'0000;
};

}  // namespace hotline::test
