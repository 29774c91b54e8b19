#pragma once

#include "jvm_image.h"
#include "runtime/jvm/frame_walker.h"

namespace hotline::test {

// Crosses the frames of one of the image's threads, up to the first that it cannot.
inline std::vector<unwind::GeneratedCode::Crossing> walk_jvm_thread(
    runtime::jvm::FrameWalker& walker, const JvmImage& image, size_t index, u64 time) {
  constexpr size_t most_frames = 64;
  using unwind::dwarf_numbers;
  namespace x86 = isa::x86;
  const JvmImage::Thread thread =
      image.read<JvmImage::Thread>(JvmImage::threads + index * sizeof thread)
          .value_or(JvmImage::Thread());
  const unwind::StackCopy stack{thread.rsp, image.from(thread.rsp)};
  unwind::RegisterFile registers;
  registers.set(dwarf_numbers[x86::rsp], thread.rsp);
  if (thread.rbp != 0) registers.set(dwarf_numbers[x86::rbp], thread.rbp);
  registers.set(dwarf_numbers[x86::rax], thread.rax);
  registers.set(dwarf_numbers[x86::rbx], thread.rbx);
  registers.set(dwarf_numbers[x86::r13], thread.r13);
  std::vector<unwind::GeneratedCode::Crossing> crossings;
  for (u64 address = thread.rip; crossings.size() < most_frames;) {
    const auto& crossing =
        crossings.emplace_back(walker.cross({address, !crossings.empty(), registers, stack, time}));
    if (crossing.outcome != unwind::GeneratedCode::Outcome::crossed) break;
    address = crossing.return_address;
    registers = {};
    registers.set(dwarf_numbers[x86::rsp], crossing.stack_pointer);
    registers.set(dwarf_numbers[x86::rbp], crossing.frame_pointer);
  }
  return crossings;
}

}  // namespace hotline::test
