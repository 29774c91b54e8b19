#include "perfdata/record_stream.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "perfdata/field_reader.h"
#include "perfdata/header_reading.h"

namespace hotline::perfdata {

using records::RecordType;

RecordStream::RecordStream(const InputFile& file, Section records, StreamContext& context)
    : file_(file),
      context_(context),
      position_(records.offset),
      end_(records.end()),
      stored_(context.pool, context.swapped),
      expanded_(context.pool, context.swapped) {}

Block RecordStream::next() {
  if (ended_) return {};
  try {
    if (Block block = next_expanded(); !block.empty()) return block;
    if (Block block = next_stored(); !block.empty()) return block;
    check_ending();
  } catch (const Malformed& damage) {
    warn(fmt::format("is damaged at byte {}, and was read only that far: {}",
                     position_ - stored_.buffered(), damage.what()));
  }
  ended_ = true;
  return {};
}

Block RecordStream::next_expanded() {
  while (compressed_owner_) {
    if (Block block = expanded_.take_block(); !block.empty()) return block;
    const size_t size = decompressor_->read(expanded_.space());
    expanded_.filled(size);
    if (size == 0) compressed_owner_.reset();
  }
  return {};
}

Block RecordStream::next_stored() {
  do {
    Block block = stored_.take_block();
    if (block.empty()) continue;
    if (!block.first().from_kernel()) handle_tool_record(block);
    return block;
  } while (read_more());
  return {};
}

bool RecordStream::read_more() {
  if (position_ >= end_) return false;
  const std::span<u8> space = stored_.space();
  const size_t size =
      file_.read_some(position_, space.first(std::min<u64>(space.size(), end_ - position_)));
  stored_.filled(size);
  position_ += size;
  context_.bytes_read += size;
  return size != 0;
}

void RecordStream::handle_tool_record(Block& block) {
  FieldReader fields(block.first().body(), context_.swapped);
  switch (block.first().type()) {
    case RecordType::compressed:
    case RecordType::compressed2:
      if (!decompressor_) decompressor_.emplace();
      // The second kind is padded, and so says how much of it is data.
      decompressor_->feed(block.first().type() == RecordType::compressed
                              ? fields.rest()
                              : fields.take(fields.number<u64>()));
      compressed_owner_ = block.owner;
      return;
    case RecordType::auxtrace:
      context_.notices.add(
          Severity::note,
          "the recording has a hardware trace (such as Intel PT, or Arm ETM or "
          "SPE), which was skipped; `perf inject --itrace` turns one into samples");
      return take_payload(fields.number<u64>(), nullptr);
    case RecordType::header_tracing_data:
      if (const auto size = fields.number<u32>(); size <= limits::description_bytes) {
        return take_payload(size, &block.payload);
      }
      throw Malformed(
          fmt::format("its tracing data is over the limit of {} bytes", limits::description_bytes));
    default:
      return;
  }
}

// These bytes follow their record without being counted in its size.
void RecordStream::take_payload(u64 size, ByteBuffer* kept) {
  while (size > 0) {
    if (stored_.buffered() == 0 && !read_more()) throw Malformed("it is cut short");
    const Bytes part = stored_.take_bytes(size);
    if (kept != nullptr) append_bytes(*kept, part);
    size -= part.size();
  }
}

void RecordStream::check_ending() const {
  const bool stops_early = end_ < open_ended ? position_ < end_ : position_ < file_.size();
  if (stops_early || stored_.buffered() != 0 || expanded_.buffered() != 0) {
    warn(fmt::format("is cut short at byte {}: all the whole records before that were read",
                     position_));
  }
}

void RecordStream::warn(const std::string& text) const {
  context_.notices.add(Severity::warning, fmt::format("{} {}", file_.name(), text));
}

}  // namespace hotline::perfdata
