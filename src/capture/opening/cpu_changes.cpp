#include "capture/opening/cpu_changes.h"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "capture/opening/perf_event.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

std::string cpu_file(std::string_view name) {
  return fmt::format("/sys/devices/system/cpu/{}", name);
}

std::vector<u32> cpus_that_are(std::string_view state) {
  return parse_cpu_list(read_value(cpu_file(state))).value_or(std::vector<u32>());
}

bool opens_while_offline(const std::vector<EventSpec>& specs, u32 cpu) {
  const auto counts = [&](const EventSpec& spec) { return spec.counts_on(cpu); };
  const auto is_refused = [&](const EventSpec& spec) {
    const Place place{.tid = Place::self, .cpu = static_cast<i32>(cpu)};
    return counts(spec) && open_event(spec.event, place).failure != 0;
  };
  return std::ranges::any_of(specs, counts) && std::ranges::none_of(specs, is_refused);
}

}  // namespace

std::vector<u32> standby_cpus(const std::vector<EventSpec>& specs) {
  // Without SMT half the CPUs stay offline, and would double the rings and descriptors for nothing.
  if (read_value(cpu_file("smt/control")).ends_with("off")) return {};
  std::vector<u32> cpus;
  std::ranges::set_difference(cpus_that_are("present"), online_cpus(), std::back_inserter(cpus));
  std::erase_if(cpus, [&](u32 cpu) { return !opens_while_offline(specs, cpu); });
  return cpus;
}

CpuChanges::CpuChanges(const Opening& opening, std::function<void()> on_gap, Notices& notices)
    : opening_(opening),
      on_gap_(std::move(on_gap)),
      notices_(notices),
      lives_(current_lives()),
      next_look_(std::chrono::steady_clock::now() + interval) {
  // One that has come since the events were opened is then found by the first look.
  std::erase_if(lives_, [&](const auto& life) { return !opening_.rings.contains(life.first); });
}

// The kernel makes a CPU's topology folder anew, so its inode gives away even a brief absence.
CpuChanges::Lives CpuChanges::current_lives() {
  Lives lives;
  for (const u32 cpu : cpus_that_are("online")) {
    struct stat status{};
    stat(cpu_file(fmt::format("cpu{}/topology", cpu)).c_str(), &status);
    lives[cpu] = status.st_ino;
  }
  return lives;
}

void CpuChanges::collect(ByteBuffer& output) {
  for (const auto& [cpu, late] : late_) take_records(late, output);
  if (std::chrono::steady_clock::now() < next_look_) return;
  look();
  // Events that follow threads miss nothing meanwhile, and looks would be 5% of top's work.
  const bool only_tells = opening_.scope.kind != Scope::Kind::cpus;
  next_look_ = std::chrono::steady_clock::now() + (only_tells ? 4 : 1) * interval;
}

void CpuChanges::look() {
  Lives now = current_lives();
  // The list could not be read, for want of a descriptor perhaps.
  if (now.empty()) return;
  for (const auto& [cpu, life] : lives_) {
    const auto same = now.find(cpu);
    if (same == now.end() || same->second != life) report(cpu, Severity::note, "went offline");
  }
  std::erase_if(now, [&](const auto& life) {
    const auto same = lives_.find(life.first);
    return (same == lives_.end() || same->second != life.second) && !welcome(life.first);
  });
  lives_ = std::move(now);
}

bool CpuChanges::welcome(u32 cpu) {
  const auto give_up = [&](const std::string& why) {
    report(cpu, Severity::warning,
           fmt::format("came online, and cannot be sampled ({}); start hotline again", why));
  };
  if (opening_.scope.kind != Scope::Kind::cpus) {
    if (!opening_.rings.contains(cpu)) give_up("it was not there at the start");
    return true;
  }
  // A CPU is listed as online a moment before it takes events.
  if (open_event(dummy_event(), {.cpu = static_cast<i32>(cpu)}).failure == ENODEV) return false;
  opening_.events.disable_on(cpu);
  if (const auto earlier = late_.extract(cpu)) {
    lost_in_earlier_lives_ += earlier.mapped().events.lost_records();
  }
  try {
    late_.emplace(cpu, open_on(cpu)).first->second.events.enable();
    report(cpu, Severity::note,
           fmt::format("came online; up to {} ms passed unsampled", interval.count()));
    on_gap_();
  } catch (const Error& error) {
    give_up(error.what());
  }
  return true;
}

CpuChanges::LateCpu CpuChanges::open_on(u32 cpu) const {
  const Scope& whole = opening_.scope;
  Scope scope{.kind = Scope::Kind::cpus, .name = "that CPU"};
  if (whole.cgroup) scope.cgroup = Descriptor(fcntl(whole.cgroup.get(), F_DUPFD_CLOEXEC, 0));
  if (whole.cgroup && !scope.cgroup) throw Error(errno_text(errno));
  // On one that was not chosen, mappings are still made.
  if (!whole.chose_cpus || std::ranges::binary_search(whole.cpus, cpu)) scope.cpus = {cpu};

  std::vector<EventSpec> specs = opening_.specs;
  for (EventSpec& spec : specs) {
    if (spec.reads_counters) throw Error("the readings of :S cannot start afresh");
    spec.event.ids.clear();
  }
  CpuRings ring = map_cpu_rings({cpu}, opening_.ring_size, Severity::note, notices_);
  EventSet events(specs, scope, ring, notices_);
  DeclaredIds declared_ids;
  for (size_t index = 0; index < specs.size(); ++index) {
    declared_ids.add(specs[index].event, opening_.specs[index].event);
  }
  return {std::move(ring), std::move(events), std::move(declared_ids)};
}

void CpuChanges::take_records(const LateCpu& late, ByteBuffer& output) {
  Ring ring = late.ring.begin()->second.main.ring();
  const size_t start = output.size();
  output.resize(start + ring.waiting());
  ring.take(std::span(output).subspan(start));
  late.declared_ids.exchange_in(std::span(output).subspan(start));
}

u64 CpuChanges::lost_records() const {
  u64 lost = lost_in_earlier_lives_;
  for (const auto& [cpu, late] : late_) lost += late.events.lost_records();
  return lost;
}

void CpuChanges::report(u32 cpu, Severity severity, const std::string& what) {
  std::set<u32>& cpus = reported_[what];
  cpus.insert(cpu);
  notices_.set(what, severity,
               fmt::format("CPU{} {} {}", cpus.size() > 1 ? "s" : "", fmt::join(cpus, ","), what));
}

}  // namespace hotline::capture
