// Precise samples, made by stepping through a program: the address is of one moment, and the stack
// of a later one.

#include <set>

#include <gmock/gmock.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/stacks.h"

namespace hotline::test::pmu {
namespace {

constexpr size_t skewed_samples = 600;

struct Moment {
  u64 ip = 0;
  u64 sp = 0;
  u64 bp = 0;
};

// The stack's bytes are those around `base`, which is a fixed address.
struct Trace {
  static constexpr size_t words = 128;

  u64 base = 0;
  std::vector<Moment> moments;
  std::vector<std::vector<u64>> stacks;
};

Trace step_through(const std::string& program, size_t steps) {
  const pid_t child = fork();
  if (child == 0) {
    ptrace(PTRACE_TRACEME, 0, 0, 0);
    execl(program.c_str(), program.c_str(), nullptr);
    _exit(1);
  }
  Trace trace;
  while (trace.moments.size() < steps && waitpid(child, nullptr, 0) == child) {
    user_regs_struct registers{};
    ptrace(PTRACE_GETREGS, child, 0, &registers);
    if (trace.base == 0) trace.base = registers.rsp - (Trace::words - 8) * sizeof(u64);
    trace.moments.push_back({registers.rip, registers.rsp, registers.rbp});
    const iovec here{trace.stacks.emplace_back(Trace::words).data(), Trace::words * sizeof(u64)};
    const iovec there{std::bit_cast<void*>(trace.base), here.iov_len};
    process_vm_readv(child, &here, 1, &there, 1, 0);
    ptrace(PTRACE_SINGLESTEP, child, 0, 0);
  }
  kill(child, SIGKILL);
  while (waitpid(child, nullptr, 0) == child) {
  }
  return trace;
}

enum class Hardware { late_registers, late_memory, frame_pointers };

void add_skewed_sample(RecordingBuilder& recording, const Trace& trace, size_t step, size_t late,
                       Hardware hardware) {
  const Moment& event = trace.moments[step];
  const Moment& interrupt = trace.moments[step + late];
  const Moment& held = hardware == Hardware::late_memory ? event : interrupt;
  const std::span<const u64> stack = trace.stacks[step + late];
  const auto index_of = [&](u64 address) { return (address - trace.base) / sizeof(u64); };
  const std::array registers{held.bp, held.sp, event.ip};
  std::vector<u64> chain{PERF_CONTEXT_USER, interrupt.ip};
  for (u64 record = interrupt.bp; record != 0; record = stack[index_of(record)]) {
    chain.push_back(stack[index_of(record) + 1]);
    if (hardware != Hardware::frame_pointers) break;
  }
  records::SampleRecord sample;
  sample.pid = sample.tid = MadeUpThread::pid;
  sample.mode = records::CpuMode::user;
  sample.misc = PERF_RECORD_MISC_EXACT_IP;
  sample.ip = ProcessAddress(event.ip);
  sample.callchain = PackedArray<u64>(std::span<const u64>(chain));
  sample.user_registers = {PERF_SAMPLE_REGS_ABI_64, 0x1c0,
                           PackedArray<u64>(std::span<const u64>(registers))};
  sample.user_stack = PackedArray<u64>(stack.subspan(index_of(held.sp))).bytes();
  recording.add_record(sample);
}

std::vector<std::string> stacks_with_skew(Hardware hardware, size_t late, int precision = 2) {
  const bool by_chain = hardware == Hardware::frame_pointers;
  const std::string program = build_program(
      "quick_calls.c", {.flags = {"-O1", "-nostdlib", "-static", "-mno-red-zone",
                                  by_chain ? "-fno-omit-frame-pointer" : "-fomit-frame-pointer"}});
  const Trace trace = step_through(program, skewed_samples + late);
  RecordingBuilder recording;
  recording.run.machine = "x86_64";
  recording.add_event(
      "cycles", by_chain ? PERF_SAMPLE_CALLCHAIN : PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
  perf_event_attr& attr = recording.run.events.front().attr;
  attr.precise_ip = precision;
  attr.sample_regs_user = by_chain ? 0 : 0x1c0;
  attr.sample_stack_user = by_chain ? 0 : 8192;
  recording.map_binary(MadeUpThread::pid, program);
  for (size_t step = 0; step < skewed_samples; ++step) {
    add_skewed_sample(recording, trace, step, late, hardware);
  }
  const TempDir folder;
  return read_stacks(recording.write(folder / "perf.data")).stacks;
}

// A chain of frame pointers skips the caller of a function that is being entered or left.
bool has_wrong_caller(const std::string& stack, bool may_skip) {
  static const std::set<std::pair<std::string_view, std::string_view>> calls{
      {"_start", "year"}, {"year", "farm"},     {"farm", "orchard"}, {"farm", "hedge"},
      {"farm", "market"}, {"orchard", "apple"}, {"orchard", "date"}, {"date", "apple"},
      {"hedge", "berry"}, {"market", "cherry"}};
  const std::vector<std::string_view> frames = split(stack, ';');
  for (size_t callee = 1; callee < frames.size(); ++callee) {
    const std::string_view caller = frames[callee - 1];
    const bool skips =
        may_skip && std::ranges::any_of(calls, [&](const auto& call) {
          return call.first == caller && calls.contains({call.second, frames[callee]});
        });
    if (caller != "[truncated]" && !skips && !calls.contains({caller, frames[callee]})) return true;
  }
  return false;
}

class Skew : public testing::TestWithParam<Hardware> {
 protected:
  static size_t count_wrong(const std::vector<std::string>& stacks) {
    return std::ranges::count_if(stacks, [](const std::string& stack) {
      return has_wrong_caller(stack, GetParam() == Hardware::frame_pointers);
    });
  }
};

TEST_P(Skew, ShowsNoWrongCallerAndKeepsTheSampledFunction) {
  const std::vector<std::string> truth = stacks_with_skew(GetParam(), 0, 0);
  for (const size_t late : {1, 3, 10, 25, 50}) {
    SCOPED_TRACE(late);
    const std::vector<std::string> stacks = stacks_with_skew(GetParam(), late);
    ASSERT_EQ(stacks.size(), skewed_samples);
    EXPECT_EQ(count_wrong(stacks), 0U);
    for (size_t index = 0; index < stacks.size(); ++index) {
      ASSERT_EQ(split(stacks[index], ';').back(), split(truth[index], ';').back());
    }
    EXPECT_THAT(stacks, testing::Contains(testing::StartsWith("_start;year;farm")));
  }
}

TEST_P(Skew, WouldGiveWrongCallersIfItWereNotSuspected) {
  EXPECT_GT(count_wrong(stacks_with_skew(GetParam(), 25, 0)), skewed_samples / 50);
}

TEST_P(Skew, CostsNothingWhereThereIsNone) {
  EXPECT_EQ(stacks_with_skew(GetParam(), 0), stacks_with_skew(GetParam(), 0, 0));
}

INSTANTIATE_TEST_SUITE_P(Precise, Skew,
                         testing::Values(Hardware::late_registers, Hardware::late_memory,
                                         Hardware::frame_pointers));

}  // namespace
}  // namespace hotline::test::pmu
