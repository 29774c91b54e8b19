#include "ingest/stages.h"

#include <fmt/format.h>

#include "records/event_stacks.h"
#include "records/running_time.h"

namespace hotline::ingest {

using profile::SampleSink;
using records::RecordType;

TrackStage::TrackStage(const records::RunDescription& run, const records::Decoder& decoder,
                       process::Machine& machine, const binary::ModuleTable& modules,
                       runtime::Runtimes* runtimes, Notices& notices, const OutputStage& output)
    : run_(run),
      decoder_(decoder),
      machine_(machine),
      runtimes_(runtimes),
      notices_(notices),
      output_(output) {
  if (run.live) live_mappings_.emplace(run, decoder, machine, modules);
}

void TrackStage::take(const records::SideBand& record) {
  if (live_mappings_ && record.as<records::MmapRecord>() != nullptr) {
    for (const records::SideBand& mapping : live_mappings_->apply(record))
      output_.tell(&SampleSink::on_record, mapping);
    if (const auto& mapped = *record.as<records::MmapRecord>();
        runtimes_ != nullptr && mapped.mode == records::CpuMode::user) {
      runtimes_->note_mapping(machine_.thread(mapped.pid, mapped.tid), mapped.start);
    }
    return;
  }
  apply(record);
  count_losses(record);
  if (record.type() == RecordType::read) report_multiplexing(record.record);
  output_.tell(&SampleSink::on_record, record);
}

void TrackStage::apply(const records::SideBand& record) {
  if (const auto* mapping = record.as<records::MmapRecord>()) machine_.apply(*mapping, record.time);
  if (const auto* comm = record.as<records::CommRecord>()) machine_.apply(*comm, record.time);
  if (const auto* symbol = record.as<records::KsymbolRecord>()) machine_.apply(*symbol);
  if (const auto* task = record.as<records::TaskRecord>()) {
    record.type() == RecordType::fork ? machine_.apply_fork(*task) : machine_.apply_exit(*task);
    if (runtimes_ != nullptr && record.type() == RecordType::fork && task->pid == task->tid &&
        !task->already_running) {
      runtimes_->note_fork(machine_.thread(task->pid, task->tid));
    }
  }
}

void TrackStage::count_losses(const records::SideBand& record) {
  if (const auto* lost = record.as<records::LostRecord>()) {
    (record.type() == RecordType::lost ? lost_records_ : lost_samples_) += lost->count;
  } else if (record.type() == RecordType::throttle) {
    ++throttles_;
  } else {
    return;
  }
  // Since 6.1, perf ends a file by restating its LOST records as LOST_SAMPLES. Live, those are the
  // PMU's own losses.
  const bool is_live = live_mappings_.has_value();
  const u64 lost = is_live ? lost_records_ + lost_samples_ : std::max(lost_records_, lost_samples_);
  output_.tell(&SampleSink::on_losses, profile::Losses{lost, throttles_});
}

void TrackStage::report_multiplexing(records::Record record) {
  const records::EventIndex index =
      decoder_.event_with_id(decoder_.decode_sample_id(record).id).value_or(0);
  const records::Event& event = run_.events[index];
  const std::optional<records::RunningTime> time = records::decode_running_time(record, event);
  if (!time) return;
  const std::string share = time->running == 0
                                ? "never ran (0% of the time)"
                                : fmt::format("ran for {:.1f}% of the time", 100 * time->share());
  const bool is_for_one_type = !event.core_type.empty() && event.merged_name.empty();
  const std::string why =
      is_for_one_type ? fmt::format("it counts only on {} cores", event.core_type)
      : event.group_leader
          ? "the PMU has too few free counters for its group; use smaller groups, or fewer events"
          : "it is multiplexed, as the PMU has too few free counters; use fewer events, or pin it "
            "with :D";
  notices_.set(fmt::format("multiplexing {}", index), Severity::warning,
               fmt::format("{} {}: {}", event.metric_name(), share, why));
}

UnwindStage::UnwindStage(const records::RunDescription& run, const records::Decoder& decoder,
                         process::Machine& machine, binary::ModuleTable& modules,
                         runtime::Runtimes* runtimes, const IngestOptions& options,
                         DeriveStage& next)
    : run_(run),
      decoder_(decoder),
      machine_(machine),
      modules_(modules),
      next_(next),
      rules_(modules),
      streams_(run.events),
      unwinder_(run, decoder, machine, modules, runtimes, streams_, rules_),
      truncations_(modules),
      stacks_(run, machine, modules, runtimes, rules_, truncations_, options) {
  for (const records::Event& event : run.events) {
    wants_callers_.push_back(options.callers && records::has_stacks(event));
    has_stack_copies_ |= options.callers && event.has(PERF_SAMPLE_STACK_USER);
  }
}

size_t UnwindStage::look_ahead(records::Batch batch) {
  return has_stack_copies_ ? unwinder_.unwind_start_of(batch) : batch.size();
}

const process::Thread& UnwindStage::take(records::Record sample, size_t index) {
  decoder_.decode_sample(sample, fields_);
  const process::Thread& thread = machine_.thread(fields_.pid, fields_.tid);
  const auto unwound = has_stack_copies_ ? unwinder_.result(index) : std::nullopt;
  if (!unwound) streams_.weigh(fields_, false);
  if (unwound) {
    take_unwound(sample, thread, *unwound);
  } else if (wants_callers_[fields_.event] == 0) {
    pass_on(sample, thread, stacks_.leaf(fields_, thread));
  } else if (const auto cookie = DeferredSamples::cookie_of(fields_)) {
    deferred_.hold(sample, fields_.tid, *cookie);
    release(deferred_.take_excess(), {});
  } else {
    pass_on(sample, thread, stacks_.recorded(fields_, thread, {}));
  }
  return thread;
}

void UnwindStage::take_sum(records::Record sum, u64 samples) {
  decoder_.decode_sample(sum, fields_);
  if (!run_.events[fields_.event].has(PERF_SAMPLE_PERIOD)) fields_.period *= samples;
  const process::Thread& thread = machine_.thread(fields_.pid, fields_.tid);
  pass_on(sum, thread, stacks_.leaf(fields_, thread), samples);
}

void UnwindStage::take_unwound(records::Record sample, const process::Thread& thread,
                               UnwoundStack user) {
  const size_t copy_size = run_.events[fields_.event].attr.sample_stack_user;
  const bool has_large_copy = copy_size > streams_.shallow_size(fields_.event).value_or(copy_size);
  if (!streams_.weigh(fields_, user.is_deep)) return;
  // During execve the registers are still those of the program that is gone, and it has no stack.
  const bool is_in_kernel =
      fields_.mode == records::CpuMode::kernel || run_.events[fields_.event].is_evidence;
  const bool is_between_programs =
      is_in_kernel && user.frames.size() == 1 && !has_lost_records_ &&
      user.frames.front().location.module == binary::ModuleTable::unknown;
  if (is_between_programs) user = {};
  const std::optional<Truncations::Cause> cause = why_cut(user, thread, copy_size);
  if (has_large_copy) {
    depths_.add(fields_.time, user.is_deep, cause == Truncations::Cause::largest_copy);
  }
  pass_on(sample, thread, stacks_.unwound(fields_, thread, user.frames, cause));
}

std::optional<Truncations::Cause> UnwindStage::why_cut(const UnwoundStack& user,
                                                       const process::Thread& thread,
                                                       size_t copy_size) const {
  using Cause = Truncations::Cause;
  // The kernel shortens the largest copies to make room for the rest of the record.
  constexpr size_t most_left_for_rest = 2048;
  const size_t least_full_size =
      std::min(copy_size, records::Record::max_size - most_left_for_rest);
  const bool ends_in_jit_code = !user.frames.empty() && user.frames.back().is_jit;
  switch (user.ending) {
    case unwind::Ending::root:
      return std::nullopt;
    case unwind::Ending::end_of_copy:
      if (ends_in_jit_code && user.frames.size() == 1) return Cause::jit_code;
      if (fields_.user_stack.size() < least_full_size) return Cause::unreadable_stack;
      if (!run_.completes_stacks) return Cause::fixed_copy;
      if (!unwinder_.joiner().may_read(*thread.process)) return Cause::protected_process;
      return copy_size > records::Record::max_size / 2 ? Cause::largest_copy : Cause::small_copy;
    case unwind::Ending::no_unwind_information:
      return modules_[user.frames.back().location.module].elf_file() == nullptr
                 ? Cause::unreadable_file
                 : Cause::no_unwind_information;
    case unwind::Ending::implausible:
      if (ends_in_jit_code) return Cause::jit_code;
      return has_lost_records_ ? Cause::lost_records : Cause::implausible;
    case unwind::Ending::skewed:
      return Cause::precise_event;
    case unwind::Ending::other_stack:
      return Cause::other_stack;
    case unwind::Ending::end_of_kernel_chain:
      return Cause::deep_goroutine;
    case unwind::Ending::too_deep:
      return Cause::depth_limit;
    case unwind::Ending::unsupported_architecture:
      return Cause::architecture;
    case unwind::Ending::generated_code:
      return Cause::generated_code;
    case unwind::Ending::callers_on_heap:
      return Cause::virtual_thread;
  }
  return std::nullopt;
}

void UnwindStage::report(Notices& notices) {
  streams_.report(notices);
  truncations_.report(notices);
}

void UnwindStage::forget(const binary::ModuleSet& retired) {
  rules_.forget(retired);
  truncations_.forget(retired);
}

bool UnwindStage::takes_as_function(const records::SideBand& record) {
  const auto* comm = record.as<records::CommRecord>();
  if (comm == nullptr || comm->function.empty()) return false;
  stacks_.add_function(comm->function);
  return true;
}

void UnwindStage::release_for(const records::SideBand& record) {
  has_lost_records_ |= record.type() == RecordType::lost;
  if (record.type() == RecordType::exit) {
    const i32 tid = record.as<records::TaskRecord>()->tid;
    release(deferred_.take_thread(tid), {});
    unwinder_.joiner().forget(tid);
  }
  if (const auto* chain = record.as<records::DeferredCallchainRecord>()) {
    release(deferred_.take(decoder_.decode_sample_id(record.record).tid, chain->cookie),
            chain->addresses);
  }
}

void UnwindStage::release(const std::vector<ByteBuffer>& held, PackedArray<u64> deferred_chain) {
  for (const ByteBuffer& bytes : held) {
    const records::Record record(bytes.data());
    decoder_.decode_sample(record, fields_);
    streams_.weigh(fields_, false);
    const process::Thread& thread = machine_.thread(fields_.pid, fields_.tid);
    pass_on(record, thread, stacks_.recorded(fields_, thread, deferred_chain));
  }
}

void UnwindStage::pass_on(records::Record record, const process::Thread& thread,
                          StackBuilder::Stack stack, u64 samples) {
  profile::Sample sample{record, fields_, thread, machine_.kernel(), stack};
  sample.count = samples;
  sample.truncation = static_cast<u8>(stacks_.last_cause());
  next_.take(sample, fields_);
}

DeriveStage::DeriveStage(const records::RunDescription& run, const records::Decoder& decoder,
                         const binary::ModuleTable& modules, Notices& notices,
                         profile::SampleDeriver* deriver, WallStage* wall, const OutputStage& next)
    : counters_(run.events, decoder),
      notices_(notices),
      deriver_(deriver),
      wall_(wall),
      next_(next) {
  for (const records::Event& event : run.events) {
    meanings_.push_back({event.counted_under.value_or(meanings_.size()),
                         event.core_type.empty() ? nullptr : modules.keep(event.core_type)});
  }
}

void DeriveStage::pass_on(profile::Sample& sample) const {
  const Meaning& meaning = meanings_[sample.fields.event];
  sample.metric = meaning.metric;
  sample.labels[profile::Label::core_type].text = meaning.core_type;
  next_.take(sample);
}

void DeriveStage::take(profile::Sample& sample, records::SampleRecord& fields) {
  sample.labels[profile::Label::cpu].number = fields.cpu;
  if (deriver_ != nullptr) deriver_->derive(sample, fields);
  if (wall_ != nullptr && wall_->take(sample, fields)) return;
  if (fields.counter_values.empty()) return pass_on(sample);

  for (const CounterDeltas::Delta& delta : counters_.advance(fields)) {
    fields.event = delta.event;
    fields.period = delta.period;
    pass_on(sample);
    sample.first_of_record = false;
  }
  if (!sample.first_of_record) return;
  notices_.set("idle counters", Severity::note,
               fmt::format("left out {} samples in which no counter had moved", ++unmoved_));
}

}  // namespace hotline::ingest
