#include "runtime/jvm/ways_out.h"

#include "base/flat_map.h"

namespace hotline::runtime::jvm {
namespace {

namespace x86 = isa::x86;

constexpr size_t most_steps_in_stub = 600;

}  // namespace

bool Code::has_call_before(u64 address) const {
  const Bytes direct = from(address - 5);
  const Bytes indirect = from(address - 2);
  return (direct.size() >= 5 && direct[0] == 0xe8) ||
         (indirect.size() >= 2 && indirect[0] == 0xff && (indirect[1] & 0xf8) == 0xd0);
}

WayOut out_of_complete_frame(const unwind::CodePath& path, i64 size) {
  const unwind::SymbolicValue end = path.stack_pointer().plus(size);
  return {path.load(end.plus(-8)), end, path.load(end.plus(-16))};
}

WayOut out_by_return(const unwind::CodePath& path) {
  return {path.load(path.stack_pointer()), path.stack_pointer().plus(8), path.value_of(x86::rbp)};
}

WayOut out_by_frame_pointer() { return {{x86::rbp, 8, true}, {x86::rbp, 16}, {x86::rbp, 0, true}}; }

bool follow_code(const Code& code, u64 address, bool is_return, size_t most_steps,
                 const std::function<Verdict(const Waypoint&)>& judge) {
  std::vector<std::pair<u64, unwind::CodePath>> open{{address, unwind::CodePath(is_return)}};
  FlatSet<u64> visited;
  while (!open.empty()) {
    auto [next, path] = std::move(open.back());
    open.pop_back();
    while (visited.insert(next).second) {
      if (visited.size() > most_steps) return false;
      const std::optional<x86::Step> step = code.step_at(next);
      if (!step || step->stack_use == x86::StackUse::trap) break;
      const Verdict verdict = judge({*step, path});
      if (verdict == Verdict::found) return true;
      if (verdict == Verdict::dead_end || step->transfer == x86::Transfer::leave) break;
      // A stub that has restored all registers has given rbp the value that it had.
      if (step->stack_use == x86::StackUse::leave && !path.value_of(x86::rbp).is_address())
        path = unwind::CodePath(false);
      path.run(*step);
      next += step->length;
      if (step->transfer == x86::Transfer::jump) {
        if (!step->destination) break;
        next = step->destination->value;
      } else if (step->transfer == x86::Transfer::branch && step->destination) {
        open.emplace_back(step->destination->value, path);
      }
    }
  }
  return true;
}

bool jumps_away(const x86::Step& step, const Code& code) {
  const bool jumps =
      step.transfer == x86::Transfer::jump ||
      (step.transfer == x86::Transfer::leave && step.stack_use == x86::StackUse::none);
  return jumps && !(step.destination && code.holds(step.destination->value));
}

// A jump through a pointer may be a switch, so it counts only where no return can be reached.
std::optional<WayOut> way_out_of_stub(const Code& code, u64 address, bool is_return,
                                      StubKind kind) {
  // An adapter keeps its stack pointer in r13 while it calls libjvm.
  if (kind == StubKind::adapter && is_return) {
    return WayOut{{x86::r13, 0, true}, {x86::r13, 8}, {x86::rbp}};
  }
  std::optional<WayOut> found;
  bool returns = false;
  const bool has_ended =
      follow_code(code, address, is_return, most_steps_in_stub, [&](const Waypoint& point) {
        if (kind == StubKind::adapter && !point.path.stack_pointer().is_address())
          return Verdict::dead_end;
        const bool is_last = point.step.stack_use == x86::StackUse::ret;
        if (!is_last && !jumps_away(point.step, code)) return Verdict::go_on;
        WayOut way = out_by_return(point.path);
        const bool is_indirect = !is_last && !point.step.destination;
        if (kind == StubKind::adapter && is_indirect)
          way.stack_pointer = point.path.value_of(x86::r13);
        if (kind == StubKind::thrower && is_indirect) {
          way.stack_pointer = point.path.stack_pointer();
          way.return_address = point.path.load(way.stack_pointer.plus(-8));
        }
        if (way.return_address.base == x86::no_register) return Verdict::dead_end;
        if (is_last || !found) found = way;
        returns = is_last;
        return is_last || (is_indirect && kind != StubKind::plain) ? Verdict::found
                                                                   : Verdict::dead_end;
      });
  return returns || has_ended ? found : std::nullopt;
}

}  // namespace hotline::runtime::jvm
