#include "runtime/jvm/interpreter.h"

#include <algorithm>

namespace hotline::runtime::jvm {
namespace {

constexpr u64 largest_interpreter = 4 << 20;
constexpr size_t most_steps_in_entry = 100;
constexpr size_t most_steps_in_exit = 8;
constexpr size_t most_steps_in_throw = 32;

// The register that `jmp *%reg` goes to.
std::optional<isa::x86::Register> register_jumped_to(Bytes code) {
  const bool is_extended = !code.empty() && code[0] == 0x41;
  code = code.subspan(is_extended);
  if (code.size() < 2 || code[0] != 0xff || (code[1] & 0xf8) != 0xe0) return std::nullopt;
  return static_cast<isa::x86::Register>((code[1] & 7) + 8 * is_extended);
}

}  // namespace

std::optional<Interpreter> Interpreter::read(const RemoteMemory& memory, const Layout& layout) {
  const auto& fields = layout.interpreter;
  const u64 queue = memory.read<u64>(layout.statics.interpreter).value_or(0);
  const u64 size = fields.end.at(memory, queue).value_or(0);
  if (size > largest_interpreter) return std::nullopt;
  Interpreter interpreter;
  Code& code = interpreter.code_;
  code.start = fields.buffer.at(memory, queue).value_or(0);
  code.bytes = read_bytes(memory, code.start, size);
  std::string description;
  for (u64 codelet = code.start; code.holds(codelet);) {
    const u64 length = fields.codelet_size.in(code.from(codelet));
    if (length < 16 || length > size) return std::nullopt;
    description = read_c_text(memory, fields.codelet_description.in(code.from(codelet)));
    if (description.starts_with("method entry point")) {
      interpreter.entries_.emplace_back(codelet, codelet + length);
    }
    if (description == "exception handling")
      interpreter.exception_handling_ = {codelet, codelet + length};
    codelet += length;
  }
  // These are generated last.
  if (!description.starts_with("deoptimization entry points")) return std::nullopt;
  return interpreter;
}

Interpreter::Phase Interpreter::phase_at(u64 address, bool is_return) {
  if (is_return && !handles_exceptions(address)) return {};
  const auto [phase, is_new] = phases_.try_emplace(address);
  if (!is_new) return phase->second;
  const auto entry = std::ranges::find_if(
      entries_, [&](auto range) { return address >= range.first && address < range.second; });
  Phase& found = phase->second;
  found.is_entry = entry != entries_.end();
  if (found.is_entry) found.way_out = way_out_of_entry(address, *entry);
  if (!found.way_out) {
    found.way_out = way_out_of_exit(address);
    found.is_entry &= !found.way_out;
  }
  return found;
}

// An entry takes the return address off the stack, makes room for the locals, and only then sets
// rbp. Its caller has passed its own stack pointer in r13.
std::optional<WayOut> Interpreter::way_out_of_entry(u64 address, std::pair<u64, u64> entry) const {
  namespace x86 = isa::x86;
  std::optional<WayOut> way;
  follow_code(code_, address, false, most_steps_in_entry, [&](const Waypoint& point) {
    const x86::Step& step = point.step;
    if (step.transfer == x86::Transfer::call || step.stack_use == x86::StackUse::leave ||
        step.address.value < entry.first) {
      return Verdict::dead_end;
    }
    if (step.target != x86::rbp || !step.result || step.result->base != x86::rsp) {
      return Verdict::go_on;
    }
    way = out_of_complete_frame(point.path, 16);
    way->stack_pointer = point.path.value_of(x86::r13);
    return Verdict::found;
  });
  return way;
}

// An exit is `leave`, a pop of the return address, a move to rsp, and a jump or a return. With an
// exception, it asks libjvm for the caller's handler, and goes there with the return address in
// rdx.
std::optional<WayOut> Interpreter::way_out_of_exit(u64 address) const {
  namespace x86 = isa::x86;
  const bool throws = handles_exceptions(address);
  std::optional<WayOut> way;
  follow_code(code_, address, false, throws ? most_steps_in_throw : most_steps_in_exit,
              [&](const Waypoint& point) {
                const x86::Step& step = point.step;
                if ((step.transfer == x86::Transfer::call && !throws) || step.changes(x86::rbp))
                  return Verdict::dead_end;
                if (step.stack_use == x86::StackUse::ret) way = out_by_return(point.path);
                if (const auto target = register_jumped_to(code_.from(step.address.value))) {
                  const x86::Register holder = throws && target == x86::rbx ? x86::rdx : *target;
                  way = {point.path.value_of(holder), point.path.stack_pointer(), {x86::rbp}};
                }
                return way ? Verdict::found : Verdict::go_on;
              });
  return way;
}

}  // namespace hotline::runtime::jvm
