#include "runtime/jvm/stub_names.h"

namespace hotline::runtime::jvm {
namespace {

constexpr size_t most_stubs = 4096;
constexpr u64 largest_stub = 1 << 20;

// No table describes it. With another layout, its bounds would hold no sampled address.
struct StubDescription {
  u64 older;
  u64 group;
  u64 name;
  u64 start;
  u64 end;
};

}  // namespace

std::string_view StubNames::at(u64 address) {
  read_new_stubs();
  const auto found = stubs_.upper_bound(address);
  if (found == stubs_.end() || found->second.start > address) return {};
  return found->second.name;
}

// The last one that was read may not have been finished then, so it is read again.
void StubNames::read_new_stubs() {
  if (layout_.statics.stub_descriptions == 0) return;
  const u64 head = memory_.read<u64>(layout_.statics.stub_descriptions).value_or(0);
  u64 next = head;
  for (size_t count = 0; next != 0 && std::max(count, stubs_.size()) < most_stubs; ++count) {
    const std::optional<StubDescription> stub = memory_.read<StubDescription>(next);
    if (!stub) break;
    if (stub->start < stub->end && stub->end - stub->start <= largest_stub) {
      stubs_[stub->end] = {stub->start, read_c_text(memory_, stub->name)};
    }
    next = next == newest_ ? 0 : stub->older;
  }
  newest_ = head;
}

}  // namespace hotline::runtime::jvm
