#include <gmock/gmock.h>

#include "ingest/stored_chains.h"
#include "session/input.h"
#include "support/frames_fixture.h"
#include "support/requirements.h"

namespace hotline::test::stack_copies_test {

using testing::ElementsAre;

constexpr u64 secret = 0x5ec2e75ec2e75ec2;

class StackCopies : public FramesFixture {
 protected:
  void SetUp() override {
    NEEDS(program("clang-19"));
    load("x86_64", frames_program("x86_64"));
  }

  MadeUpThread under_plain() {
    return {at("leaf"), {at("plain.back"), secret, junk, at("_start.back")}};
  }
};

// Does what `record` does.
class Rewriter : public profile::SampleSink {
 public:
  explicit Rewriter(const records::RunDescription& run) : run_(run), chains_(run.events) {}

  void on_sample(const profile::Sample& sample) override {
    append_bytes(records_, chains_.record_of(sample));
  }
  void on_record(const records::SideBand& record) override {
    if (record.record.from_kernel()) append_bytes(records_, record.record.bytes());
  }

  void write(const std::string& path) {
    for (records::Event& event : run_.events) event = ingest::stored_event(event);
    perfdata::Writer writer(path, run_, {});
    writer.write(records_);
    writer.finish();
  }

 private:
  records::RunDescription run_;
  ingest::ChainWriter chains_;
  ByteBuffer records_;
};

TEST_F(StackCopies, ReadTheSameOnceStoredAsChains) {
  RecordingBuilder recording = empty_;
  MadeUpThread in_kernel = under_plain();
  in_kernel.kernel_frames = {0xffffffff81000100, 0xffffffff81000200};
  std::vector<u64> signal_frame(23);
  signal_frame[20] = slot(22);
  signal_frame[21] = at("leaf");
  signal_frame[22] = at("_start.back");
  MadeUpThread returning{at("restorer"), signal_frame};
  MadeUpThread in_sigreturn = returning;
  in_sigreturn.kernel_frames = {0xffffffff81000100};
  signal_frame[20] = slot(23);
  signal_frame.insert(signal_frame.begin(), at("restorer"));
  const MadeUpThread as_deep_as_the_kernel_goes{at("leaf"), [&] {
                                                  std::vector<u64> stack(125, at("leaf"));
                                                  stack.push_back(at("_start.back"));
                                                  return stack;
                                                }()};
  for (const MadeUpThread& thread :
       {in_kernel, MadeUpThread{at("plain"), signal_frame}, returning, in_sigreturn,
        MadeUpThread{at("leaf"), {at("plain.back")}}, as_deep_as_the_kernel_goes}) {
    add_stack_copy(recording, thread);
  }
  const std::string copies = recording.write(folder_ / "copies.data");
  const std::vector<std::string> stacks = read_stacks(copies).stacks;
  EXPECT_THAT(stacks, ElementsAre("_start;plain;leaf;?;?", "_start;leaf;[signal frame];plain",
                                  "_start;leaf;[signal frame]", "_start;leaf;[signal frame];?",
                                  "[truncated];plain;leaf", testing::StartsWith("_start;")));

  session::Input input({.path = copies}, {}, std::make_shared<Notices>());
  Rewriter rewriter(*input.description());
  input.run_quietly({&rewriter});
  rewriter.write(folder_ / "chains.data");
  EXPECT_EQ(read_stacks(folder_ / "chains.data").stacks, stacks);

  const std::string_view secret_bytes(reinterpret_cast<const char*>(&secret), sizeof secret);
  EXPECT_NE(folder_.read("copies.data").find(secret_bytes), std::string::npos);
  EXPECT_EQ(folder_.read("chains.data").find(secret_bytes), std::string::npos);
}

TEST_F(StackCopies, AreUnwoundWithTheMappingsOfTheirTime) {
  RecordingBuilder recording = empty_;
  for (int sample = 0; sample < 3000; ++sample) add_stack_copy(recording, under_plain());
  recording.map(MadeUpThread::pid, align_down(at("leaf"), 4096), 4096, "/no/such/library.so");
  for (int sample = 0; sample < 200; ++sample) add_stack_copy(recording, under_plain());

  std::vector<std::string> expected(3000, "_start;plain;leaf");
  expected.resize(3200, "[truncated];?");
  const ReadStacks read = read_stacks(recording.write(folder_ / "perf.data"));
  EXPECT_EQ(read.stacks, expected);
  EXPECT_THAT(
      read.notices,
      testing::HasSubstr(
          "(200 of 3200) end in [truncated] because /no/such/library.so could not be read"));
}

TEST_F(StackCopies, OfOtherArchitecturesAreMarkedAndExplained) {
  empty_.run.machine = "riscv64";
  EXPECT_THAT(stack_of(under_plain()), testing::StartsWith("[truncated];"));
  EXPECT_THAT(notices_, testing::HasSubstr("hotline unwinds only x86 and arm64"));
}

}  // namespace hotline::test::stack_copies_test
