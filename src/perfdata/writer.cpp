#include "perfdata/writer.h"

#include <algorithm>

#include "perfdata/attributes.h"
#include "perfdata/compression.h"
#include "perfdata/description_records.h"
#include "perfdata/features.h"

namespace hotline::perfdata {
namespace {

constexpr size_t flush_threshold = 256 << 10;

std::unique_ptr<Compressor> compressor_for(WriterOptions options) {
  if (options.compression_level == 0) return nullptr;
  return std::make_unique<Compressor>(options.compression_level);
}

}  // namespace

Writer::Writer(const std::string& path, records::RunDescription run, WriterOptions options)
    : run_(std::move(run)),
      decoder_(run_.events),
      compressor_(compressor_for(options)),
      output_(path) {
  run_.first_sample_time = run_.last_sample_time = std::nullopt;
  is_pipe() ? start_pipe() : start_file();
  if (!options.waits_for_run) output_.begin({});
}

Writer::~Writer() = default;

FeatureBytes Writer::features() const {
  FeatureBytes features = encode_features(run_);
  if (compressor_) features[Feature::compressed] = compressor_->feature();
  return features;
}

void Writer::start_pipe() {
  ByteBuffer start;
  append(start, std::array{format_magic, pipe_header_size});
  append_attribute_records(start, run_);
  append_feature_records(start, features(), run_);
  output_.append(start);
}

void Writer::start_file() {
  const u32 attribute_size = attribute_size_for(run_.events);
  ByteBuffer start(sizeof header_);
  ByteBuffer attributes;
  for (const records::Event& event : run_.events) {
    append_attribute(attributes, event, attribute_size);
    append(attributes, Section{start.size(), event.ids.size() * sizeof(u64)});
    for (const u64 id : event.ids) append(start, id);
  }
  header_.attribute_size = attribute_size + sizeof(Section);
  header_.attributes = {start.size(), attributes.size()};
  append_bytes(start, attributes);

  header_.data.offset = start.size();
  append_feature_records(start, features(), run_);
  header_.data.size = start.size() - header_.data.offset;
  first_record_offset_ = start.size();
  std::memcpy(start.data(), &header_, sizeof header_);
  output_.append(start);
}

void Writer::write(records::Record record) {
  if (record.type() == records::RecordType::sample) note_sample_time(record);
  append_bytes(pending_, record.bytes());
  record_bytes_ += record.size();
  round_is_open_ = true;
  if (pending_.size() >= flush_threshold) flush(false);
}

void Writer::write(Bytes records) {
  while (!records.empty()) {
    const records::Record record(records.data());
    write(record);
    records = records.subspan(record.size());
  }
}

void Writer::note_sample_time(records::Record record) {
  const u64 time = decoder_.time_of(record);
  if (time == 0) return;
  run_.first_sample_time = std::min(time, run_.first_sample_time.value_or(time));
  run_.last_sample_time = std::max(time, run_.last_sample_time.value_or(time));
}

void Writer::end_round() {
  output_.take_path_if_due();
  if (round_is_open_) flush(true);
}

void Writer::flush(bool ends_round) {
  if (compressor_) compressor_->compress(pending_, compressed_);
  ByteBuffer& ready = compressor_ ? compressed_ : pending_;
  if (ends_round) {
    append(ready, perf_event_header{static_cast<u32>(records::RecordType::finished_round), 0,
                                    records::Record::header_size});
    round_is_open_ = false;
  }
  output_.append(ready);
  pending_.clear();
  compressed_.clear();
  if (!is_pipe()) commit_data();
}

void Writer::commit_data() {
  header_.data.size = output_.size() - header_.data.offset;
  write_header();
}

void Writer::finish(std::span<const records::RecordedBuildId> build_ids) {
  // perf takes a file with no data at all for one whose recorder was killed.
  if (round_is_open_ || record_bytes_ == 0) flush(true);
  if (is_pipe()) return;
  for (const records::RecordedBuildId& added : build_ids) run_.build_ids.push_back(added);
  header_.data = {first_record_offset_, output_.size() - first_record_offset_};
  append_features();
  write_header();
}

void Writer::append_features() {
  const FeatureBytes all = features();
  ByteBuffer table;
  ByteBuffer content;
  const u64 content_offset = output_.size() + all.size() * sizeof(Section);
  for (const auto& [feature, bytes] : all) {
    const auto bit = static_cast<u32>(feature);
    header_.feature_bits[bit / 64] |= u64{1} << bit % 64;
    append(table, Section{content_offset + content.size(), bytes.size()});
    append_bytes(content, bytes);
  }
  output_.append(table);
  output_.append(content);
}

void Writer::write_header() {
  output_.overwrite_start({reinterpret_cast<const u8*>(&header_), sizeof header_});
}

}  // namespace hotline::perfdata
