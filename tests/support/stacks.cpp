#include "support/stacks.h"

#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/calls/frame_names.h"
#include "session/input.h"

namespace hotline::test {
namespace {

class StackLister : public profile::SampleSink {
 public:
  StackLister(const binary::ModuleTable& modules, bool inlined) : names_(modules, {inlined}) {}

  void on_sample(const profile::Sample& sample) override {
    std::vector<std::string> labels;
    for (const profile::SampledFrame& sampled : sample.stack) {
      for (const analysis::NamedFrame& frame : names_[sampled.frame]) {
        labels.push_back(frame.function.empty() ? "?" : frame.label());
      }
    }
    result.stacks.push_back(fmt::format("{}", fmt::join(labels.rbegin(), labels.rend(), ";")));
    result.comms.push_back(sample.thread.label.comm);
  }

  ReadStacks result;

 private:
  analysis::FrameNames names_;
};

// All that the architectures have, so that a register's number is its place in the sample.
constexpr unsigned copied_registers = 33;

}  // namespace

ReadStacks read_stacks(const std::string& recording, ingest::IngestOptions options, bool inlined) {
  const auto notices = std::make_shared<Notices>();
  session::Input input({.path = recording, .force = true}, {}, notices);
  StackLister lister(*input.modules(), inlined);
  input.run_quietly({&lister}, options);
  for (const Notice& notice : notices->list(true)) lister.result.notices += notice.text + "\n";
  return lister.result;
}

void add_stack_copy_event(RecordingBuilder& recording) {
  const records::EventIndex event = recording.add_event(
      "cpu-clock", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
  recording.run.events[event].attr.sample_regs_user = (u64{1} << copied_registers) - 1;
  recording.run.events[event].attr.sample_stack_user = 8192;
}

void add_stack_copy(RecordingBuilder& recording, const MadeUpThread& thread) {
  const bool arm64 = recording.run.architecture() == Architecture::arm64;
  std::vector<u64> registers(copied_registers);
  registers[arm64 ? 29 : 6] = thread.frame_pointer;
  registers[arm64 ? 31 : 7] = MadeUpThread::stack_pointer;
  registers[arm64 ? 32 : 8] = thread.ip;
  for (const auto& [number, value] : thread.registers) registers.at(number) = value;

  const bool in_kernel = !thread.kernel_frames.empty();
  std::vector<u64> chain = thread.kernel_frames;
  if (in_kernel) chain.insert(chain.begin(), PERF_CONTEXT_KERNEL);
  chain.insert(chain.end(), {PERF_CONTEXT_USER, thread.ip});
  chain.insert(chain.end(), thread.by_frame_pointers.begin(), thread.by_frame_pointers.end());

  using Words = std::span<const u64>;
  records::SampleRecord sample;
  sample.pid = sample.tid = MadeUpThread::pid;
  sample.mode = in_kernel ? records::CpuMode::kernel : records::CpuMode::user;
  sample.ip = ProcessAddress(chain[1]);
  sample.callchain = PackedArray<u64>(Words(chain));
  sample.user_registers = {PERF_SAMPLE_REGS_ABI_64, (u64{1} << copied_registers) - 1,
                           PackedArray<u64>(Words(registers))};
  sample.user_stack = PackedArray<u64>(Words(thread.stack)).bytes();
  recording.add_record(sample);
}

}  // namespace hotline::test
