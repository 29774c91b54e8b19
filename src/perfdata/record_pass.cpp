#include "perfdata/record_pass.h"

#include <algorithm>

#include "perfdata/byte_order.h"

namespace hotline::perfdata {

using records::Record;

RecordPass::RecordPass(Feeds feeds, const records::RunDescription& run,
                       const StreamContext& context, bool sorted)
    : run_(run),
      context_(context),
      sorted_(sorted),
      several_files_(feeds.size() > 1),
      decoder_(run.events),
      sorter_(decoder_) {
  for (std::unique_ptr<BlockFeed>& feed : feeds) parts_.push_back({std::move(feed)});
}

Block RecordPass::next_block() {
  for (; !parts_.empty(); parts_.erase(parts_.begin())) {
    Block block = parts_.front().feed->next();
    if (block.empty()) continue;
    if (context_.swapped && block.first().from_kernel()) {
      block.for_each([&](Record record) {
        const size_t offset = record.bytes().data() - block.bytes.data();
        swap_record_body(block.bytes.subspan(offset, record.size()), run_.events, decoder_);
      });
    }
    return block;
  }
  return {};
}

std::optional<records::Batch> RecordPass::next_as_stored() {
  current_ = next_block();
  if (current_.empty()) return std::nullopt;
  batch_.clear();
  current_.for_each([this](Record record) { batch_.push_back(record); });
  return batch_;
}

std::optional<records::Batch> RecordPass::next_sorted() {
  while (true) {
    if (const records::Batch batch = sorter_.next_batch(); !batch.empty()) return batch;
    if (parts_.empty()) return std::nullopt;
    const Block block = next_block();
    if (!block.empty()) sort(block);
    // One waiting record holds a whole chunk, which the sorter's own bound does not see.
    if (block.empty() || context_.pool.bytes_in_use() > limits::waiting_record_bytes) {
      sorter_.flush();
    }
  }
}

void RecordPass::sort(const Block& block) {
  if (!block.first().from_kernel()) {
    if (block.first().type() == records::RecordType::finished_round && !several_files_) {
      sorter_.end_round();
    }
    return;
  }
  const u64 last_time = sorter_.add(block.bytes, block.owner);
  if (several_files_) end_round_across_files(last_time);
}

// The files of a folder have no round markers, but each is in order. Reading always goes on in the
// one that is furthest behind, and a round is over when all have passed the end of the one before.
void RecordPass::end_round_across_files(u64 time) {
  parts_.front().time = time;
  newest_time_ = std::max(newest_time_, time);
  const auto place =
      std::ranges::lower_bound(parts_.begin() + 1, parts_.end(), time, {}, &Part::time);
  std::rotate(parts_.begin(), parts_.begin() + 1, place);
  if (parts_.front().time <= round_time_) return;
  sorter_.end_round();
  round_time_ = newest_time_;
}

}  // namespace hotline::perfdata
