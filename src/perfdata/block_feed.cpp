#include "perfdata/block_feed.h"

namespace hotline::perfdata {
namespace {

// Blocks change threads in parcels, so that a wake-up is paid for by a millisecond of work.
constexpr size_t parcel_bytes = 512 << 10;
constexpr size_t parcel_blocks = 256;
constexpr size_t parcels_ahead = 4;

}  // namespace

const Block& BlockFeed::look_ahead() { return ready_.emplace_back(stream_.next()); }

void BlockFeed::read_in_background() {
  producer_ = std::jthread([this](const std::stop_token& stop) { produce(stop); });
}

std::deque<Block> BlockFeed::read_parcel() {
  std::deque<Block> parcel;
  for (size_t size = 0; size < parcel_bytes && parcel.size() < parcel_blocks;) {
    const Block& block = parcel.emplace_back(stream_.next());
    if (block.empty()) break;
    size += block.bytes.size() + block.payload.size();
  }
  return parcel;
}

void BlockFeed::produce(const std::stop_token& stop) {
  try {
    for (bool more = true; more && !stop.stop_requested();) {
      std::deque<Block> parcel = read_parcel();
      more = !parcel.back().empty();
      std::unique_lock lock(mutex_);
      changed_.wait(lock, stop, [this] { return parcels_.size() < parcels_ahead; });
      parcels_.push_back(std::move(parcel));
      changed_.notify_all();
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

Block BlockFeed::next() {
  if (ready_.empty()) {
    if (!producer_.joinable()) return stream_.next();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !parcels_.empty() || failure_; });
    if (parcels_.empty()) std::rethrow_exception(failure_);
    ready_ = std::move(parcels_.front());
    parcels_.pop_front();
    changed_.notify_all();
  }
  if (ready_.front().empty()) return {};
  Block block = std::move(ready_.front());
  ready_.pop_front();
  return block;
}

}  // namespace hotline::perfdata
