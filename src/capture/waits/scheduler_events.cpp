#include "capture/waits/scheduler_events.h"

#include <algorithm>

#include "capture/opening/attributes.h"
#include "capture/opening/perf_event.h"
#include "records/wall_events.h"

namespace hotline::capture {
namespace {

constexpr u64 scheduler_frequency = 400;
constexpr u32 scheduler_stack_size = 16 << 10;
// Each takes a descriptor on each CPU.
constexpr size_t most_attached_threads = 256;
constexpr u64 budget_window = 250'000'000;
constexpr u64 most_samples_in_window = 2000;

bool is_scheduler_event(const records::Event& event) {
  return event.is_evidence && !event.is_dummy();
}

}  // namespace

void add_scheduler_events(std::vector<EventSpec>& specs, const Scope& scope,
                          const Tracepoints& tracepoints) {
  const bool is_program =
      scope.kind == Scope::Kind::command || scope.kind == Scope::Kind::processes;
  if (!is_program || scope.threads().size() > most_attached_threads) return;
  std::vector<EventSpec> wanted{
      event_spec("context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES)};
  if (!tracepoints.why_unreadable()) {
    wanted.push_back(tracepoints.spec_of(std::string(records::WallEvents::waking_name)));
  }
  for (EventSpec& spec : wanted) {
    perf_event_attr attr = specs.front().event.attr;
    copy_tracking({}, attr);
    attr.type = spec.event.attr.type;
    attr.config = spec.event.attr.config;
    attr.sample_freq = scheduler_frequency;
    attr.sample_stack_user = scheduler_stack_size;
    attr.exclude_kernel = 0;
    attr.exclude_callchain_kernel = 1;
    if (!spec.tracepoint.empty()) attr.sample_type |= PERF_SAMPLE_RAW;
    spec.event.attr = attr;
    spec.event.is_evidence = true;
    if (open_event(spec.event, {.tid = Place::self}).descriptor) specs.push_back(spec);
  }
}

SchedulerBudget::SchedulerBudget(std::span<const records::Event> events, Notices& notices)
    : events_(events),
      decoder_(events),
      notices_(notices),
      is_counting_(std::ranges::any_of(events, is_scheduler_event)) {}

bool SchedulerBudget::is_spent_by(records::Batch batch) {
  if (!is_counting_) return false;
  for (const records::Record record : batch) {
    if (record.type() != records::RecordType::sample) continue;
    const auto event = decoder_.event_with_id(load<u64>(record.body().data()));
    if (!event || !is_scheduler_event(events_[*event])) continue;
    if (const u64 time = decoder_.time_of(record); time > window_start_ + budget_window) {
      window_start_ = time;
      samples_in_window_ = 0;
    }
    if (++samples_in_window_ <= most_samples_in_window) continue;
    notices_.add(Severity::detail,
                 "so many threads switch so often that stacks are no longer taken at switches");
    is_counting_ = false;
    return true;
  }
  return false;
}

}  // namespace hotline::capture
