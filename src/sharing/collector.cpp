#include "sharing/collector.h"

#include <algorithm>

#include "base/error.h"
#include "records/side_band.h"
#include "sharing/block_edges.h"
#include "sharing/line_identity.h"

namespace hotline::sharing {
namespace {

// Hardware may sample a line for long before its first HITM, and all those samples count. The timer
// follows a line from its second sample in a window.
constexpr TableLimits hardware_limits{.backlog = 1 << 19};
constexpr TableLimits timer_limits{.backlog = 1 << 14, .rows = 1 << 17};
constexpr u64 hot_window = 20'000'000;
constexpr size_t least_worth_compacting = 1 << 12;

bool is_memory_event(const records::Event& event) {
  return event.has(PERF_SAMPLE_DATA_SRC) && event.has(PERF_SAMPLE_ADDR) && !event.is_dummy();
}

bool may_be_contended(const Line& line) {
  return line.sampled_meetings + line.watched_meetings > 0;
}

}  // namespace

bool was_made_for_c2c(const records::RunDescription& run) {
  if (run.purpose != records::Purpose::unstated) return run.purpose == records::Purpose::c2c;
  // A recording with stack copies has the registers that c2c needs too, but was not made for it.
  const std::optional<Source> source = source_of(run);
  if (!source) return false;
  const auto own_words = std::ranges::find(run.command_line, "--");
  const auto is_telling = [&](const records::Event& event) {
    return source == Source::timer ? event.attr.type == PERF_TYPE_BREAKPOINT
                                   : event.has(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT);
  };
  return std::find(run.command_line.begin(), own_words, "c2c") != own_words ||
         std::ranges::any_of(run.events, is_telling);
}

std::optional<Source> source_of(const records::RunDescription& run) {
  if (std::ranges::any_of(run.events, is_timer_event)) return Source::timer;
  if (std::ranges::any_of(run.events, is_memory_event)) return Source::hardware;
  return std::nullopt;
}

Collector::Collector(std::shared_ptr<const records::RunDescription> run,
                     std::shared_ptr<const binary::ModuleTable> modules, Source source,
                     u32 line_size)
    : current_{std::move(run), std::move(modules), source, line_size},
      finder_(*current_.modules),
      table_(source == Source::hardware ? hardware_limits : timer_limits),
      compact_at_(least_worth_compacting) {
  for (const records::Event& event : current_.run->events) {
    Role& role = roles_.emplace_back(Role::ignored);
    if (source == Source::hardware) {
      if (is_memory_event(event)) role = Role::memory;
    } else if (is_timer_event(event)) {
      role = Role::tick;
    } else if (event.attr.type == PERF_TYPE_BREAKPOINT && has_general_registers(event)) {
      role = Role::hit;
    }
  }
}

void Collector::on_sample(const profile::Sample& sample) {
  now_ = sample.fields.time;
  switch (roles_[sample.fields.event]) {
    case Role::memory:
      return take_memory_sample(sample);
    case Role::tick:
      return take_tick(sample);
    case Role::hit:
      return take_hit(sample);
    case Role::ignored:
      return;
  }
}

void Collector::take_memory_sample(const profile::Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  const ProcessAddress address = fields.data_address;
  Traits traits = traits_of(fields.data_source, address.value != 0);
  const bool usable = address.value != 0 && !traits.has(Trait::unparsed);
  if (usable) {
    const auto& memory = is_kernel_address(address) ? sample.kernel : sample.thread.process->memory;
    traits.add(Trait::unmapped, sample.leaf().module == binary::ModuleTable::unknown ||
                                    memory.find(address) == nullptr);
  }
  current_.totals.samples += 1;
  samples_by_traits_[traits] += 1;
  if (!usable) return;

  Access access = begin_access(sample, activity_.note_memory_sample(sample));
  access.weight = static_cast<u32>(fields.weight(current_.run->events[fields.event]));
  access.touch.traits = traits;
  access.touch.physical_address = fields.physical_address;
  access.touch.reads = traits.has(Trait::load);
  // A locked load is the first half of an atomic update.
  access.touch.writes = traits.has_any({Trait::store, Trait::locked});
  place(access, sample, address, finder_.size_at(sample.leaf()));
  if (traits.has_any(any_snoop) && !table_.follows(access.line)) {
    follow(access.line, sample, address);
  }
  table_.add(access);
}

void Collector::take_tick(const profile::Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  const bool idle = fields.tid == 0;
  if (idle) return;
  const Activity::Runner& runner = activity_.note_tick(sample);
  count_tick(fields, runner);
  if (fields.mode != records::CpuMode::user) return;

  const Finding finding = finder_.after_tick(sample);
  if (finding.kind == Finding::Kind::unresolved && !finding.reads_constants) {
    current_.totals.unresolved_time += fields.period;
    if (activity_.in_parallel()) current_.totals.unresolved_parallel_time += fields.period;
  }
  if (finding.kind != Finding::Kind::found) return;
  Access access = begin_access(sample, runner);
  access.weight = access.tick = static_cast<u32>(fields.period);
  add_finding(sample, finding, access);
}

void Collector::count_tick(const records::SampleRecord& tick, const Activity::Runner& runner) {
  Totals& totals = current_.totals;
  totals.samples += 1;
  totals.time += tick.period;
  totals.lifetimes += runner.last_gap;
  totals.elapsed += last_tick_ ? tick.time - std::min(last_tick_->time, tick.time) : tick.period;
  if (last_tick_ && last_tick_->cpu != tick.cpu) totals.cpu_changes += 1;
  if (activity_.in_parallel()) totals.parallel_time += tick.period;
  last_tick_ = tick;
  if (watch_) suspects_.note_running(runner);
}

void Collector::take_hit(const profile::Sample& sample) {
  current_.totals.hits += 1;
  const Finding finding = finder_.after_hit(sample);
  if (finding.kind != Finding::Kind::found) return;
  Access access = begin_access(sample, activity_.note_hit(sample));
  access.touch.watched = true;
  add_finding(sample, finding, access);
}

void Collector::add_finding(const profile::Sample& sample, const Finding& finding, Access access) {
  access.code_address = access.code_address + (*finding.instruction - access.touch.code.offset);
  access.touch.code.offset = *finding.instruction;
  access.witness = std::make_shared<Witness>(witness_of(sample, finding));
  access.touch.reads = finding.reads;
  access.touch.writes = finding.writes;
  // An access that straddles two lines is evidence on both, and its time is shared between them.
  const u32 size = std::max<u32>(finding.size, 1);
  const u32 weight = access.weight;
  for (u32 done = 0; done < size; done += access.touch.bytes.size) {
    const ProcessAddress address = finding.address + done;
    place(access, sample, address, size - done);
    access.weight = u64{weight} * access.touch.bytes.size / size;
    if (!table_.follows(access.line) && is_hot(access.line)) follow(access.line, sample, address);
    if (weight != 0 && activity_.in_parallel()) {
      const bool in_own_frame = is_near_stack_pointer(sample, address);
      if (watch_) suspects_.note(access.line, in_own_frame);
      if (done == 0 && !in_own_frame) add_visit(sample, finding, access);
    }
    table_.add(access);
  }
}

void Collector::add_visit(const profile::Sample& sample, const Finding& finding,
                          const Access& access) {
  const ByteRange bytes = access.touch.bytes;
  const ByteMask line = ByteRange{0, static_cast<u8>(current_.line_size)}.mask();
  const ProcessAddress start = finding.address - u64{bytes.offset};
  spreads_.add({.access = access,
                .line_address = start,
                .anchor = anchor_in(sample.thread.process->memory, start),
                .used = (finding.vicinity.used(bytes.offset) & line) | bytes.mask(),
                .written = (finding.vicinity.written(bytes.offset) & line) |
                           (finding.writes ? bytes.mask() : 0),
                .weight = static_cast<double>(access.tick)});
}

Access Collector::begin_access(const profile::Sample& sample, const Activity::Runner& runner) {
  Access access{.code_address = sample.stack.front().address,
                .time = sample.fields.time,
                .run_time = static_cast<u32>(runner.run_time),
                .running_since = runner.running_since};
  access.touch.code = sample.leaf();
  if (sample.stack.size() > 1) access.touch.callers = stacks_.intern(sample.stack.subspan(1));
  access.touch.thread = runner.label.serial;
  access.touch.cpu = sample.fields.cpu;
  return access;
}

void Collector::place(Access& access, const profile::Sample& sample, ProcessAddress address,
                      u32 size) const {
  const process::Process& process = *sample.thread.process;
  const ProcessAddress start(align_down(address.value, current_.line_size));
  const auto offset = static_cast<u32>(address - start);
  access.line = line_at(process, process.memory.find(address), start);
  access.touch.bytes = {static_cast<u8>(offset),
                        static_cast<u8>(std::min(size, current_.line_size - offset))};
}

void Collector::follow(const LineId& line, const profile::Sample& sample, ProcessAddress address) {
  const ProcessAddress start(align_down(address.value, current_.line_size));
  const auto& memory = is_kernel_address(start) ? sample.kernel : sample.thread.process->memory;
  table_.follow({.id = line, .address = start, .anchor = anchor_in(memory, start)});
}

bool Collector::is_hot(const LineId& line) {
  if (now_ - window_start_ > hot_window) {
    window_start_ = now_;
    lines_in_window_.clear();
  }
  return !lines_in_window_.insert(line).second;
}

void Collector::on_batch_end() {
  if (stacks_.nodes().size() + activity_.size() > compact_at_) compact_stacks_and_threads();
  if (!watch_) return;
  const std::optional<std::vector<Suspect>> picked = suspects_.pick(now_, activity_);
  if (!picked) return;
  std::vector<Suspect> lines;
  for (const auto& [start, threads] : *picked) {
    for (u32 half = 0; half < current_.line_size; half += line_bytes) {
      lines.push_back({start + half, threads});
    }
  }
  watch_(lines);
}

void Collector::compact_stacks_and_threads() {
  std::vector<bool> used(stacks_.nodes().size());
  FlatSet<u32> threads;
  const auto for_each_touch = [this](const std::function<void(Touch&)>& visit) {
    table_.for_each_touch(visit);
    spreads_.for_each_touch(visit);
  };
  for_each_touch([&](const Touch& touch) {
    used[touch.callers] = true;
    threads.insert(touch.thread);
  });
  const std::vector<profile::StackId> new_ids = stacks_.keep_only(std::move(used));
  for_each_touch([&](Touch& touch) { touch.callers = new_ids[touch.callers]; });
  activity_.keep_only(threads);
  compact_at_ = 2 * (stacks_.nodes().size() + activity_.size()) + least_worth_compacting;
}

void Collector::decay(double factor) {
  table_.decay(factor);
  spreads_.decay(factor);
  Totals& totals = current_.totals;
  for (double* figure : {&totals.samples, &totals.time, &totals.unresolved_time,
                         &totals.parallel_time, &totals.unresolved_parallel_time, &totals.hits,
                         &totals.elapsed, &totals.lifetimes, &totals.cpu_changes}) {
    *figure *= factor;
  }
  for (auto& [traits, samples] : samples_by_traits_) samples *= factor;
}

Snapshot Collector::snapshot() {
  table_.flush();
  Snapshot snapshot = current_;
  snapshot.lines = table_.lines([&](const Line& line) {
    return current_.source == Source::hardware || may_be_contended(line);
  });
  mark_block_edges(snapshot.lines, spreads_.recent_visits());
  snapshot.spreads = spreads_.spreads();
  snapshot.stacks = stacks_.nodes();
  snapshot.threads = activity_.labels();
  for (const auto& [traits, samples] : samples_by_traits_) {
    snapshot.totals.counters.add(traits, samples);
  }
  snapshot.totals.forgotten = table_.forgotten();
  return snapshot;
}

}  // namespace hotline::sharing
