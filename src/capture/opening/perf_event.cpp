#include "capture/opening/perf_event.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"

namespace hotline::capture {

Opened open_event(const records::Event& event, Place place, const Descriptor& group_leader) {
  // config3 is newer than some headers. An older kernel takes the longer attribute if it is zero.
  constexpr size_t config3_word = PERF_ATTR_SIZE_VER7 / sizeof(u64);
  std::array<u64, config3_word + 1> words{};
  perf_event_attr attr = event.attr;
  attr.size = sizeof words;
  std::memcpy(words.data(), &attr, PERF_ATTR_SIZE_VER7);
  words[config3_word] = event.config3;

  const bool in_cgroup = place.cgroup >= 0;
  const unsigned long flags = PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0);
  const long number =
      syscall(SYS_perf_event_open, words.data(), in_cgroup ? place.cgroup : place.tid, place.cpu,
              group_leader.get(), flags);
  if (number < 0) return {.failure = errno};
  return {Descriptor(static_cast<int>(number))};
}

records::Event dummy_event() {
  records::Event event{.name = "dummy"};
  event.attr.type = PERF_TYPE_SOFTWARE;
  event.attr.config = PERF_COUNT_SW_DUMMY;
  event.attr.disabled = 1;
  event.attr.exclude_kernel = 1;
  event.attr.exclude_hv = 1;
  use_monotonic_clock(event.attr);
  return event;
}

void use_monotonic_clock(perf_event_attr& attr) {
  attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
}

void switch_event(const Descriptor& event, bool on) {
  ioctl(event.get(), on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

u64 id_of(const Descriptor& event) {
  u64 id = 0;
  ioctl(event.get(), PERF_EVENT_IOC_ID, &id);
  return id;
}

u64 unused_event_id() {
  const Opened trial = open_event(dummy_event(), {.tid = Place::self});
  if (!trial.descriptor) throw Error("cannot open one more event: " + errno_text(trial.failure));
  return id_of(trial.descriptor);
}

// Such an event reads as an empty file. Any other refuses a buffer that is too small.
bool has_been_evicted(int event) {
  char byte = 0;
  return read(event, &byte, 1) == 0;
}

records::CounterReading read_counter(const Descriptor& event, u64 read_format) {
  std::array<u8, 16 << 10> bytes;  // The kernel allows no group a longer reading.
  const ssize_t size = read(event.get(), bytes.data(), bytes.size());
  std::vector<records::CounterReading> readings;
  records::counter_readings(read_format, Bytes(bytes).first(std::max<ssize_t>(size, 0)), readings);
  if (readings.size() == 1) return readings.front();
  const auto own = std::ranges::find(readings, id_of(event), &records::CounterReading::id);
  return own == readings.end() ? records::CounterReading() : *own;
}

}  // namespace hotline::capture
