#include "capture/rings/ring_source.h"

#include "records/encoder.h"

namespace hotline::capture {

RingSource::RingSource(const records::RunDescription& run, RingSet& rings,
                       const ReaderOptions& options)
    : run_(run),
      rings_(rings),
      decoder_(run.events),
      sorter_(decoder_),
      reader_(rings, options, run.events) {}

void RingSource::add_own_records(ByteBuffer records) {
  const auto owner = std::make_shared<const ByteBuffer>(std::move(records));
  add_records(*owner, owner);
}

std::optional<records::Batch> RingSource::next_batch() {
  if (const records::Batch batch = sorter_.next_batch(); !batch.empty()) return batch;
  if (ended_) return std::nullopt;
  if (const std::optional<Pass> pass = reader_.take(std::chrono::milliseconds(100))) {
    add_pass(*pass);
  }
  return sorter_.next_batch();
}

void RingSource::add_pass(const Pass& pass) {
  for (const BlockPool::Room& chunk : pass.chunks) {
    if (declared_ids_ != nullptr) declared_ids_->exchange_in(chunk.bytes);
    add_records(chunk.bytes, chunk.owner);
  }
  // The kernel writes LOST only in front of the next record that fits, so it may still owe some.
  const u64 owed =
      pass.last ? std::max(rings_.lost_in_all(lost_so_far_), lost_so_far_) - lost_so_far_ : 0;
  add_loss(pass.shed_samples + owed);
  ended_ = pass.last;
  if (ended_) {
    sorter_.flush();
  } else {
    sorter_.end_round();
  }
}

void RingSource::add_records(Bytes bytes, const records::Sorter::Owner& owner) {
  for (size_t next = 0; next < bytes.size();) {
    const records::Record record(&bytes[next]);
    // Another core wrote these, and each header says where the next one is.
    for (size_t ahead = 1024; ahead < 1280; ahead += 64) __builtin_prefetch(&bytes[next] + ahead);
    if (record.type() == records::RecordType::lost) [[unlikely]] {
      lost_so_far_ += records::decode_lost(record).count;
    }
    next += record.size();
  }
  sorter_.add(bytes, owner);
}

void RingSource::add_loss(u64 count) {
  if (count == 0) return;
  const records::Event& event = run_.events.front();
  const u64 id = event.ids.empty() ? 0 : event.ids.front();
  const auto bytes = std::make_shared<ByteBuffer>();
  records::Encoder(event, *bytes).lost({.id = id, .count = count}, {.id = id});
  sorter_.add(records::Record(bytes->data()), bytes);
}

}  // namespace hotline::capture
