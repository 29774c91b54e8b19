// Call frame information: rules from an ELF file, applied to a stack. Any other input is a DWARF
// expression.

#include <elf.h>

#include "binary/elf_file.h"
#include "fuzz/targets/sandbox.h"
#include "fuzz/targets/targets.h"
#include "unwind/unwinder.h"

namespace hotline::fuzz {
namespace {

constexpr u64 stack_start = 0x7ffc'1000;
constexpr size_t stack_words = 64;

void evaluate_as_expression(Bytes input) {
  struct StoredOperation {
    u8 code;
    i8 first;
    i8 second;
  };
  unwind::Expression expression;
  for (const StoredOperation stored : PackedArray<StoredOperation>(input)) {
    expression.push_back({stored.code, static_cast<u64>(stored.first),
                          static_cast<u64>(stored.second), expression.size() * sizeof stored});
  }
  unwind::RegisterFile registers;
  for (unwind::Register number = 0; number < 17; ++number) registers.set(number, stack_start);
  for (const u64 word_size : {4, 8}) {
    const auto value = evaluate(expression, {registers, {stack_start, input}, word_size, 0});
    require(word_size == 8 || value.value_or(0) <= UINT32_MAX);
  }
}

// From each address, with a stack that is a jumble of them and of pointers to itself.
void unwind_everywhere(const MappedInput& mapped, const unwind::Abi& abi) {
  std::vector<u64> code;
  for (const ElfAddress address : mapped.code_addresses(48)) {
    const FileOffset offset = mapped.module.offset_of(address).value_or(FileOffset());
    code.push_back(MappedInput::start.value + offset.value);
  }
  if (code.empty()) return;
  std::vector<u64> stack(stack_words);
  for (size_t word = 0; word < stack.size(); ++word) {
    stack[word] = word % 3 == 2 ? stack_start + 8 * (word + 4) : code[word * 7 % code.size()];
  }
  process::AddressSpace memory;
  memory.insert({.start = MappedInput::start,
                 .end = MappedInput::start + (1 << 20),
                 .first_byte = {mapped.module.id()},
                 .kind = binary::ModuleKind::file,
                 .executable = true});

  unwind::RuleBook rules(mapped.modules);
  unwind::Unwinder unwinder(rules, abi.architecture);
  std::vector<u64> values(unwind::register_limit, stack_start + 16);
  values[abi.sampled_as[abi.stack_pointer]] = stack_start;
  const records::Registers registers{
      abi.word_size == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32,
      (u64{1} << values.size()) - 1, PackedArray<u64>(std::span<const u64>(values))};
  const PackedArray<u64> words{std::span<const u64>(stack)};
  for (const u64 address : code) {
    values[abi.sampled_as[abi.program_counter]] = address;
    std::vector<unwind::UnwoundFrame> frames;
    unwinder.unwind({registers, words.bytes(), words}, memory, frames);
    require(!frames.empty() && frames.size() <= unwind::max_frames);
  }
}

}  // namespace

void fuzz_cfi(Bytes input) {
  if (!text_of(input).starts_with(ELFMAG)) return evaluate_as_expression(input);
  const MappedInput mapped(input);
  if (const unwind::Abi* abi = unwind::abi_of(mapped.module.architecture())) {
    unwind_everywhere(mapped, *abi);
  }
}

}  // namespace hotline::fuzz
