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
                             unwind::RuleBook& rules)
    : run_(run),
      decoder_(decoder),
      machine_(machine),
      skew_guard_(run, modules),
      workers_(usable_cpus(), Worker{{rules, run.architecture()}}) {}

size_t BatchUnwinder::unwind_start_of(records::Batch batch) {
  jobs_.clear();
  for (const records::Record record : batch.first(std::min(batch.size(), most_records_ahead))) {
    jobs_.push_back(job_for(record));
    if (changes_address_spaces(record)) break;
  }
  for (Worker& worker : workers_) worker.frames.clear();
  work_on_all();
  cut_skewed_stacks();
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
  return {machine_.thread(fields_.pid, fields_.tid).process,
          {fields_.user_registers, fields_.user_stack, user_return_addresses(fields_.callchain)},
          skew_guard_.suspects(fields_) ? std::optional(fields_.event) : std::nullopt};
}

void BatchUnwinder::work(std::span<Job> jobs, size_t worker) {
  auto& [unwinder, frames] = workers_[worker];
  for (Job& job : jobs) {
    if (!job.process) continue;
    job.worker = worker;
    job.first = frames.size();
    job.ending = unwinder.unwind(job.state, job.process->memory, frames);
    job.count = frames.size() - job.first;
  }
}

std::optional<UnwoundStack> BatchUnwinder::result(size_t index) const {
  const Job& job = jobs_[index];
  if (!job.process) return std::nullopt;
  return UnwoundStack{std::span(workers_[job.worker].frames).subspan(job.first, job.count),
                      job.ending};
}

}  // namespace hotline::ingest
