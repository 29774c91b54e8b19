#include "capture/system/gap_repair.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <utility>

#include <sys/syscall.h>
#include <unistd.h>

#include "base/monotonic_time.h"
#include "capture/system/process_snapshot.h"

namespace hotline::capture {
namespace {

using records::RecordType;

// Under lasting overload, a process is described no more often than this. It is also how long a
// thread is remembered after its end, for the samples that are taken as the kernel tears it down.
constexpr u64 repair_nanoseconds = 1'000'000'000;

bool thread_has_gone(i32 pid, i32 tid) {
  return syscall(SYS_tgkill, pid, tid, 0) != 0 && errno == ESRCH;
}

}  // namespace

GapRepair::GapRepair(std::span<const records::Event> events)
    : tracking_(events.front()), decoder_(events) {}

// hotline's own LOST records have no time. They count samples that it shed, and nothing else.
bool GapRepair::marks_gap(records::Record record) const {
  return record.type() == RecordType::lost && decoder_.time_of(record) != 0;
}

void GapRepair::note_gap() { noted_gap_time_ = monotonic_time(); }

// Records from before the gap may still be on their way, and prove nothing about what came after.
bool GapRepair::passes_noted_gap() {
  u64 time = noted_gap_time_;
  return time != 0 && now_ >= time && noted_gap_time_.compare_exchange_strong(time, 0);
}

records::Batch GapRepair::repair(records::Batch batch) {
  const auto is_mark = [this](records::Record record) { return marks_gap(record); };
  const bool has_had_gap = gaps_ != 0 || gap_is_due_ || noted_gap_time_ != 0;
  if (!has_had_gap && std::ranges::none_of(batch, is_mark)) return batch;
  repaired_.clear();
  added_.clear();
  for (const records::Record record : batch) {
    now_ = std::max(now_, decoder_.time_of(record));
    if (marks_gap(record) || passes_noted_gap()) gap_is_due_ = true;
    if (gap_is_due_ && now_ >= last_gap_time_ + repair_nanoseconds) {
      gap_is_due_ = false;
      last_gap_time_ = now_;
      ++gaps_;
    }
    follow(record);
    repaired_.push_back(record);
  }
  if (now_ >= last_sweep_time_ + repair_nanoseconds) forget_the_dead();
  return repaired_;
}

void GapRepair::follow(records::Record record) {
  if (record.type() == RecordType::sample) {
    follow_sample(record);
  } else if (record.type() == RecordType::fork) {
    const records::TaskRecord task = records::decode_task(record);
    const auto parent = threads_.find(task.parent_tid);
    const u64 as_of_gap = parent != threads_.end() ? parent->second.as_of_gap : 0;
    threads_[task.tid] = {task.pid, as_of_gap};
  } else if (record.type() == RecordType::comm) {
    const records::CommRecord comm = records::decode_comm(record);
    if (comm.exec) threads_[comm.tid] = {comm.pid, gaps_};
    threads_.try_emplace(comm.tid, KnownThread{comm.pid});
  } else if (record.type() == RecordType::exit) {
    const records::TaskRecord task = records::decode_task(record);
    threads_[task.tid] = {task.pid, gaps_, now_, true};
  } else if (record.type() == RecordType::mmap2) {
    const records::MmapRecord mapping = records::decode_mmap(record);
    if (mapping.tid > 0) threads_.try_emplace(mapping.tid, KnownThread{mapping.pid});
  }
}

// In all samples of a live run, the thread follows the id, if there is one, and the address.
void GapRepair::follow_sample(records::Record sample) {
  const size_t words_before = tracking_.has(PERF_SAMPLE_IDENTIFIER) ? 2 : 1;
  const u8* ids = &sample.body()[words_before * sizeof(u64)];
  const auto pid = load<i32>(ids);
  const auto tid = load<i32>(ids + sizeof(i32));
  if (pid <= 0 || tid <= 0) return;
  KnownThread& thread = threads_.try_emplace(tid, KnownThread{pid}).first->second;
  if (thread.as_of_gap == gaps_) return;
  thread = {pid, gaps_};
  if (thread_has_gone(pid, tid)) thread.gone_at = monotonic_time();
  describe(pid);
}

void GapRepair::describe(i32 pid) {
  ByteBuffer bytes;
  records::Encoder output(tracking_, bytes);
  ProcessSnapshot(output, own_id(), tracking_.attr.mmap_data).describe(pid);
  insert(std::move(bytes));
}

// /proc is ahead of the records, so a thread's own EXIT gets the time to arrive.
void GapRepair::forget_the_dead() {
  last_sweep_time_ = now_;
  const bool exits_may_be_lost = std::exchange(gaps_at_last_sweep_, gaps_) != gaps_;
  ByteBuffer bytes;
  records::Encoder output(tracking_, bytes);
  erase_if(threads_, [&](auto& entry) {
    auto& [tid, thread] = entry;
    if (thread.gone_at == 0 && exits_may_be_lost && thread_has_gone(thread.pid, tid)) {
      thread.gone_at = monotonic_time();
    }
    if (thread.gone_at == 0 || now_ < thread.gone_at + repair_nanoseconds) return false;
    if (!thread.had_exit) output.exit({.pid = thread.pid, .tid = tid, .time = now_}, own_id());
    return true;
  });
  insert(std::move(bytes));
}

records::SampleId GapRepair::own_id() const {
  return {.time = now_, .id = tracking_.ids.empty() ? 0 : tracking_.ids.front()};
}

void GapRepair::insert(ByteBuffer records) {
  for (Bytes rest = added_.emplace_back(std::move(records)); !rest.empty();) {
    const records::Record record = repaired_.emplace_back(rest.data());
    rest = rest.subspan(record.size());
    if (record.type() != RecordType::comm) continue;
    const records::CommRecord comm = records::decode_comm(record);
    threads_[comm.tid] = {comm.pid, gaps_};
  }
}

}  // namespace hotline::capture
