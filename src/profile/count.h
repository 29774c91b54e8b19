#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <limits>
#include <string_view>

#include "base/hash.h"
#include "records/event.h"

namespace hotline::profile {

// A count is so much of a metric, in one thread, at one stack, with one set of labels.

enum class Unit { events, nanoseconds };

// What is counted. A run's first metrics are its events, under the same numbers. Any that follow
// are derived from the records, and have no event.
struct Metric {
  std::string_view name;
  Unit unit = Unit::events;
  const records::Event* event = nullptr;

  bool is_time() const { return unit == Unit::nanoseconds; }
};
using MetricIndex = records::EventIndex;

// Whatever else a sample says about where its cost belongs.
// The text of `data` is a type and then a field, and its number is where the field starts.
// For `wait`, see wait_label.h. The number of `lock` is the address that is waited at, and its text
// the way there from a variable, once that has been found. The number of `time` is the start of a
// quantum, and is given by the Profile.
enum class Label { cpu, core_type, data, wait, lock, time };
constexpr size_t label_kinds = static_cast<size_t>(Label::time) + 1;
using LabelKinds = std::bitset<label_kinds>;

// A number or a text, as the label's kind has it.
struct LabelValue {
  static constexpr i64 absent = -1;

  i64 number = absent;
  const char* text = nullptr;  // From ModuleTable::keep(), so equal texts have one address.

  std::string_view text_or_empty() const { return text != nullptr ? text : ""; }
  bool operator==(const LabelValue&) const = default;
};

class LabelSet {
 public:
  const LabelValue& operator[](Label label) const { return values_[static_cast<size_t>(label)]; }
  LabelValue& operator[](Label label) { return values_[static_cast<size_t>(label)]; }

  LabelSet only(const LabelKinds& kinds) const {
    LabelSet kept;
    for (size_t kind = 0; kind < label_kinds; ++kind) {
      if (kinds[kind]) kept.values_[kind] = values_[kind];
    }
    return kept;
  }

  bool operator==(const LabelSet&) const = default;
  friend size_t hash_value(const LabelSet& labels) {
    size_t hash = 0;
    for (const auto& [number, text] : labels.values_) {
      hash = hash_of(hash, number ^ reinterpret_cast<intptr_t>(text));
    }
    return hash;
  }

 private:
  std::array<LabelValue, label_kinds> values_{};
};

// A whole stack, as the index of its innermost node.
using StackId = u32;
// The caller of every outermost frame. Its node is a placeholder.
constexpr StackId empty_stack = 0;

// Whole numbers, until they decay. `period` is in the metric's unit.
struct Weight {
  double samples = 0;
  double period = 0;

  Weight& operator+=(const Weight& other) {
    samples += other.samples;
    period += other.period;
    return *this;
  }
  bool operator==(const Weight&) const = default;
};

// Its numbers index the tables of a Snapshot.
struct Count {
  MetricIndex metric = 0;
  u32 thread = 0;
  StackId stack = empty_stack;
  u32 labels = 0;  // Zero is the empty set.
  Weight weight;
};

// Both ends are included. Times are those of the records. By default it holds none.
struct TimeRange {
  u64 first = std::numeric_limits<u64>::max();
  u64 last = 0;

  bool empty() const { return first > last; }
  bool contains(u64 time) const { return first <= time && time <= last; }
  bool overlaps(const TimeRange& other) const { return first <= other.last && other.first <= last; }
  bool operator==(const TimeRange&) const = default;
  u64 length() const { return empty() ? 0 : last - first; }
  void extend_to(u64 time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

// A sample of a wall-clock run stands for the stretch that ends at its time. This is how much of
// that is in the range. One of the usual length is all there, or not at all.
inline double period_within(TimeRange range, u64 time, double period) {
  constexpr double longest_instant = 1e6;
  if (period <= longest_instant) return range.contains(time) ? period : 0;
  const u64 start = time - static_cast<u64>(std::min(period, static_cast<double>(time >> 1)));
  const u64 first = std::max(start, range.first);
  const u64 last = std::min(time, range.last);
  return first < last ? static_cast<double>(last - first) : 0;
}

// What never reached ingest, from the start of the run.
struct Losses {
  u64 records = 0;    // Most are samples.
  u64 throttles = 0;  // The times that the kernel paused sampling, to protect the machine.
};

}  // namespace hotline::profile
