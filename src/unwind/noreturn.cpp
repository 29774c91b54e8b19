#include "unwind/noreturn.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "binary/elf/plt.h"
#include "isa/operation.h"

namespace hotline::unwind {
namespace {

// For a function together with those that it calls.
constexpr size_t most_steps_to_an_end = 96;
constexpr u64 bytes_read_at_once = 512;

bool is_noreturn_name(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>({"abort",
                                                          "exit",
                                                          "_exit",
                                                          "_Exit",
                                                          "quick_exit",
                                                          "pthread_exit",
                                                          "err",
                                                          "errx",
                                                          "longjmp",
                                                          "_longjmp",
                                                          "siglongjmp",
                                                          "__longjmp_chk",
                                                          "__assert_fail",
                                                          "__stack_chk_fail",
                                                          "__chk_fail",
                                                          "_Unwind_Resume",
                                                          "__cxa_throw",
                                                          "__cxa_rethrow",
                                                          "__cxa_bad_cast",
                                                          "__cxa_bad_typeid",
                                                          "__cxa_call_unexpected",
                                                          "__cxa_throw_bad_array_new_length",
                                                          "_ZSt9terminatev"});
  name = name.substr(0, name.find('@'));
  return std::ranges::count(names, name) > 0 ||
         (name.starts_with("_ZSt") && name.find("__throw_") != name.npos);
}

}  // namespace

void NoreturnFunctions::add_stubs() {
  for (const binary::PltStub& stub : binary::read_plt_stubs(file_, {})) {
    known_[stub.start] = is_noreturn_name(stub.name);
  }
}

bool NoreturnFunctions::contains(ElfAddress function) {
  if (!std::exchange(has_stubs_, true)) add_stubs();
  size_t steps_left = most_steps_to_an_end;
  const bool answer = has_no_way_back(function, steps_left);
  return known_[function] = answer;
}

bool NoreturnFunctions::has_no_way_back(ElfAddress function, size_t& steps_left) {
  if (const auto known = known_.find(function); known != known_.end()) return known->second;
  const Lookup<ByteBuffer> code = file_.read_loaded(function, bytes_read_at_once);
  FlatSet<ElfAddress> seen;
  for (std::vector<ElfAddress> open{function}; !open.empty();) {
    const ElfAddress next = open.back();
    open.pop_back();
    if (!seen.insert(next).second) continue;
    if (!code || next - function >= code->size() || steps_left == 0) return false;
    --steps_left;
    const std::optional<isa::Operation> step = isa::decode_x86_operation(
        Architecture::x86_64, Bytes(*code).subspan(next - function), next);
    if (!step || step->flow == isa::Flow::ret) return false;
    if (step->flow == isa::Flow::jump && !step->is_direct) return false;
    const bool is_call = step->flow == isa::Flow::call;
    if (step->is_trap ||
        (is_call && step->is_direct && has_no_way_back(*step->target(), steps_left))) {
      continue;
    }
    if (step->is_direct && !is_call) open.push_back(*step->target());
    if (step->flow != isa::Flow::jump) open.push_back(next + step->length);
  }
  return true;
}

}  // namespace hotline::unwind
