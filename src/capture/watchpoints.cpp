#include "capture/watchpoints.h"

#include <algorithm>
#include <bit>
#include <cerrno>

#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>

#include "base/error.h"
#include "capture/opening/perf_event.h"
#include "capture/system/system_files.h"
#include "records/record.h"

namespace hotline::capture {
namespace {

constexpr u64 watched_line_size = 64;
constexpr u64 watched_word_size = 8;
constexpr u64 words_in_burst = 4;
constexpr size_t threads_in_burst = 8;
constexpr int hits_for_each_word = 8;
constexpr u32 largest_hit_stack = 2048;

size_t hit_ring_size(const perf_event_attr& attr) {
  constexpr size_t rest_of_hit = 512;
  const size_t all = words_in_burst * hits_for_each_word * (attr.sample_stack_user + rest_of_hit);
  return std::max(std::bit_ceil(all), page_size());
}

}  // namespace

Lookup<records::Event> Watchpoints::event(const records::Event& sampled) {
  constexpr u64 shared_fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN |
                                PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  records::Event event = dummy_event();
  event.name = "watchpoint";
  perf_event_attr& attr = event.attr;
  attr.type = PERF_TYPE_BREAKPOINT;
  attr.size = PERF_ATTR_SIZE_VER7;
  attr.config = 0;
  attr.bp_type = HW_BREAKPOINT_W;
  attr.bp_len = watched_word_size;
  attr.sample_period = 1;
  attr.sample_id_all = 1;
  attr.read_format = sampled.attr.read_format;
  attr.sample_type = (sampled.attr.sample_type & shared_fields) | PERF_SAMPLE_ADDR;
  attr.sample_regs_user = sampled.attr.sample_regs_user;
  attr.sample_stack_user = std::min(sampled.attr.sample_stack_user, largest_hit_stack);
  attr.exclude_callchain_kernel = 1;
  attr.exclude_callchain_user = sampled.attr.exclude_callchain_user;

  // A reader gives up on an id that the header does not declare, so all hits borrow this one's.
  const Opened trial = open_event(event, {.tid = Place::self});
  if (!trial.descriptor) return Miss{errno_text(trial.failure)};
  event.ids = {id_of(trial.descriptor)};
  return event;
}

void Watchpoints::watch(const std::vector<WatchedLine>& lines) {
  std::vector<Burst> sweep;
  for (const WatchedLine& line : lines) {
    const std::vector<i32>& threads = line.threads;
    for (auto first = threads.begin(); first != threads.end();) {
      const auto last = first + std::min<ptrdiff_t>(threads_in_burst, threads.end() - first);
      for (u64 offset = 0; offset < watched_line_size;
           offset += words_in_burst * watched_word_size) {
        sweep.push_back({line.start + offset, {first, last}});
      }
      first = last;
    }
  }
  const std::lock_guard lock(mutex_);
  sweep_ = std::move(sweep);
}

Bytes Watchpoints::collect() {
  hits_.clear();
  for (const ArmedThread& thread : armed_) take_hits(thread.ring.ring());
  if (finished_) {
    armed_.clear();
  } else if (const auto now = std::chrono::steady_clock::now(); now >= burst_end_) {
    armed_.clear();
    const Burst burst = next_burst();
    for (const i32 tid : burst.threads) arm(tid, burst.start);
    burst_end_ = now + burst_interval();
  }
  return hits_;
}

// A short run needs its evidence at once, and a long one should hardly slow its target.
std::chrono::milliseconds Watchpoints::burst_interval() const {
  constexpr size_t hurried_bursts = 20;
  return bursts_started_ < hurried_bursts ? shortest_interval : 2 * shortest_interval;
}

Watchpoints::Burst Watchpoints::next_burst() {
  const std::lock_guard lock(mutex_);
  return sweep_.empty() ? Burst{} : sweep_[bursts_started_++ % sweep_.size()];
}

// REFRESH is refused for inherited events, so each thread has its own, and its own ring.
void Watchpoints::arm(i32 tid, ProcessAddress start) {
  const auto give_up = [&](const std::string& reason) {
    notices_.set("watchpoints", Severity::warning,
                 "some watchpoints could not be set (" + reason +
                     "), so writers that never stall may be missed");
  };
  if (status_number(tid, "TracerPid").value_or(0) != 0) {
    return give_up("a debugger is attached, and may need the debug registers");
  }
  records::Event event = event_;
  for (u64 word = 0; word < words_in_burst; ++word) {
    event.attr.bp_addr = start.value + word * watched_word_size;
    Opened opened = open_event(event, {.tid = tid});
    if (opened.failure == ESRCH) return;
    if (opened.failure != 0) {
      return give_up(opened.failure == ENOSPC ? "a debugger holds the debug registers"
                                              : errno_text(opened.failure));
    }
    const int number = opened.descriptor.get();
    if (word == 0) {
      auto ring = MappedRing::map(std::move(opened.descriptor), hit_ring_size(event.attr));
      if (!ring) return give_up("locked memory is short");
      armed_.push_back({std::move(*ring)});
    } else {
      armed_.back().ring.receive_from(opened.descriptor);
      armed_.back().other_words.push_back(std::move(opened.descriptor));
    }
    ioctl(number, PERF_EVENT_IOC_REFRESH, hits_for_each_word);
  }
}

void Watchpoints::take_hits(Ring ring) {
  ByteBuffer bytes(ring.waiting());
  ring.take(bytes);
  for (size_t next = 0; next < bytes.size(); next += records::Record(&bytes[next]).size()) {
    const records::Record record(&bytes[next]);
    if (record.type() != records::RecordType::sample) continue;
    append_bytes(hits_, record.bytes().first(records::Record::header_size));
    append(hits_, event_.ids.front());
    append_bytes(hits_, record.body().subspan(sizeof(u64)));
  }
}

}  // namespace hotline::capture
