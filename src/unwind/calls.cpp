#include "unwind/calls.h"

#include <algorithm>

#include "isa/x86/step.h"

namespace hotline::unwind {
namespace {

constexpr u64 longest_call = 7;
constexpr u64 direct_call_size = 5;
constexpr u64 largest_function_to_decode = u64{1} << 20;

}  // namespace

CallBefore call_before(const binary::ElfFile& file, ElfAddress return_address) {
  u64 size = longest_call;
  Lookup<ByteBuffer> code = file.read_loaded(return_address - size, size);
  // The call may be the first thing in its segment.
  while (size > 1 && (!code || code->size() < size)) {
    --size;
    code = file.read_loaded(return_address - size, size);
  }
  CallBefore call;
  for (u64 length = 2; length <= size; ++length) {
    const Bytes bytes = Bytes(*code).last(length);
    if (length == direct_call_size && bytes[0] == 0xe8) {
      call.target = return_address + static_cast<u64>(load<i32>(&bytes[1]));
    } else if (bytes[0] == 0xff && (bytes[1] >> 3 & 7) == 2) {
      const auto step = isa::x86::decode_step(bytes, return_address - length);
      call.may_be_indirect |= step && step->length == length;
    }
  }
  return call;
}

std::optional<Exits> exits_of(const binary::ElfFile& file, const binary::Symbol& function) {
  using Kind = isa::x86::Transfer;
  if (function.size > largest_function_to_decode) return std::nullopt;
  const Lookup<ByteBuffer> code = file.read_loaded(function.start, function.size);
  if (!code) return std::nullopt;
  Exits exits;
  for (u64 next = 0; next < code->size();) {
    const auto step = isa::x86::decode_step(Bytes(*code).subspan(next), function.start + next);
    if (!step) return std::nullopt;
    next += step->length;
    const Transfer transfer{function.start + next, step->destination};
    if (step->transfer == Kind::call) exits.calls.push_back(transfer);
    if ((step->transfer == Kind::jump || step->transfer == Kind::branch) &&
        !(transfer.target && function.contains(*transfer.target))) {
      exits.jumps.push_back(transfer);
    }
  }
  return exits;
}

bool is_in_plt(const binary::ElfFile& file, ElfAddress address) {
  return std::ranges::any_of(file.sections(), [&](const binary::Section& section) {
    return section.contains(address) &&
           (section.name.starts_with(".plt") || section.name == ".iplt");
  });
}

}  // namespace hotline::unwind
