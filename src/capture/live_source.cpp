#include "capture/live_source.h"

#include <algorithm>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/monotonic_time.h"
#include "base/parallel.h"
#include "capture/gate.h"
#include "capture/opening/attributes.h"
#include "capture/opening/double_count_filter.h"
#include "capture/opening/event_choice.h"
#include "capture/opening/kernel_rings.h"
#include "capture/opening/newcomers.h"
#include "capture/opening/open_errors.h"
#include "capture/opening/perf_event.h"
#include "capture/opening/stack_streams.h"
#include "capture/opening/sustainable_rate.h"
#include "capture/opening/unsampled_children.h"
#include "capture/rings/ring_source.h"
#include "capture/system/bpf_snapshot.h"
#include "capture/system/gap_repair.h"
#include "capture/system/kernel_snapshot.h"
#include "capture/system/launched_command.h"
#include "capture/system/module_watch.h"
#include "capture/system/process_snapshot.h"
#include "capture/system/program_arguments.h"
#include "capture/system/system_files.h"
#include "capture/system/this_machine.h"
#include "capture/waits/scheduler_events.h"
#include "capture/waits/wall_events.h"

namespace hotline::capture {
namespace {

// A thread that ran elsewhere would seem to be blocked.
void check_wall_scope(const Scope& scope) {
  if (!scope.chose_cpus && !scope.cgroup) return;
  throw UsageError("--wall follows threads wherever they run, so it cannot keep to -C or -G",
                   "give it `-- COMMAND`, -p, -u or -a");
}

}  // namespace

// The members are in the order in which they come to be, and each may refer to those above it.
struct LiveSource::State {
  Notices& notices;
  Scope scope;
  size_t cpu_count = 0;
  std::vector<EventSpec> specs;
  std::optional<Gate> gate;
  std::optional<ModuleWatch> module_watch;
  std::optional<LaunchedCommand> command;
  RingSize ring_size;
  CpuRings cpu_rings;
  std::optional<EventSet> events;
  std::optional<Watchpoints> watchpoints;
  records::RunDescription run;
  std::optional<WaitWatcher> waits;
  std::optional<SchedulerBudget> scheduler_budget;
  std::optional<DoubleCountFilter> filter;
  std::optional<GapRepair> gap_repair;
  std::optional<ProgramArguments> arguments;
  std::optional<CpuChanges> cpu_changes;
  std::optional<Multiplexing> multiplexing;
  std::optional<KernelRings> rings;
  DeclaredIds declared_ids;
  std::optional<RingSource> source;
  std::optional<Newcomers> newcomers;
  std::optional<UnsampledChildren> unsampled_children;
  bool finished = false;
  ByteBuffer last_bytes;
  std::optional<records::Record> last_record;

  void launch(const Request& request, const rlimit& descriptor_limit);
  // With `for_waits`, the scheduler's events are opened too.
  void open(const Request& request, const Tracepoints* for_waits);
  void add_watchpoints();
  void add_waits();
  void watch_first_threads();
  void start_reading(const Request& request);
  void describe_what_runs(const std::vector<KernelPart>& kernel, const Request& request);
  void describe_new_modules();
  void describe_newcomers();
  void watch_for_missed_processes(const Request& request);
  std::optional<records::Batch> finish();
};

LiveSource::LiveSource(const Request& asked, Notices& notices)
    : state_(new State{.notices = notices}) {
  State& state = *state_;
  // This is first, so that no descriptor of hotline's own can pass for the one that was named.
  if (asked.gating.is_used()) state.gate.emplace(asked.gating, notices);
  // Attaching takes a descriptor for each thread on each CPU.
  const rlimit inherited_limit = raise_descriptor_limit();
  require_spare_descriptors(2 * std::thread::hardware_concurrency());
  const EventNames names;
  const Permissions permissions = Permissions::probe();
  state.scope = resolve_target(asked.target, permissions, notices);
  if (asked.wall) check_wall_scope(state.scope);
  state.cpu_count = state.scope.cpus.size();
  // Chosen processes may use few of the CPUs. If they use many, their stacks are thinned.
  const bool is_wide =
      state.scope.kind == Scope::Kind::cpus || state.scope.kind == Scope::Kind::user;
  const Request request =
      is_wide ? with_sustainable_rate(asked, state.cpu_count, usable_cpus(), notices) : asked;
  state.specs = choose_events(request, names, state.scope, permissions, notices);

  state.run = describe_this_machine();
  state.run.purpose = request.purpose;
  state.run.look_pause = request.look_pause;
  state.run.is_gated = request.gating.is_used();
  if (permissions.kernel) state.module_watch.emplace();
  const std::vector<KernelPart> kernel =
      permissions.kernel ? find_kernel_parts() : std::vector<KernelPart>();
  for (const KernelPart& part : kernel) {
    if (!part.file.id.empty()) state.run.build_ids.push_back(part.file);
  }

  state.launch(request, inherited_limit);
  state.open(request, request.wall && permissions.kernel ? &names.tracepoints : nullptr);
  state.run.tracing_data = names.tracepoints.tracing_data(state.specs);
  if (request.watchpoints) state.add_watchpoints();
  if (request.wall) state.add_waits();
  state.start_reading(request);
  // In this order, a mapping that is made meanwhile is heard of twice rather than never.
  state.events->enable();
  if (request.wall) state.watch_first_threads();
  state.watch_for_missed_processes(request);
  state.describe_what_runs(kernel, request);
}

LiveSource::~LiveSource() = default;

void LiveSource::State::launch(const Request& request, const rlimit& descriptor_limit) {
  if (request.target.command.empty()) return;
  command.emplace(request.target.command, request.environment, request.streams, descriptor_limit);
  if (scope.kind == Scope::Kind::command) scope.pids = {command->pid()};
}

void LiveSource::State::open(const Request& request, const Tracepoints* for_waits) {
  std::vector<u32> cpus = online_cpus();
  if (scope.kind != Scope::Kind::cpus) {
    std::ranges::copy(standby_cpus(specs), std::back_inserter(cpus));
    std::ranges::sort(cpus);
    scope.cpus = cpus;
  }
  std::optional<CpuRings> with_copies;
  if (suits_stack_streams(specs, request, scope)) {
    with_copies = map_rings_with_copies(cpus, request.ring_bytes);
  }
  if (with_copies) {
    const CpuRing& first = with_copies->begin()->second;
    add_stack_streams(specs, request, {first.main.ring().size(), first.copies->ring().size()},
                      notices);
  }
  if (with_copies && for_waits != nullptr) add_scheduler_events(specs, scope, *for_waits);
  ring_size = {
      request.ring_bytes.value_or(suitable_ring_size(bytes_per_second(specs), cpus.size())),
      2 * largest_sample_bytes(specs)};
  cpu_rings = with_copies
                  ? *std::move(with_copies)
                  : map_cpu_rings(cpus, ring_size,
                                  request.ring_bytes ? Severity::warning : Severity::note, notices);
  if (const CpuRing& rings = cpu_rings.begin()->second; !rings.copies) {
    fit_rate_to_ring(specs, request, rings.main.ring().size(), notices);
  }
  // A wall-clock run must know what each thread was doing when the gate opened.
  const bool pauses = gate && !request.wall;
  events.emplace(specs, scope, cpu_rings, notices,
                 EventSet::Pausing{pauses, pauses && request.gating.starts_closed});
  require_spare_descriptors(events->size() + cpu_rings.size());
  for (records::EventIndex index = 0; index < specs.size(); ++index) {
    run.events.push_back(described_event(specs, index));
  }
  run.completes_stacks = request.call_graph.reaches_deeper;
}

void LiveSource::State::add_watchpoints() {
  const Lookup<records::Event> event = Watchpoints::event(run.events.front());
  if (event) {
    run.events.push_back(*event);
    watchpoints.emplace(*event, notices);
  } else {
    notices.add(Severity::warning,
                fmt::format("there are no watchpoints here ({}), so writers that never stall may "
                            "be missed",
                            event.miss().reason));
  }
}

void LiveSource::State::add_waits() {
  add_wall_events(run.events);
  waits.emplace(run, notices);
  scheduler_budget.emplace(run.events, notices);
}

void LiveSource::State::watch_first_threads() {
  run.attached_time = monotonic_time();
  run.has_bystanders = !scope.tids.empty() ||
                       (scope.kind != Scope::Kind::cpus && specs.front().event.attr.inherit == 0);
  for (const i32 pid : scope.processes()) {
    const bool is_whole = scope.tids.empty() || std::ranges::count(scope.pids, pid) > 0;
    for (const i32 tid : threads_of(pid)) {
      if (!is_whole && std::ranges::count(scope.tids, tid) == 0) continue;
      waits->watch({pid, tid});
      // A user's protected processes have no events, and would seem never to run.
      const bool is_followed = scope.kind == Scope::Kind::cpus || events->samples(tid);
      if (scope.kind != Scope::Kind::command && is_followed && status_letter(tid) != 'Z') {
        run.attached_threads.push_back({pid, tid});
      }
    }
  }
}

void LiveSource::State::start_reading(const Request& request) {
  std::optional<records::EventIndex> own_event;
  if (watchpoints || waits) own_event = run.events.size() - 1;
  filter.emplace(run.events, events->late_threads(), own_event);
  gap_repair.emplace(run.events);
  arguments.emplace(run.events);
  cpu_changes.emplace(
      CpuChanges::Opening{scope, specs, cpu_rings, *events, ring_size},
      [this] { gap_repair->note_gap(); }, notices);
  multiplexing.emplace(run.events, *events);
  rings.emplace(cpu_rings, *events, *cpu_changes, *multiplexing,
                command ? command->exit_notifier().get() : -1,
                watchpoints ? &*watchpoints : nullptr, waits ? &*waits : nullptr,
                gate ? &*gate : nullptr, notices);
  ReaderOptions reading{.realtime_priority = request.realtime_priority};
  // A new thread's waits go unseen until its records have been read.
  if (waits) reading.pause = std::min(reading.pause, 10 * request.look_pause);
  source.emplace(run, *rings, reading);
}

void LiveSource::State::describe_what_runs(const std::vector<KernelPart>& kernel,
                                           const Request& request) {
  const records::Event& tracking = run.events.front();
  const records::SampleId id{.id = tracking.ids.empty() ? 0 : tracking.ids.front()};
  ByteBuffer bytes;
  records::Encoder output(tracking, bytes);
  for (const KernelPart& part : kernel) describe_kernel_part(part, output, id);
  // Were its unloading not reported, a program would lend its name to the next in its place.
  if (!kernel.empty() && tracking.attr.ksymbol) describe_bpf_programs(output, id);

  if (scope.kind == Scope::Kind::command) {
    const std::string_view name = base_name(request.target.command.front()).substr(0, 15);
    output.comm({.pid = command->pid(), .tid = command->pid(), .name = name}, id);
  } else {
    ProcessSnapshot snapshot(output, id, tracking.attr.mmap_data);
    const auto hidden =
        std::ranges::count_if(scope.processes(), [&](i32 pid) { return !snapshot.describe(pid); });
    if (hidden != 0 && scope.kind != Scope::Kind::user) {
      notices.add(Severity::note, fmt::format("the mappings of {} processes are hidden, so their "
                                              "code has no names; run as root to see them",
                                              hidden));
    }
  }
  source->add_own_records(std::move(bytes));
}

void LiveSource::State::describe_new_modules() {
  ByteBuffer bytes = module_watch ? module_watch->new_mappings(run.events.front()) : ByteBuffer();
  if (!bytes.empty()) source->add_own_records(std::move(bytes));
}

void LiveSource::State::watch_for_missed_processes(const Request& request) {
  if (scope.kind == Scope::Kind::user && specs.front().event.attr.inherit) {
    newcomers.emplace(scope, specs, cpu_rings, run, declared_ids, notices);
    source->exchange_ids_by(declared_ids);
  } else if (!request.target.pids.empty() && !scope.tree) {
    unsampled_children.emplace(scope, notices);
  }
}

void LiveSource::State::describe_newcomers() {
  const records::Event& tracking = run.events.front();
  ByteBuffer bytes;
  records::Encoder output(tracking, bytes);
  ProcessSnapshot snapshot(output, {.id = tracking.ids.front()}, tracking.attr.mmap_data);
  for (const i32 pid : newcomers->attach_if_due()) snapshot.describe(pid);
  if (!bytes.empty()) source->add_own_records(std::move(bytes));
}

// A recording has no field for when it ended, and an idle target leaves no record that would show
// it. So the name of a target that lives on is repeated, with the time.
std::optional<records::Batch> LiveSource::State::finish() {
  if (std::exchange(finished, true)) return std::nullopt;
  if (unsampled_children) unsampled_children->check();
  newcomers.reset();
  const std::vector<i32>& targets = scope.pids.empty() ? scope.tids : scope.pids;
  // A thread's events hang up while it is exiting, a moment before it shows as a zombie.
  if (targets.empty() || (scope.attaches() && events->targets_have_exited()) ||
      status_letter(targets.front()) == 'Z') {
    return std::nullopt;
  }
  const i32 tid = targets.front();
  const auto pid = static_cast<i32>(status_number(tid, "Tgid").value_or(0));
  const std::string name = thread_name(pid, tid);
  if (name.empty()) return std::nullopt;
  const records::Event& tracking = run.events.front();
  records::Encoder(tracking, last_bytes)
      .comm({.pid = pid, .tid = tid, .name = name},
            {.pid = pid, .tid = tid, .time = monotonic_time(), .id = tracking.ids.front()});
  return records::Batch(&last_record.emplace(last_bytes.data()), 1);
}

void LiveSource::start() {
  if (state_->command) state_->command->release();
  if (state_->gate) state_->gate->start();
}

const records::RunDescription& LiveSource::description() const { return state_->run; }

std::optional<records::Batch> LiveSource::next_batch() {
  start();
  State& state = *state_;
  state.describe_new_modules();
  if (state.newcomers) state.describe_newcomers();
  if (state.unsampled_children) state.unsampled_children->check_if_due();
  const std::optional<records::Batch> batch = state.source->next_batch();
  if (!batch) return state.finish();
  if (state.newcomers) state.newcomers->follow(*batch);
  if (state.waits) {
    state.waits->follow(*batch);
    if (state.scheduler_budget->is_spent_by(*batch)) state.events->disable_evidence();
  }
  const records::Batch described = state.arguments->add_to(state.filter->filter(*batch));
  if (state.arguments->has_met_exec()) state.source->hurry();
  return state.gap_repair->repair(described);
}

void LiveSource::adapt_to(records::StackDepth depth) { state_->source->adapt_to(depth); }

void LiveSource::stop() { state_->rings->stop(); }

const std::string& LiveSource::target_name() const { return state_->scope.name; }

size_t LiveSource::cpu_count() const { return state_->cpu_count; }

std::optional<int> LiveSource::command_status() {
  return state_->command ? state_->command->status() : std::nullopt;
}

std::optional<std::string> LiveSource::why_command_failed_to_start() {
  const std::optional<int> status = command_status();
  return status ? state_->command->program().why_start_failed(*status) : std::nullopt;
}

void LiveSource::end_command(const ShutdownWait& wait) {
  if (state_->command) state_->command->end(wait);
}

Gate* LiveSource::gate() { return state_->gate ? &*state_->gate : nullptr; }

Watchpoints* LiveSource::watchpoints() {
  return state_->watchpoints ? &*state_->watchpoints : nullptr;
}

}  // namespace hotline::capture
