#include "runtime/jvm/code_cache.h"

#include <algorithm>

namespace hotline::runtime::jvm {
namespace {

constexpr u64 most_code_heaps = 8;
constexpr u64 largest_blob = 64 << 20;
constexpr u64 largest_stub_frame_words = 1 << 12;
constexpr size_t most_bytes_of_methods = 64 << 20;
// Code that has not been sampled for this long is taken to have been freed before the sample.
constexpr u64 ns_until_code_is_idle = 500'000'000;

}  // namespace

bool CodeCache::find_heaps() {
  const auto& fields = layout_.heap;
  const u64 list = memory_.read<u64>(layout_.statics.heaps).value_or(0);
  const u64 count = layout_.array.length.at(memory_, list).value_or(0);
  const u64 elements = layout_.array.elements.at(memory_, list).value_or(0);
  heaps_.clear();
  for (u64 index = 0; index < std::min(count, most_code_heaps); ++index) {
    const u64 heap = memory_.read<u64>(elements + index * sizeof(u64)).value_or(0);
    const std::optional<u64> low = fields.low.at(memory_, heap + fields.memory.offset);
    const std::optional<u64> map = fields.low.at(memory_, heap + fields.segment_map.offset);
    const u64 shift = fields.segment_shift.at(memory_, heap).value_or(0);
    if (!low || !map || shift < 4 || shift > 16) return false;
    heaps_.push_back({*low, *map, shift});
  }
  if (heaps_.empty()) return false;
  std::ranges::sort(heaps_, std::greater(), &Heap::low);
  low_ = memory_.read<u64>(layout_.statics.low_bound).value_or(0);
  high_ = memory_.read<u64>(layout_.statics.high_bound).value_or(0);
  return low_ < high_;
}

std::optional<u64> CodeCache::find_block(u64 address) const {
  constexpr u8 unused = 0xff;
  constexpr u64 window_size = 512;
  const auto heap = std::ranges::find_if(heaps_, [&](Heap one) { return one.low <= address; });
  if (heap == heaps_.end()) return std::nullopt;
  const u64 first = (address - heap->low) >> heap->segment_shift;
  ByteBuffer window;
  u64 window_start = first + 1;
  for (u64 segment = first; first - segment <= largest_blob >> heap->segment_shift;) {
    if (segment < window_start) {
      window_start = segment - std::min(segment, window_size);
      window = read_bytes(memory_, heap->segment_map + window_start, segment - window_start + 1);
      if (window.empty()) break;
    }
    const u8 step = window[segment - window_start];
    if (step == 0) return heap->low + (segment << heap->segment_shift);
    if (step == unused || step > segment) break;
    segment -= step;
  }
  return std::nullopt;
}

std::string CodeCache::name_at(u64 address) const {
  const std::optional<u64> block = holds(address) ? find_block(address) : std::nullopt;
  if (!block) return {};
  return read_c_text(memory_,
                     layout_.blob.name.at(memory_, *block + layout_.block.size).value_or(0));
}

std::optional<CodeCache::Known> CodeCache::read_blob(u64 address) const {
  const std::optional<u64> block = find_block(address);
  if (!block) return std::nullopt;
  Known known{std::make_shared<Blob>()};
  const ByteBuffer bytes = read_bytes(memory_, *block, layout_.block.size + layout_.compiled.size);
  if (bytes.empty() || layout_.block.is_used.in(bytes) == 0) return std::nullopt;
  const Bytes header = Bytes(bytes).subspan(layout_.block.size);
  const auto& fields = layout_.blob;
  Blob& blob = *known.blob;
  blob.start = *block + layout_.block.size;
  blob.end = blob.start + fields.size.in(header);
  blob.code_start = layout_.code_start_of(blob.start, header);
  blob.name = read_c_text(memory_, fields.name.in(header));
  if (blob.end - blob.start > largest_blob || blob.code_start < blob.start ||
      address < blob.code_start || address >= blob.end || blob.name.empty()) {
    return std::nullopt;
  }
  const u64 words = fields.frame_words.in(header);
  blob.frame_size = words <= largest_stub_frame_words ? static_cast<i64>(words * sizeof(u64)) : 0;

  known.witness.add(*block, bytes, layout_.block.is_used);
  known.witness.add(blob.start, header, fields.name);
  if (!blob.name.ends_with("nmethod")) return known;
  known.witness.add(blob.start, header, layout_.compiled.compile_id);
  blob.compiled = CompiledMethod::read(memory_, layout_, blob.start, header);
  // It may have been freed while its parts were read.
  const bool is_whole = blob.compiled && known.witness.is_still_there(memory_);
  return is_whole ? std::optional(std::move(known)) : std::nullopt;
}

const CodeCache::Known& CodeCache::keep(Known known, u64 time) {
  const Blob& blob = *known.blob;
  if (blob.compiled) known.doubted_until = unloadings_.latest(UINT64_MAX);
  for (auto old = known_.upper_bound(blob.start);
       old != known_.end() && old->second.blob->start < blob.end; old = known_.erase(old)) {
    if (old->second.blob->compiled &&
        old->second.witness.last_seen() + ns_until_code_is_idle > time) {
      known.doubted_until = std::max(known.doubted_until, known.witness.first_seen());
    }
  }
  bytes_read_ += sizeof blob + (blob.compiled ? blob.compiled->bytes_held() : 0);
  if (bytes_read_ > most_bytes_of_methods) {
    known_.clear();
    bytes_read_ = 0;
  }
  const u64 end = blob.end;
  return known_.insert_or_assign(end, std::move(known)).first->second;
}

std::shared_ptr<Blob> CodeCache::blob_at(u64 address, u64 time) {
  if (!holds(address)) return nullptr;
  const auto old = known_.upper_bound(address);
  const bool is_known = old != known_.end() && old->second.blob->start <= address;
  const Known* known = is_known ? &old->second : nullptr;
  if (!is_known || !old->second.witness.vouches_for(memory_, time)) {
    if (std::optional<Known> present = read_blob(address)) {
      known = &keep(*std::move(present), time);
    } else if (is_known && unloadings_.latest(UINT64_MAX) > known->witness.last_seen()) {
      // Without an unloading, it would have been freed or the process have ended after the sample.
      return nullptr;
    }
  }
  return known != nullptr && time >= known->doubted_until ? known->blob : nullptr;
}

}  // namespace hotline::runtime::jvm
