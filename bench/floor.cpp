// The least that a flat report must do: read a perf.data file, and count its sampled addresses.
// It trusts the file, which must be uncompressed, with the address first in each sample.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <unistd.h>

int main(int argc, char** argv) {
  constexpr off_t data_section_in_header = 40;
  const int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
  struct {
    uint64_t offset;
    uint64_t size;
  } data{};
  if (pread(file, &data, sizeof data, data_section_in_header) != sizeof data) {
    std::fputs("usage: floor PERF_DATA\n", stderr);
    return 1;
  }

  boost::unordered_flat_map<uint64_t, uint64_t> counts;
  uint64_t samples = 0;
  std::vector<char> chunk(256 << 10);
  while (data.size > 0) {
    const ssize_t size = pread(file, chunk.data(), std::min(chunk.size(), data.size), data.offset);
    ssize_t used = 0;
    for (perf_event_header header{}; used + ssize_t{sizeof header} <= size; used += header.size) {
      std::memcpy(&header, &chunk[used], sizeof header);
      if (used + header.size > size) break;
      if (header.type != PERF_RECORD_SAMPLE) continue;
      uint64_t address = 0;
      std::memcpy(&address, &chunk[used + sizeof header], sizeof address);
      ++counts[address];
      ++samples;
    }
    if (used == 0) break;
    data.offset += used;
    data.size -= used;
  }
  std::printf("%lu samples at %zu addresses\n", samples, counts.size());
}
