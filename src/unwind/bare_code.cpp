#include "unwind/bare_code.h"

#include <algorithm>
#include <array>
#include <string>

#include "binary/elf_file.h"
#include "unwind/calls.h"

namespace hotline::unwind {
namespace {

// The dynamic loader's entry code is about 60 bytes long on each architecture, and has no size.
constexpr u64 entry_code_size = 80;
constexpr u64 longest_prologue = 48;

std::string code_at(const binary::ElfFile& file, ElfAddress start, u64 size) {
  const Lookup<ByteBuffer> code = file.read_loaded(start, size);
  return code ? std::string(text_of(*code)) : std::string();
}

// As a return address, the trampoline's first byte is looked up as the byte before it.
bool is_in_signal_trampoline(const binary::ElfFile& file, ElfAddress address, const Abi& abi) {
  const size_t size = abi.signal_return_code.size();
  if (size == 0) return false;
  const std::string around = code_at(file, address - (size - 1), 2 * size);
  return around.find(abi.signal_return_code) != std::string::npos;
}

bool is_in_entry_code(const binary::ElfFile& file, ElfAddress address,
                      const binary::Symbol* function) {
  const ElfAddress entry = file.entry();
  if (entry == ElfAddress() || address - entry >= entry_code_size) return false;
  return function == nullptr || function->start <= entry ||
         function->linkage_name == "_dl_start_user";
}

// How far into the function its frame pointer is set.
std::optional<u64> end_of_frame_setup(std::string_view prologue, const Abi& abi) {
  if (abi.architecture == Architecture::arm64) {
    constexpr u32 add_x29_sp = 0x910003fd;
    constexpr u32 immediate_bits = 0xfff << 10;
    for (size_t at = 0; at + 4 <= prologue.size(); at += 4) {
      if ((load<u32>(&bytes_of(prologue)[at]) & ~immediate_bits) == add_x29_sp) return at + 4;
    }
    return std::nullopt;
  }
  // push %rbp; mov %rsp,%rbp, in its two encodings.
  const auto setups = abi.word_size == 8 ? std::array{"\x55\x48\x89\xe5", "\x55\x48\x8b\xec"}
                                         : std::array{"\x55\x89\xe5", "\x55\x8b\xec"};
  for (const std::string_view setup : setups) {
    if (const size_t at = prologue.find(setup); at != std::string_view::npos) {
      return at + setup.size();
    }
  }
  return std::nullopt;
}

bool is_return_instruction(std::string_view code, const Abi& abi) {
  return code.starts_with(abi.architecture == Architecture::arm64 ? "\xc0\x03\x5f\xd6" : "\xc3");
}

Rule rule_from_prologue(const binary::ElfFile& file, const binary::Symbol& function,
                        ElfAddress address, bool is_return, const Abi& abi) {
  const bool returning = !is_return && is_return_instruction(code_at(file, address, 4), abi);
  if (address == function.start || returning) return entry_rule(abi);
  const std::optional<u64> setup_end = end_of_frame_setup(
      code_at(file, function.start, std::min(function.size, longest_prologue)), abi);
  if (!setup_end) return {.kind = Rule::Kind::undescribed};
  // Until then, the frame pointer is the caller's.
  return address - function.start < *setup_end ? Rule() : frame_pointer_rule(abi);
}

}  // namespace

Rule rule_for_bare_code(const binary::Module& module, ElfAddress address, bool is_return,
                        const Abi& abi, ReturnPaths& paths) {
  const binary::ElfFile& file = *module.elf_file();
  // lld and mold write no CFI for their stubs, and no linker does for arm64.
  if (is_in_plt(file, address)) return entry_rule(abi);
  if (is_in_signal_trampoline(file, address, abi)) return signal_rule(abi);
  const binary::Symbol* function = module.function_at(address);
  if (is_in_entry_code(file, address, function)) return {.kind = Rule::Kind::outermost};
  if (abi.architecture == Architecture::x86_64) {
    const ElfAddress next = address + (is_return ? 1 : 0);
    if (is_return && !call_before(file, next).exists()) return planted_rule();
    if (auto rule = paths.rule_at(next, is_return, function)) return *std::move(rule);
  }
  if (function == nullptr) return {.kind = Rule::Kind::undescribed};
  return rule_from_prologue(file, *function, address, is_return, abi);
}

}  // namespace hotline::unwind
