#include "ingest/deferred_samples.h"

#include <utility>

namespace hotline::ingest {
namespace {

constexpr size_t most_held = 4096;

}  // namespace

std::optional<u64> DeferredSamples::cookie_of(const records::SampleRecord& sample) {
  const PackedArray<u64>& chain = sample.callchain;
  if (chain.size() < 2 || chain[chain.size() - 2] != records::deferred_context_marker) return {};
  return chain[chain.size() - 1];
}

void DeferredSamples::hold(records::Record record, i32 tid, u64 cookie) {
  held_.push_back({tid, cookie, ByteBuffer(record.bytes().begin(), record.bytes().end())});
}

template <typename Predicate>
std::vector<ByteBuffer> DeferredSamples::take_if(Predicate wanted) {
  std::vector<ByteBuffer> taken;
  for (Held& held : held_) {
    if (wanted(held)) taken.push_back(std::exchange(held.record, {}));
  }
  std::erase_if(held_, [](const Held& held) { return held.record.empty(); });
  return taken;
}

std::vector<ByteBuffer> DeferredSamples::take(i32 tid, u64 cookie) {
  return take_if([&](const Held& held) { return held.tid == tid && held.cookie == cookie; });
}

std::vector<ByteBuffer> DeferredSamples::take_thread(i32 tid) {
  return take_if([&](const Held& held) { return held.tid == tid; });
}

std::vector<ByteBuffer> DeferredSamples::take_excess() {
  return held_.size() > most_held ? take_thread(held_.front().tid) : std::vector<ByteBuffer>();
}

std::vector<ByteBuffer> DeferredSamples::take_all() {
  return take_if([](const Held&) { return true; });
}

}  // namespace hotline::ingest
