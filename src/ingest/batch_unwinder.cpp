#include "ingest/batch_unwinder.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "records/sorter.h"

namespace hotline::ingest {
namespace {

// Few enough for their frames to stay in the cache until they are counted.
constexpr size_t most_records_ahead = 2048;
// Enough to be worth handing to another thread.
constexpr size_t records_in_a_task = 64;
// A live run must not take more CPU time than it needs, so it spreads only the full batches that
// come when it has much to do.
constexpr size_t most_for_one_live_thread = records::Sorter::most_records_in_batch / 2;

bool changes_address_spaces(records::Record record) {
  using enum records::RecordType;
  const records::RecordType type = record.type();
  return type == mmap || type == mmap2 || type == comm || type == fork || type == exit;
}

// After its marker, the user part of a chain starts with the sampled address.
PackedArray<u64> user_return_addresses(PackedArray<u64> chain) {
  for (size_t index = 0; index + 2 < chain.size(); ++index) {
    if (chain[index] != PERF_CONTEXT_USER) continue;
    return PackedArray<u64>(chain.bytes().subspan((index + 2) * sizeof(u64)));
  }
  return {};
}

}  // namespace

BatchUnwinder::BatchUnwinder(const records::RunDescription& run, const records::Decoder& decoder,
                             process::Machine& machine, const binary::ModuleTable& modules,
                             const runtime::Runtimes* runtimes, const StreamWeights& streams,
                             unwind::RuleBook& rules)
    : run_(run),
      decoder_(decoder),
      machine_(machine),
      runtimes_(runtimes),
      streams_(streams),
      skew_guard_(run, modules),
      joiner_(rules, run.architecture()),
      workers_(usable_cpus(), Worker{{rules, run.architecture()}}) {}

size_t BatchUnwinder::unwind_start_of(records::Batch batch) {
  jobs_.clear();
  for (const records::Record record : batch.first(std::min(batch.size(), most_records_ahead))) {
    jobs_.push_back(job_for(record));
    if (changes_address_spaces(record)) break;
  }
  for (Worker& worker : workers_) worker.frames.clear();
  work_on_all();
  for (Worker& worker : workers_) worker.unwinder.share_sites();
  cut_skewed_stacks();
  if (run_.completes_stacks) complete_deep_stacks();
  return jobs_.size();
}

void BatchUnwinder::work_on_all() {
  const size_t count = jobs_.size();
  if (count <= (run_.live ? most_for_one_live_thread : records_in_a_task)) return work(jobs_, 0);
  parallel_for(
      (count + records_in_a_task - 1) / records_in_a_task, [&](size_t task, size_t worker) {
        const size_t first = task * records_in_a_task;
        work(std::span(jobs_).subspan(first, std::min(records_in_a_task, count - first)), worker);
      });
}

void BatchUnwinder::cut_skewed_stacks() {
  for (size_t index = 0; index < jobs_.size(); ++index) {
    if (const auto event = jobs_[index].suspect) skew_guard_.learn_from(*event, *result(index));
  }
  for (size_t index = 0; index < jobs_.size(); ++index) {
    Job& job = jobs_[index];
    if (!job.suspect) continue;
    const UnwoundStack believed = skew_guard_.cut(*job.suspect, *result(index));
    job.count = believed.frames.size();
    job.ending = believed.ending;
  }
}

// The shallow stream's deep stacks are dropped, and the deep stream's stand in for them.
bool BatchUnwinder::is_to_be_completed(const Job& job) const {
  return job.ending == unwind::Ending::end_of_copy &&
         !(job.is_deep && job.copy_size == job.shallow_size);
}

void BatchUnwinder::replace_result(Job& job, const UnwoundStack& stack) {
  if (stack.ending == job.ending) return;
  std::vector<unwind::UnwoundFrame>& frames = workers_[job.worker].frames;
  job.first = frames.size();
  job.count = stack.frames.size();
  job.ending = stack.ending;
  frames.insert(frames.end(), stack.frames.begin(), stack.frames.end());
}

void BatchUnwinder::complete_deep_stacks() {
  bool are_any_left = false;
  for (size_t index = 0; index < jobs_.size(); ++index) {
    Job& job = jobs_[index];
    const std::optional<UnwoundStack> stack = result(index);
    if (!stack || stack->frames.empty()) continue;
    const StackJoiner::Moment moment{*job.process, job.tid, job.time, job.state,
                                     job.generated_code()};
    const u64 innermost = stack->frames.front().stack_pointer;
    if (is_to_be_completed(job)) {
      replace_result(job, joiner_.complete(moment, *stack));
      are_any_left |= is_to_be_completed(job);
    } else if (job.ending == unwind::Ending::root) {
      const bool nears_end_of_copy =
          (job.is_deep || !job.shallow_size) &&
          stack->frames.back().stack_pointer - innermost >= job.copy_size / 4;
      nears_end_of_copy ? joiner_.remember(moment, *stack) : joiner_.note_depth(moment, innermost);
    }
  }
  FlatMap<i32, size_t> next_whole;  // By thread.
  for (size_t index = jobs_.size(); are_any_left && index-- > 0;) {
    Job& job = jobs_[index];
    if (!job.process) continue;
    if (const auto later = next_whole.find(job.tid);
        later != next_whole.end() && is_to_be_completed(job)) {
      replace_result(
          job, joiner_.complete_from(result(later->second)->frames, *job.process, *result(index)));
    }
    if (job.ending == unwind::Ending::root) next_whole[job.tid] = index;
  }
}

BatchUnwinder::Job BatchUnwinder::job_for(records::Record record) {
  if (record.type() != records::RecordType::sample) return {};
  try {
    decoder_.decode_sample(record, fields_);
  } catch (const Malformed&) {
    return {};  // It is counted when its turn comes.
  }
  // A sample from a guest has the registers of the process that runs the guest.
  const bool on_host =
      fields_.mode == records::CpuMode::user || fields_.mode == records::CpuMode::kernel;
  if (!on_host || fields_.user_registers.empty() ||
      !run_.events[fields_.event].has(PERF_SAMPLE_STACK_USER)) {
    return {};
  }
  const std::shared_ptr<process::Process>& process =
      machine_.thread(fields_.pid, fields_.tid).process;
  return {process,
          {fields_.user_registers, fields_.user_stack, user_return_addresses(fields_.callchain)},
          skew_guard_.suspects(fields_) ? std::optional(fields_.event) : std::nullopt,
          streams_.shallow_size(fields_.event),
          run_.events[fields_.event].attr.sample_stack_user,
          fields_.tid,
          fields_.time,
          runtimes_ != nullptr ? runtimes_->of(*process) : nullptr};
}

void BatchUnwinder::work(std::span<Job> jobs, size_t worker) {
  auto& [unwinder, frames] = workers_[worker];
  for (Job& job : jobs) {
    if (!job.process) continue;
    job.worker = worker;
    job.first = frames.size();
    const unwind::WalkOptions options{
        .restores_tail_calls = !job.suspect,
        .identifies_frames = run_.completes_stacks || job.runtime != nullptr,
        .generated = job.generated_code(),
        .time = job.time};
    // Both streams must agree on which stacks are deep, so both ask the small copy.
    const bool may_be_deep = job.shallow_size && job.state.stack.size() >= *job.shallow_size;
    unwind::SampledState first_try = job.state;
    if (may_be_deep) first_try.stack = job.state.stack.first(*job.shallow_size);
    job.ending = unwinder.unwind(first_try, job.process->memory, frames, options);
    job.is_deep = may_be_deep && job.ending == unwind::Ending::end_of_copy;
    if (job.is_deep && job.state.stack.size() > first_try.stack.size()) {
      frames.resize(job.first);
      job.ending = unwinder.unwind(job.state, job.process->memory, frames, options);
    }
    job.count = frames.size() - job.first;
    const bool may_be_joined =
        job.shallow_size ? job.is_deep && job.copy_size > *job.shallow_size : run_.completes_stacks;
    if (may_be_joined) digest_contents(std::span(frames).subspan(job.first), job.state.stack);
  }
}

std::optional<UnwoundStack> BatchUnwinder::result(size_t index) const {
  const Job& job = jobs_[index];
  if (!job.process) return std::nullopt;
  return UnwoundStack{std::span(workers_[job.worker].frames).subspan(job.first, job.count),
                      job.ending, job.is_deep};
}

}  // namespace hotline::ingest
