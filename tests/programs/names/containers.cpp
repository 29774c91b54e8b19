// Deeply inlined library code, to compare with another symbolizer.

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

template <typename Key>
size_t shuffle_about(const std::vector<Key>& keys) {
  std::map<Key, std::deque<Key>> ordered;
  std::unordered_map<Key, std::function<size_t()>> hashed;
  std::vector<Key> sorted = keys;
  std::stable_sort(sorted.begin(), sorted.end());
  std::sort(sorted.rbegin(), sorted.rend());
  for (const Key& key : sorted) {
    ordered[key].push_front(key);
    hashed[key] = [&ordered, key] { return ordered.at(key).size(); };
  }
  return hashed.at(keys.front())();
}

int main(int argc, char** argv) {
  return static_cast<int>(shuffle_about(std::vector<std::string>(argv, argv + argc)) +
                          shuffle_about(std::vector<double>(argc, 1.5)));
}
