#include "unwind/abi.h"

#include <array>
#include <initializer_list>

namespace hotline::unwind {
namespace {

using namespace std::string_view_literals;

constexpr u64 set_of(std::initializer_list<Register> registers) {
  u64 bits = 0;
  for (const Register number : registers) bits |= bit_of(number);
  return bits;
}

template <typename T, size_t count>
constexpr std::array<T, count> evenly_spaced(T first, T step) {
  std::array<T, count> values{};
  for (size_t index = 0; index < count; ++index) values[index] = first + index * step;
  return values;
}

// In the order rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip.
constexpr u8 x86_64_sampled_as[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8};
constexpr u16 x86_64_signal_context[] = {144, 136, 152, 128, 112, 104, 120, 160, 40,
                                         48,  56,  64,  72,  80,  88,  96,  168};
constexpr Abi x86_64_abi{
    .architecture = Architecture::x86_64,
    .word_size = 8,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .program_counter = 16,
    .callee_saved = set_of({3, 6, 12, 13, 14, 15}),
    .sampled_as = x86_64_sampled_as,
    .signal_return_code = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv,  // mov $15,%rax; syscall
    .signal_context = x86_64_signal_context,
};

// In the order eax, ecx, edx, ebx, esp, ebp, esi, edi, eip.
constexpr u8 x86_32_sampled_as[] = {0, 2, 3, 1, 7, 6, 4, 5, 8};
constexpr Abi x86_32_abi{
    .architecture = Architecture::x86_32,
    .word_size = 4,
    .stack_pointer = 4,
    .frame_pointer = 5,
    .program_counter = 8,
    .callee_saved = set_of({3, 5, 6, 7}),
    .sampled_as = x86_32_sampled_as,
};

// In the order x0 to x30, sp, pc. A signal's context has them after a siginfo_t, the start of a
// ucontext_t and the fault address.
constexpr auto arm64_sampled_as = evenly_spaced<u8, 33>(0, 1);
constexpr auto arm64_signal_context = evenly_spaced<u16, 33>(128 + 176 + 8, 8);
constexpr Abi arm64_abi{
    .architecture = Architecture::arm64,
    .word_size = 8,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .program_counter = 32,
    .link_register = 30,
    .callee_saved = set_of({19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29}),
    .signs_pointers = true,
    .sampled_as = arm64_sampled_as,
    .signal_return_code = "\x68\x11\x80\xd2\x01\0\0\xd4"sv,  // mov x8, #139; svc #0
    .signal_context = arm64_signal_context,
};

}  // namespace

const Abi* abi_of(Architecture architecture) {
  for (const Abi* abi : {&x86_64_abi, &x86_32_abi, &arm64_abi}) {
    if (abi->architecture == architecture) return abi;
  }
  return nullptr;
}

const Abi* abi_of(Architecture machine, const records::Registers& registers) {
  if (registers.abi != PERF_SAMPLE_REGS_ABI_32) return abi_of(machine);
  const bool x86 = machine == Architecture::x86_64 || machine == Architecture::x86_32;
  return x86 ? &x86_32_abi : nullptr;
}

}  // namespace hotline::unwind
