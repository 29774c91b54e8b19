#pragma once

#include <optional>
#include <string>

#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/stacks.h"

namespace hotline::test {

// Unwinds made-up samples of tests/programs/frames_*.S, which clang builds on any machine.
class FramesFixture : public testing::Test {
 protected:
  static constexpr u64 jit_code = 0x1000'0000;
  static constexpr u64 junk = 0x1234;

  static std::string frames_program(const std::string& architecture, const Arguments& flags = {}) {
    const std::string target = architecture == "arm64" ? "aarch64" : architecture;
    return build_program("frames_" + architecture + ".S",
                         {"clang-19", Arguments{"--target=" + target + "-linux-gnu", "-nostdlib",
                                                "-static", "-fuse-ld=lld", "-Wl,--build-id"} +
                                          flags});
  }

  void load(const std::string& machine, const std::string& path) {
    empty_ = {};
    empty_.run.machine = machine;
    add_stack_copy_event(empty_);
    program_ = empty_.map_binary(MadeUpThread::pid, path);
  }

  void map_jit_code() { empty_.map(MadeUpThread::pid, jit_code, 0x1000, "//anon"); }

  u64 at(const std::string& label) const { return program_->address_of(label); }
  static constexpr u64 slot(u64 index) { return MadeUpThread::slot(index); }

  std::string stack_of(const MadeUpThread& thread) {
    RecordingBuilder recording = empty_;
    // The kernel filled the whole copy, however small.
    recording.run.events.front().attr.sample_stack_user =
        std::max<size_t>(thread.stack.size(), 1) * sizeof(u64);
    add_stack_copy(recording, thread);
    const ReadStacks read = read_stacks(recording.write(folder_ / "perf.data"));
    notices_ = read.notices;
    return read.stacks.at(0);
  }

  TempDir folder_;
  RecordingBuilder empty_;
  std::optional<MappedBinary> program_;
  std::string notices_;
};

}  // namespace hotline::test
