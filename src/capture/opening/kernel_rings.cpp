#include "capture/opening/kernel_rings.h"

#include <algorithm>

#include <sys/eventfd.h>

#include "capture/opening/hidden_losses.h"
#include "capture/opening/open_errors.h"

namespace hotline::capture {
namespace {

// Places in `polled_`. The rings follow.
enum PolledSlot { stop_slot, command_slot, target_slot, control_slot };

}  // namespace

KernelRings::KernelRings(const CpuRings& rings, EventSet& events, CpuChanges& cpu_changes,
                         Multiplexing& multiplexing, int command_exit, Watchpoints* watchpoints,
                         WaitWatcher* waits, Gate* gate, Notices& notices)
    : mapped_(rings),
      events_(events),
      cpu_changes_(cpu_changes),
      multiplexing_(multiplexing),
      watchpoints_(watchpoints),
      waits_(waits),
      gate_(gate),
      notices_(notices),
      stop_request_(eventfd(0, EFD_CLOEXEC)) {
  if (!stop_request_) throw too_few_descriptors(events.size() + rings.size());
  for (const int number : {stop_request_.get(), command_exit, events.running_target(), -1}) {
    polled_.push_back({.fd = number, .events = POLLIN});
  }
  for (const auto& [cpu, mapped] : rings) {
    rings_.push_back(mapped.main.ring());
    polled_.push_back({.fd = mapped.main.event().get(), .events = POLLIN});
    if (!mapped.copies) continue;
    copy_rings_.push_back(mapped.copies->ring());
    polled_.push_back({.fd = mapped.copies->event().get(), .events = POLLIN});
  }
}

void KernelRings::stop() { eventfd_write(stop_request_.get(), 1); }

bool KernelRings::wait(std::chrono::milliseconds longest) {
  if (watchpoints_ != nullptr) longest = std::min(longest, watchpoints_->burst_interval());
  if (gate_ != nullptr) {
    longest = std::min(longest, gate_->time_to_next_change());
    polled_[control_slot].fd = gate_->descriptor();
  }
  const bool over = poll(polled_.data(), polled_.size(), static_cast<int>(longest.count())) > 0 &&
                    (polled_[stop_slot].revents != 0 || polled_[command_slot].revents != 0 ||
                     targets_have_exited());
  if (gate_ != nullptr && !over) {
    gate_->update({[this](bool is_open) { events_.set_paused(!is_open); }, [this] { stop(); }});
  }
  if (const auto now = std::chrono::steady_clock::now(); over || now >= next_eviction_check_) {
    events_.report_evicted(notices_);
    next_eviction_check_ = now + std::chrono::seconds(1);
  }
  if (over) events_.disable();
  if (over && watchpoints_ != nullptr) watchpoints_->finish();
  is_over_ = over;
  return !over;
}

Bytes KernelRings::other_records() {
  other_records_.clear();
  cpu_changes_.collect(other_records_);
  multiplexing_.look_if_due(is_over_, other_records_);
  if (watchpoints_ != nullptr) append_bytes(other_records_, watchpoints_->collect());
  if (waits_ != nullptr) waits_->collect(other_records_);
  return other_records_;
}

u64 KernelRings::lost_in_all(u64 told) {
  if (events_.counts_losses()) return events_.lost_records() + cpu_changes_.lost_records();
  for (size_t index = 0; const auto& [cpu, mapped] : mapped_) {
    told += fetch_hidden_losses(cpu, mapped.main, rings_[index], notices_);
    if (mapped.copies && !events_.has_backstop()) {
      told += fetch_hidden_losses(cpu, *mapped.copies, copy_rings_[index], notices_);
    }
    ++index;
  }
  return told;
}

// One target is polled at a time, so that ten thousand threads cost no more than one.
bool KernelRings::targets_have_exited() {
  pollfd& target = polled_[target_slot];
  if ((target.revents & POLLHUP) == 0) return false;
  const bool all = events_.targets_have_exited();
  target.fd = events_.running_target();
  return all;
}

}  // namespace hotline::capture
