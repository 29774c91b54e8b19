#include "text/waits/locks_text.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "base/string_tools.h"
#include "text/durations.h"
#include "text/folded_name.h"
#include "text/table.h"

namespace hotline::text {
namespace {

using analysis::Lock;
using analysis::LockSite;

constexpr size_t most_lock_sites = 5;
constexpr double least_site_percent = 1;
constexpr size_t widest_site_function = 48;

std::string line_of_site(const analysis::NamedFrame& code) {
  return code.file.empty() ? "" : fmt::format("{}:{}", printable(code.file_name), code.line);
}

std::string function_of_site(const analysis::NamedFrame& code) {
  return folded_name(code.readable_label(), widest_site_function);
}

// "80% in compute, 20% blocked in fsync"
std::string activities_text(const LockSite& site) {
  constexpr std::array verbs{"", "waiting for a CPU ", "blocked "};
  std::vector<std::string> parts;
  for (const analysis::Occupation& activity : site.activities) {
    if (parts.size() == 3 || activity.percent < 10) break;
    const bool is_own_work =
        activity.function == site.code.function && activity.state == records::ThreadState::running;
    parts.push_back(is_own_work
                        ? fmt::format("{:.0f}% in its own code", activity.percent)
                        : fmt::format("{:.0f}% {}in {}", activity.percent,
                                      verbs[static_cast<size_t>(activity.state)],
                                      folded_name(activity.function, widest_site_function)));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

// Empty if the sites say it all.
std::string remark_on_holders(const Lock& lock) {
  constexpr double enough_seen = 50;
  if (lock.reveals_holder) {
    if (lock.seen_percent >= enough_seen) return "";
    return fmt::format(
        "The holder was seen for {:.0f}% of the waiting. For the rest, the lock was changing "
        "hands, "
        "held only briefly, or held in the kernel.",
        lock.seen_percent);
  }
  if (!is_lock(lock.kind)) return "Nobody holds it: threads wait here to be told of something.";
  if (lock.kind == records::WaitKind::lock) return "This kind of lock does not reveal its holder.";
  return lock.kind == records::WaitKind::rwlock
             ? "It did not reveal a holder: only glibc's does, while it is held for writing."
             : "It did not reveal a holder: only glibc's does, if it is held for long enough.";
}

class LockLayout {
 public:
  std::vector<LockLine> take() && { return std::move(lines_); }

  void add(StyledLine text = {}, const analysis::NamedFrame* code = nullptr) {
    trim_end(text);
    lines_.push_back({std::move(text), code});
  }

  void add_summary(const analysis::LockReport& report) {
    const std::string whole =
        fmt::format("{} of threads' time, in {} elapsed", duration_text(report.thread_seconds),
                    duration_text(report.snapshot->elapsed_seconds()));
    if (report.lock_seconds == 0) {
      add({{"No thread was seen to wait for a lock", style::strong}, {": " + whole + "."}});
      add({{"A lock that spins, or that only parks a goroutine or a coroutine, blocks no thread.",
            style::faint}});
    } else {
      add({{fmt::format("Threads waited {} for locks", duration_text(report.lock_seconds)),
            style::strong},
           {fmt::format(": {:.1f}% of {}.", 100 * report.lock_seconds / report.thread_seconds,
                        whole)}});
    }
    if (report.parked_threads == 0) return;
    add({{fmt::format("{} parked threads are left out; --parked takes them in.",
                      report.parked_threads),
          style::faint}});
  }

  void add_deadlock(const analysis::Deadlock& cycle) {
    add();
    add({{cycle.size() == 1 ? "Deadlock of a thread with itself"
                            : fmt::format("Deadlock of {} threads", cycle.size()),
          style::alarm}});
    for (size_t index = 0; index < cycle.size(); ++index) {
      const analysis::DeadlockLink& link = cycle[index];
      const i32 next = cycle[(index + 1) % cycle.size()].tid;
      add({{fmt::format("  {} {}", link.tid, printable(link.thread_name)), style::strong},
           {" in " + function_of_site(link.code) + " "},
           {line_of_site(link.code), style::accent}},
          &link.code);
      add({{link.address == 0 ? fmt::format("      waits for {} to exit", next)
                              : fmt::format("      waits for {} at {:#x}, which {} holds",
                                            printable(link.waits_for), link.address, next)}});
    }
  }

  void add_lock(size_t rank, const Lock& lock) {
    std::string what(lock.address != 0 ? name_of(lock.kind) : "");
    if (lock.instances > 1) {
      what += fmt::format(", {} of them", lock.instances);
    } else if (lock.address != 0 && !lock.name.starts_with("0x")) {
      if (!lock.variable.empty() && lock.variable != lock.name)
        what += " " + printable(lock.variable);
      what += fmt::format(" at {:#x}", lock.address);
    }
    add();
    add({{fmt::format("{}. {}", rank, printable(lock.name)), style::strong},
         {"  " + duration_text(lock.wait_seconds), style::hot},
         {fmt::format(" in {} thread{}  ", lock.waiting_threads,
                      lock.waiting_threads == 1 ? "" : "s")},
         {what, style::faint}});
    add_sites({{"Waiting", &lock.waiters}, {"Holding", &lock.holders}, {"Waking", &lock.wakers}});
    if (const std::string remark = remark_on_holders(lock); !remark.empty()) {
      add({{"   " + remark, style::faint}});
    }
  }

 private:
  void add_sites(const std::vector<std::pair<const char*, const std::vector<LockSite>*>>& lists) {
    Table table({{7, Align::left, 3, 1}, {6, Align::right, 0, 2}, {.after = 2}, {.after = 2}, {}});
    std::vector<std::pair<Table::Row, const analysis::NamedFrame*>> rows;
    for (const auto& [title, sites] : lists) {
      for (size_t index = 0; index < std::min(sites->size(), most_lock_sites); ++index) {
        const LockSite& site = (*sites)[index];
        if (index > 0 && site.percent < least_site_percent) break;
        rows.push_back({{{{index == 0 ? title : ""}},
                         {{fmt::format("{:.1f}%", site.percent)}},
                         {{function_of_site(site.code)}},
                         {{line_of_site(site.code), style::accent}},
                         {{activities_text(site), style::faint}}},
                        &site.code});
        table.widen_for(rows.back().first);
      }
    }
    for (auto& [row, code] : rows) add(table.lay_out(std::move(row)), code);
  }

  std::vector<LockLine> lines_;
};

}  // namespace

std::vector<LockLine> lay_out_locks(const analysis::LockReport& report, size_t most_locks) {
  LockLayout layout;
  layout.add_summary(report);
  for (const analysis::Deadlock& cycle : report.deadlocks) layout.add_deadlock(cycle);
  const size_t shown = std::min(report.locks.size(), most_locks);
  for (size_t index = 0; index < shown; ++index) {
    const Lock& lock = report.locks[index];
    if (!is_lock(lock.kind) && (index == 0 || is_lock(report.locks[index - 1].kind))) {
      layout.add();
      layout.add({{"Waits at conditions and other futexes", style::heading}});
    }
    layout.add_lock(index + 1, lock);
  }
  if (shown < report.locks.size()) {
    layout.add();
    layout.add(
        {{fmt::format("{} more are not shown; -E raises the number.", report.locks.size() - shown),
          style::faint}});
  }
  return std::move(layout).take();
}

}  // namespace hotline::text
