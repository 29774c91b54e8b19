#include "runtime/jvm/code_sites.h"

#include <algorithm>
#include <ranges>

namespace hotline::runtime::jvm {
namespace {

// Stubs are added to their blobs as time goes by, so only this much around an address is read.
constexpr u64 stub_reach = 8 << 10;

}  // namespace

StubKind kind_of_stub(const Blob& blob) {
  const auto mentions = [&](std::string_view word) {
    return blob.name.find(word) != std::string::npos;
  };
  if (mentions("I2C/C2I")) return StubKind::adapter;
  return mentions("exception") || mentions("Exception") || mentions("rethrow") ? StubKind::thrower
                                                                               : StubKind::plain;
}

Blob::Site CodeSites::at(Blob& blob, u64 address, bool is_return, u64 time) {
  Blob::Site& site = blob.sites[{address, is_return}];
  // A method that is in doubt for one sample may not be for the next.
  if (site.meaning == Meanings::unknown) {
    site = blob.compiled ? in_method(*blob.compiled, address, is_return, time)
                         : in_stub(blob, address, is_return);
  }
  return site;
}

// No call comes before it.
bool CodeSites::is_return_barrier(const Blob& blob, u64 return_address) const {
  if (blob.name.find("ontinuation") == std::string::npos) return false;
  constexpr u64 longest_call = 5;
  const u64 start = return_address - longest_call;
  return !Code{start, read_bytes(memory_, start, longest_call)}.has_call_before(return_address);
}

Blob::Site CodeSites::in_method(CompiledMethod& compiled, u64 address, bool is_return, u64 time) {
  Blob::Site site{compiled.way_out(address, is_return)};
  if (!is_return && compiled.is_trampoline(address)) return {site.way_out, Meanings::scaffolding};
  // It gives up the compiled frame, and what follows a call of it is other code.
  const auto never_returns = [&](u64 target) {
    if (uncommon_trap_ == 0 && code_.name_at(target) == "UncommonTrapBlob") uncommon_trap_ = target;
    return target == uncommon_trap_ && target != 0;
  };
  const Scopes scopes = compiled.scopes_at(address, is_return, never_returns);
  std::vector<u64> lines;
  for (const Scope& scope : std::views::reverse(scopes)) {
    const Method* method = methods_.at(scope.method, time);
    if (method == nullptr) return site;
    const u32 line = scope.bytecode_index ? method->line_at(*scope.bytecode_index) : 0;
    lines.push_back(meanings_.module().line_in(method->function, line).offset.value);
  }
  site.meaning = meanings_.of_lines(lines);
  // A virtual thread's frames are put back at some distance from the one that runs them.
  if (is_return && meanings_.module().function_of(FileOffset(lines.back())).name ==
                       "jdk.internal.vm.Continuation.enterSpecial") {
    site.way_out = out_by_frame_pointer();
  }
  return site;
}

Blob::Site CodeSites::in_stub(const Blob& blob, u64 address, bool is_return) {
  const std::string_view own_name = stubs_.at(address - is_return);
  Blob::Site site;
  if (own_name == "call_stub") {
    site.meaning = Meanings::call_from_native;
  } else if (is_return && blob.frame_size > 0) {
    // It only passes a call on to libjvm, whose function says more.
    site.meaning = Meanings::scaffolding;
  } else {
    site.meaning =
        meanings_.of_name(std::string(own_name.empty() ? blob.name : own_name) + " [stub]");
  }
  if (is_return && blob.frame_size > 0) {
    site.way_out = out_of_complete_frame(unwind::CodePath(true), blob.frame_size);
    return site;
  }
  Code code{address - std::min(address - blob.code_start, stub_reach)};
  code.bytes =
      read_bytes(memory_, code.start, std::min(blob.end, address + stub_reach) - code.start);
  site.way_out = way_out_of_stub(code, address, is_return, kind_of_stub(blob));
  return site;
}

}  // namespace hotline::runtime::jvm
