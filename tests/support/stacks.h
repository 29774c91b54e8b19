#pragma once

#include <map>
#include <string>
#include <vector>

#include "ingest/ingest.h"
#include "support/recording_builder.h"

namespace hotline::test {

struct ReadStacks {
  // One for each sample, outermost first: "_start;main;parse (inlined);[signal frame];handler".
  // Code without a name is "?".
  std::vector<std::string> stacks;
  std::vector<std::string> comms;  // Of each sample.
  std::string notices;             // One a line.
};

ReadStacks read_stacks(const std::string& recording, ingest::IngestOptions options = {},
                       bool inlined = false);

// A thread as the kernel would copy it.
struct MadeUpThread {
  static constexpr i32 pid = 100;
  static constexpr u64 stack_pointer = 0x7ffc'0000'1000;
  // Where the word `index` of the stack is.
  static constexpr u64 slot(u64 index) { return stack_pointer + index * sizeof(u64); }

  u64 ip = 0;
  std::vector<u64> stack;
  u64 frame_pointer = 0;
  std::map<unsigned, u64> registers;   // Any others, by the kernel's numbers.
  std::vector<u64> kernel_frames;      // If the sample was taken there.
  std::vector<u64> by_frame_pointers;  // The return addresses that the kernel found.
};

// Adds an event that copies stacks, on the machine that `recording.run` names.
void add_stack_copy_event(RecordingBuilder& recording);
void add_stack_copy(RecordingBuilder& recording, const MadeUpThread& thread);

}  // namespace hotline::test
