#pragma once

#include <utility>
#include <vector>

#include "base/flat_map.h"

namespace hotline::exports {

// Numbers distinct keys from zero, as they are first seen. Every format refers to things this way.
template <typename Key>
class Numbering {
 public:
  struct Entry {
    u32 number;
    bool is_new;
  };

  Entry add(const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, keys_.size());
    if (is_new) keys_.push_back(key);
    return {entry->second, is_new};
  }
  u32 operator()(const Key& key) { return add(key).number; }

  // By number.
  const std::vector<Key>& keys() const { return keys_; }

 private:
  FlatMap<Key, u32> numbers_;
  std::vector<Key> keys_;
};

}  // namespace hotline::exports
