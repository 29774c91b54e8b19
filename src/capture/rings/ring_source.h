#pragma once

#include "capture/rings/declared_ids.h"
#include "capture/rings/ring_reader.h"
#include "records/decoder.h"
#include "records/record_source.h"
#include "records/sorter.h"

namespace hotline::capture {

// The records of a set of rings, in time order. Whatever was dropped on the way, by the kernel or
// by the reader, is in LOST records by the end.
class RingSource : public records::RecordSource {
 public:
  // Starts reading. `run` and `rings` must outlive it.
  RingSource(const records::RunDescription& run, RingSet& rings, const ReaderOptions& options = {});

  // Adds records made by hotline itself. Having no time, they go out before those of the rings.
  void add_own_records(ByteBuffer records);

  // For events that are opened later. `declared_ids` must outlive it, and may change between
  // batches.
  void exchange_ids_by(const DeclaredIds& declared_ids) { declared_ids_ = &declared_ids; }

  const records::RunDescription& description() const override { return run_; }
  std::optional<records::Batch> next_batch() override;
  void adapt_to(records::StackDepth depth) override { reader_.adapt_to(depth); }
  void hurry() { reader_.hurry(); }

 private:
  void add_pass(const Pass& pass);
  void add_records(Bytes bytes, const records::Sorter::Owner& owner);
  void add_loss(u64 count);

  const records::RunDescription& run_;
  RingSet& rings_;
  records::Decoder decoder_;
  records::Sorter sorter_;
  const DeclaredIds* declared_ids_ = nullptr;
  u64 lost_so_far_ = 0;
  bool ended_ = false;
  RingReader reader_;
};

}  // namespace hotline::capture
