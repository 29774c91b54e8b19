// Something for `hotline top` to look at: makes up text, then checksums, counts and sorts its
// words, over and over. Usage: word_count [SECONDS]

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

[[gnu::noinline]] std::vector<std::string> make_words(std::minstd_rand& random) {
  std::vector<std::string> words(20'000);
  for (std::string& word : words) {
    word.resize(1 + random() % 6);
    for (char& letter : word) letter = static_cast<char>('a' + random() % 8);
  }
  return words;
}

// Slow on purpose: a division for every bit.
[[gnu::noinline]] std::uint32_t checksum(const std::vector<std::string>& words, unsigned modulus) {
  std::uint32_t sum = 0;
  for (const std::string& word : words) {
    for (const char letter : word) {
      for (int bit = 0; bit < 16; ++bit) {
        sum = sum * 31 + ((letter >> bit) & 1);
        sum %= modulus;
      }
    }
  }
  return sum;
}

[[gnu::noinline]] std::map<std::string, int> count_words(const std::vector<std::string>& words) {
  std::map<std::string, int> counts;
  for (const std::string& word : words) ++counts[word];
  return counts;
}

[[gnu::noinline]] std::string commonest(const std::map<std::string, int>& counts) {
  std::vector<std::pair<int, std::string>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [word, count] : counts) ranked.emplace_back(-count, word);
  std::sort(ranked.begin(), ranked.end());
  return ranked.front().second;
}

int main(int argc, char** argv) {
  const std::chrono::duration<double> duration(argc > 1 ? std::stod(argv[1]) : 600);
  const auto end = std::chrono::steady_clock::now() + duration;
  std::minstd_rand random;
  std::uint64_t total = 0;
  while (std::chrono::steady_clock::now() < end) {
    const std::vector<std::string> words = make_words(random);
    total += checksum(words, 65'521 + random() % 2);
    total += commonest(count_words(words)).size();
  }
  std::printf("word_count: total %llu\n", static_cast<unsigned long long>(total));
}
