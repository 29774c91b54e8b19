#include <gmock/gmock.h>

#include "support/frames_fixture.h"
#include "support/requirements.h"

namespace hotline::test::recorded_chains_test {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr u64 kernel_code = 0xffffffff81000100;

class RecordedChains : public FramesFixture {
 protected:
  void SetUp() override {
    NEEDS(program("clang-19"));
    recording_.run.machine = "x86_64";
    recording_.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);
    program_ = recording_.map_binary(MadeUpThread::pid, frames_program("x86_64"));
  }

  void add(u64 ip, const std::vector<u64>& chain,
           const std::vector<records::BranchEntry>& calls = {}) {
    records::SampleRecord sample;
    sample.pid = sample.tid = MadeUpThread::pid;
    sample.mode = ip == kernel_code ? records::CpuMode::kernel : records::CpuMode::user;
    sample.ip = ProcessAddress(ip);
    sample.callchain = PackedArray<u64>(std::span(chain));
    sample.branches = PackedArray<records::BranchEntry>(std::span(calls));
    recording_.add_record(sample);
  }

  ReadStacks read(ingest::IngestOptions options = {}) {
    return read_stacks(recording_.write(folder_ / "perf.data"), options);
  }

  RecordingBuilder recording_;
};

TEST_F(RecordedChains, StartEachContextWithAnExactAddress) {
  add(at("leaf"), {PERF_CONTEXT_USER, at("leaf"), at("leaf"), at("_start.back")});
  add(kernel_code,
      {PERF_CONTEXT_KERNEL, kernel_code, PERF_CONTEXT_USER, at("leaf"), at("_start.back")});
  add(at("leaf"), {});
  EXPECT_THAT(read().stacks, ElementsAre("_start;never_returns;leaf", "_start;leaf;?", "leaf"));
}

TEST_F(RecordedChains, JoinTheirDeferredPart) {
  constexpr u64 cookie = 77;
  add(kernel_code, {PERF_CONTEXT_KERNEL, kernel_code, records::deferred_context_marker, cookie});
  const std::vector<u64> body{cookie, 2, at("leaf"), at("_start.back")};
  recording_.encoder().other(records::RecordType::callchain_deferred, 0,
                             PackedArray<u64>(std::span(body)).bytes(),
                             recording_.next_id(MadeUpThread::pid, MadeUpThread::pid));
  add(kernel_code,
      {PERF_CONTEXT_KERNEL, kernel_code, records::deferred_context_marker, cookie + 1});
  EXPECT_THAT(read().stacks, ElementsAre("_start;leaf;?", "?"));
}

TEST_F(RecordedChains, KeepTheMarksOfTheFileFormat) {
  add(at("plain"), {PERF_CONTEXT_USER, at("plain"), PERF_CONTEXT_USER, at("restorer"), at("leaf"),
                    0x7472756e63617465});
  const ReadStacks result = read();
  EXPECT_THAT(result.stacks, ElementsAre("[truncated];leaf;[signal frame];plain"));
  EXPECT_THAT(result.notices, HasSubstr("100.0% of stacks (1 of 1) end in [truncated]"));
  EXPECT_THAT(read({.report_truncation = false}).notices, testing::Not(HasSubstr("[truncated]")));
}

TEST_F(RecordedChains, ShowSignalFramesWithoutMarksToo) {
  add(at("leaf"), {PERF_CONTEXT_USER, at("leaf"), at("restorer"), at("_start.back")});
  EXPECT_THAT(read().stacks, ElementsAre("_start;[signal frame];leaf"));
}

TEST_F(RecordedChains, LoseTheStrayAddressesAtTheirEndOnRequest) {
  add(at("leaf"), {PERF_CONTEXT_USER, at("leaf"), junk, at("plain.back"), junk, 0});
  add(junk, {PERF_CONTEXT_USER, junk});
  EXPECT_THAT(read().stacks, ElementsAre("?;?;plain;?;leaf", "?"));
  const ReadStacks trimmed = read({.trim_stray_callers = true});
  EXPECT_THAT(trimmed.stacks, ElementsAre("[truncated];plain;?;leaf", "?"));
  EXPECT_THAT(trimmed.notices, HasSubstr("their frame pointers lead outside all known code"));
}

TEST_F(RecordedChains, AreTruncatedAtTheKernelsLimit) {
  std::vector<u64> chain(127, at("plain.back"));
  chain[0] = PERF_CONTEXT_USER;
  add(at("plain.back"), chain);
  chain.push_back(at("plain.back"));
  add(at("plain.back"), chain);
  const ReadStacks result = read();
  EXPECT_THAT(result.stacks, ElementsAre(testing::StartsWith("plain;"),
                                         testing::StartsWith("[truncated];plain;")));
  EXPECT_THAT(
      result.notices,
      HasSubstr(
          "50.0% of stacks (1 of 2) end in [truncated] because they reach the kernel's limit"));
}

TEST_F(RecordedChains, AreCutAndMarkedByMaxStack) {
  add(at("leaf"), {PERF_CONTEXT_USER, at("leaf"), at("plain.back"), at("_start.back")});
  EXPECT_THAT(read({.max_stack = 3}).stacks, ElementsAre("_start;plain;leaf"));
  const ReadStacks cut = read({.max_stack = 2});
  EXPECT_THAT(cut.stacks, ElementsAre("[truncated];plain;leaf"));
  EXPECT_THAT(cut.notices, testing::Not(HasSubstr("[truncated]")));
  EXPECT_THAT(read({.callers = false}).stacks, ElementsAre("leaf"));
}

TEST_F(RecordedChains, TakeUserFramesFromLbrCallStacks) {
  const records::BranchEntry call_of_leaf{at("never_returns"), at("leaf")};
  const records::BranchEntry first_call{at("_start"), at("never_returns")};
  add(at("leaf"), {PERF_CONTEXT_USER, at("leaf"), junk}, {call_of_leaf, first_call});
  add(kernel_code, {PERF_CONTEXT_KERNEL, kernel_code}, {call_of_leaf, first_call});
  add(at("leaf"), {PERF_CONTEXT_USER, at("leaf")}, {call_of_leaf});
  EXPECT_EQ(read().stacks[0], "?;leaf") << "other branch records are no call stack";

  recording_.run.events[0].attr.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK;
  EXPECT_THAT(read().stacks, ElementsAre("_start;never_returns;leaf", "_start;never_returns;leaf;?",
                                         "[truncated];never_returns;leaf"));
}

}  // namespace hotline::test::recorded_chains_test
