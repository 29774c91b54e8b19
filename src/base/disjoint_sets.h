#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace hotline {

// The numbers below a count, in sets that can be joined. Each set is led by its lowest number.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : leaders_(count) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  size_t leader_of(size_t number) {
    while (leaders_[number] != number) number = leaders_[number] = leaders_[leaders_[number]];
    return number;
  }

  void join(size_t one, size_t other) {
    const auto [first, second] = std::minmax({leader_of(one), leader_of(other)});
    leaders_[second] = first;
  }

 private:
  std::vector<size_t> leaders_;
};

}  // namespace hotline
