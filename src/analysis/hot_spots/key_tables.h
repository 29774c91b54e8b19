#pragma once

#include <deque>
#include <string_view>
#include <tuple>
#include <vector>

#include "analysis/hot_spots.h"
#include "base/flat_map.h"

// A row is a task and a place. These two number them, merging whatever the keys do not tell apart.
namespace hotline::analysis {

class TaskTable {
 public:
  // Appends to `tasks`, whose text belongs to the snapshot.
  TaskTable(const profile::Snapshot& snapshot, const Fields& keys, std::deque<Task>& tasks);

  u32 index_of(const profile::Count& count);

 private:
  using Key = std::tuple<std::string_view, i32, i32, i32, u32>;

  static constexpr u32 unknown = ~u32{0};

  Task task_of(const profile::Count& count) const;
  Key key_of(const Task& task) const;

  const profile::Snapshot& snapshot_;
  const Fields& keys_;
  std::deque<Task>& tasks_;
  FlatMap<std::pair<u32, i32>, const process::ThreadLabel*> last_labels_;  // By recording and tid.
  bool by_cpu_;
  std::vector<u32> by_thread_;
  FlatMap<u64, u32> by_thread_and_cpu_;
  FlatMap<Key, u32> by_key_;
};

class PlaceTable {
 public:
  PlaceTable(const Fields& keys, std::deque<Place>& places);

  // `period` is what was sampled at this very frame. The heaviest comes to stand for its place.
  u32 index_of(const NamedFrame& code, double period);
  std::optional<u32> find(const NamedFrame& code) const;

 private:
  struct Key {
    std::string_view object;
    NamedFrame::Function function;
    records::CpuMode mode{};
    std::string source;

    bool operator==(const Key&) const = default;
    friend size_t hash_value(const Key& key) {
      const std::hash<std::string_view> hash_text;
      return hash_of(key.object.empty() ? 0 : hash_text(key.object), hash_value(key.function),
                     key.source.empty() ? 0 : hash_text(key.source));
    }
  };

  Key key_of(const NamedFrame& code) const;

  bool by_object_;
  bool by_function_;
  bool by_line_;
  bool by_file_;
  std::deque<Place>& places_;
  std::vector<double> heaviest_;
  FlatMap<Key, u32> by_key_;
};

}  // namespace hotline::analysis
