#include "ingest/wall/wall_stage.h"

#include "ingest/chain_marks.h"
#include "records/encoder.h"

namespace hotline::ingest {
namespace {

using records::RecordType;
using records::ThreadState;

constexpr u64 time_between_settlings = 100'000'000;
// A thread that has exited may still be switched, a moment later.
constexpr u64 time_after_exit = 1'000'000'000;

profile::SampledFrame marker_for(ThreadState state) {
  const auto number = static_cast<size_t>(state);
  const u64 address = first_unseen_address + number;
  return {{FileOffset(address), binary::ModuleTable::unseen[number], records::CpuMode::user},
          ProcessAddress(address)};
}

}  // namespace

WallStage::WallStage(const records::RunDescription& run, const records::Decoder& decoder,
                     process::Machine& machine, const binary::ModuleTable& modules,
                     const OutputStage& next)
    : run_(run), decoder_(decoder), machine_(machine), modules_(modules), next_(next) {
  for (const records::ThreadId thread : run.attached_threads) {
    open_account(thread, run.attached_time, std::nullopt);
  }
}

void WallStage::take(profile::Sample& sample, records::SampleRecord& fields) {
  if (!run_.live) return restore(sample);
  now_ = std::max(now_, fields.time);
  if (run_.events[fields.event].is_dummy()) {
    take_sighting(sample);
  } else {
    if (!accounts_.contains(fields.tid)) {
      open_account({fields.pid, fields.tid}, now_, ThreadState::running);
    }
    TimeAccount* account = account_of(fields.tid);
    fields.period = account != nullptr ? account->take_running_time(now_, fields.period) : 0;
    const ByteBuffer raw = records::encode_state({});
    fields.raw = raw;
    if (fields.period > 0) next_.take(sample);
    fields.raw = {};
  }
  advance_to(now_);
}

void WallStage::restore(profile::Sample& sample) {
  const auto [state, wait] = records::decode_state(sample.fields.raw);
  sample.labels[profile::Label::wait] = {static_cast<i64>(state),
                                         wait.empty() ? nullptr : modules_.keep(std::string(wait))};
  const profile::SampledFrame marker = marker_for(state);
  profile::Sample restored = sample;
  if (sample.fields.ip == marker.address) restored.stack = {&marker, 1};
  next_.take(restored);
}

void WallStage::take_sighting(const profile::Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  TimeAccount* account = account_of(fields.tid);
  if (account == nullptr) return;
  const auto [state, wait] = records::decode_state(fields.raw);
  Whereabouts seen{state, wait.empty() ? nullptr : modules_.keep(std::string(wait))};
  if (!fields.user_stack.empty()) seen.stack.assign(sample.stack.begin(), sample.stack.end());
  seen.truncation = sample.truncation;
  account->sight(std::move(seen), fields.time - fields.weight_bits, now_, fields.period);
}

void WallStage::follow(const records::SideBand& record) {
  if (!run_.live || record.time == 0) return;
  now_ = std::max(now_, record.time);
  const auto* task = record.as<records::TaskRecord>();
  const auto* comm = record.as<records::CommRecord>();
  if (record.type() == RecordType::context_switch) {
    follow_switch(record.record);
  } else if (record.type() == RecordType::fork && !task->already_running) {
    if (account_of(task->tid) == nullptr) accounts_.erase(task->tid);
    births_[task->tid] = now_;
  } else if (record.type() == RecordType::exit) {
    births_.erase(task->tid);
    if (TimeAccount* account = account_of(task->tid)) {
      account->settle(now_, true);
      accounts_.at(task->tid).ended = now_;
    }
  } else if (comm != nullptr && comm->exec) {
    // The stacks that are held back are of the program that is about to go.
    if (TimeAccount* account = account_of(comm->tid)) account->settle(now_, true);
    open_account({comm->pid, comm->tid}, now_, ThreadState::running);
  }
  advance_to(now_);
}

void WallStage::follow_switch(records::Record record) {
  const records::SampleId id = decoder_.decode_sample_id(record);
  const bool leaves = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  if (!accounts_.contains(id.tid)) {
    const auto birth = births_.find(id.tid);
    open_account({id.pid, id.tid}, birth != births_.end() ? birth->second : now_,
                 leaves ? ThreadState::running : ThreadState::runnable);
    births_.erase(id.tid);
  }
  TimeAccount* account = account_of(id.tid);
  if (account == nullptr) return;
  if (leaves) {
    account->switch_out(now_, (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0);
  } else {
    account->switch_in(now_);
  }
}

void WallStage::open_account(records::ThreadId thread, u64 start,
                             std::optional<ThreadState> state) {
  const auto bill_thread = [this, thread](const Whereabouts& where, u64 nanoseconds) {
    bill(thread, where, nanoseconds);
  };
  accounts_.insert_or_assign(thread.tid, Accounted{{start, state, bill_thread}});
}

TimeAccount* WallStage::account_of(i32 tid) {
  const auto known = accounts_.find(tid);
  return known == accounts_.end() || known->second.ended != 0 ? nullptr : &known->second.account;
}

void WallStage::advance_to(u64 time) {
  if (time - last_settling_ < time_between_settlings) return;
  last_settling_ = time;
  erase_if(accounts_, [time](const auto& entry) {
    return entry.second.ended != 0 && time - entry.second.ended > time_after_exit;
  });
  for (auto& [tid, accounted] : accounts_) {
    if (accounted.ended == 0) accounted.account.settle(time, false);
  }
}

void WallStage::finish() {
  for (auto& [tid, accounted] : accounts_) {
    if (accounted.ended == 0) accounted.account.settle(now_, true);
  }
}

void WallStage::bill(records::ThreadId thread, const Whereabouts& where, u64 nanoseconds) {
  const profile::SampledFrame marker = marker_for(where.state);
  const std::span stack = where.stack.empty() ? std::span(&marker, 1) : std::span(where.stack);
  const ByteBuffer raw =
      records::encode_state({where.state, where.wait != nullptr ? where.wait : ""});
  records::SampleRecord fields;
  fields.pid = thread.pid;
  fields.tid = thread.tid;
  fields.time = now_;
  fields.id = run_.events.front().ids.front();
  fields.mode = records::CpuMode::user;
  fields.ip = stack.front().address;
  fields.period = nanoseconds;
  fields.raw = raw;
  record_.clear();
  records::Encoder(run_.events.front(), record_).sample(fields);
  profile::Sample sample{records::Record(record_.data()), fields,
                         machine_.thread(thread.pid, thread.tid), machine_.kernel(), stack};
  sample.labels[profile::Label::wait] = {static_cast<i64>(where.state), where.wait};
  sample.truncation = where.truncation;
  next_.take(sample);
}

}  // namespace hotline::ingest
