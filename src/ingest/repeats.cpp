#include "ingest/repeats.h"

#include <algorithm>
#include <bit>

namespace hotline::ingest {
namespace {

constexpr u64 fields_of_a_place = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
constexpr u64 id_fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID;

u64 word_in(const u8* record, size_t place) { return load<u64>(record + place * sizeof(u64)); }

}  // namespace

bool Repeats::suit(std::span<const records::Event> events) {
  const u64 fields = events.front().attr.sample_type;
  return (fields & ~(id_fields | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)) == fields_of_a_place &&
         (fields & id_fields) != id_fields &&
         std::ranges::all_of(events, [fields](const records::Event& event) {
           return event.attr.sample_type == fields && !event.stream;
         });
}

Repeats::Repeats(const records::Event& event, Taker taker) : taker_(std::move(taker)) {
  size_t next = 1;
  const auto take = [&](u64 field) { return event.has(field) ? next++ : 0; };
  const size_t identifier = take(PERF_SAMPLE_IDENTIFIER);
  const size_t address = std::exchange(next, next + std::popcount(fields_of_a_place));
  places_ = {address, identifier + take(PERF_SAMPLE_ID), take(PERF_SAMPLE_CPU),
             take(PERF_SAMPLE_PERIOD), next};
}

inline u16 Repeats::first_slot_of(const u8* record, const Places& places) {
  const u64 owner = word_in(record, places.address + 1) + word_in(record, places.id) +
                    word_in(record, places.cpu);
  return (word_in(record, places.address) + std::rotl(owner, 21)) * 0x9e3779b97f4a7c15 >> 48;
}

size_t Repeats::absorb(std::span<const records::Record> batch) {
  constexpr size_t ahead = 8;
  const Places places = places_;
  const std::array compared{size_t{0}, places.address, places.address + 1, places.id, places.cpu};
  size_t count = 0;
  for (; count < batch.size() && batch[count].size() == places.end * sizeof(u64); ++count) {
    if (count + ahead < batch.size() && batch[count + ahead].size() == batch[count].size()) {
      __builtin_prefetch(
          &sums_[slots_[first_slot_of(batch[count + ahead].bytes().data(), places)]]);
    }
    const u8* record = batch[count].bytes().data();
    const auto differs_from = [&](const Sum& sum) {
      u64 difference = 0;
#pragma GCC unroll 5
      for (const size_t place : compared) difference |= sum.record[place] ^ word_in(record, place);
      return difference != 0;
    };
    u16 slot = first_slot_of(record, places);
    while (differs_from(sums_[slots_[slot]])) {
      if (slots_[slot++] != 0) continue;
      if (batch[count].type() == records::RecordType::sample) note_thread(record);
      return count;
    }
    Sum& sum = sums_[slots_[slot]];
    ++sum.samples;
    u64& last_time = sum.record[places.address + 2];
    last_time = std::max(last_time, word_in(record, places.address + 2));
    if (places.period != 0) sum.record[places.period] += word_in(record, places.period);
  }
  return count;
}

// Where a fork was lost, a sample alone tells that its tid is now another thread's.
void Repeats::note_thread(const u8* sample) {
  const auto [pid, tid] = std::bit_cast<std::array<i32, 2>>(word_in(sample, places_.address + 1));
  if (std::exchange(pids_.try_emplace(tid, pid).first->second, pid) == pid) return;
  release();
  pids_.emplace(tid, pid);
}

void Repeats::remember(records::Record sample) {
  if (sample.size() != places_.end * sizeof(u64)) return;
  if (sums_.size() == slot_count / 2) {
    release();
    note_thread(sample.bytes().data());
  }
  u16 slot = first_slot_of(sample.bytes().data(), places_);
  while (slots_[slot] != 0) ++slot;
  slots_[slot] = sums_.size();
  Sum& sum = sums_.emplace_back();
  std::memcpy(sum.record.data(), sample.bytes().data(), sample.size());
  if (places_.period != 0) sum.record[places_.period] = 0;
}

void Repeats::release() {
  for (const Sum& sum : std::span(sums_).subspan(1)) {
    for (u16 slot = first_slot_of(sum.start(), places_); slots_[slot] != 0;) slots_[slot++] = 0;
    if (sum.samples > 0) taker_(records::Record(sum.start()), sum.samples);
  }
  sums_.resize(1);
  pids_.clear();
}

}  // namespace hotline::ingest
