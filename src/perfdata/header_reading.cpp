#include "perfdata/header_reading.h"

#include <bit>
#include <limits>

#include <fmt/format.h>

#include "perfdata/attributes.h"
#include "perfdata/features.h"
#include "perfdata/not_a_recording.h"

namespace hotline::perfdata {
namespace {

void check_limit(u64 value, u64 limit, const char* what) {
  if (value <= limit) return;
  throw Malformed(fmt::format("it claims {} {}, and the limit is {}", value, what, limit));
}

Section read_section(FieldReader& fields) { return {fields.number<u64>(), fields.number<u64>()}; }

// Reads the parts of a seekable file that lie around its records.
class FileHeaderReader {
 public:
  FileHeaderReader(const InputFile& file, Notices& notices, RecordingStart& start)
      : file_(file), size_(*file.size()), notices_(notices), start_(start) {}

  void read() {
    read_fixed_part();
    read_events();
    start_.header.data = start_.records = stored_.data;
    if (stored_.data.size == 0) start_.records.size = open_ended;
    if (stored_.data.size != 0 && read_features()) return;
    start_.described_by_records = true;
    include_description_records();
  }

 private:
  FieldReader fields_in(Bytes bytes) const { return {bytes, start_.header.swapped}; }

  ByteBuffer read_whole(Section section, const char* what) const {
    if (section.fits_in(size_)) return file_.read(section);
    throw Malformed(
        fmt::format("it is cut short at byte {}, before the end of its {}", size_, what));
  }

  void read_fixed_part() {
    const ByteBuffer bytes = read_whole({0, sizeof stored_}, "header");
    FieldReader fields = fields_in(bytes);
    fields.seek(offsetof(StoredHeader, size));
    stored_.size = fields.number<u64>();
    stored_.attribute_size = fields.number<u64>();
    stored_.attributes = read_section(fields);
    stored_.data = read_section(fields);
    stored_.event_types = read_section(fields);
    if (stored_.data.offset >= open_ended || stored_.data.size >= open_ended) {
      throw Malformed("its records are said to lie where no file reaches");
    }
    if (stored_.size < sizeof stored_) return;
    for (u64& word : stored_.feature_bits) word = fields.number<u64>();
    // The bits are an array of `long`. Every perf records the host's name, which gives away a
    // 32-bit big-endian writer.
    constexpr u64 hostname = u64{1} << static_cast<u32>(Feature::hostname);
    if (fields.swapped() && (stored_.feature_bits[0] & hostname) == 0 &&
        (stored_.feature_bits[0] >> 32 & hostname) != 0) {
      for (u64& word : stored_.feature_bits) word = std::rotl(word, 32);
    }
  }

  void read_events() {
    if (stored_.attribute_size < PERF_ATTR_SIZE_VER0 + sizeof(Section)) {
      throw Malformed("its header gives no usable size for event attributes");
    }
    check_limit(stored_.attribute_size, limits::attribute_bytes, "bytes for an event");
    check_limit(stored_.attributes.size / stored_.attribute_size, limits::events, "events");
    const ByteBuffer bytes = read_whole(stored_.attributes, "event attributes");
    u64 id_count = 0;
    for (FieldReader fields = fields_in(bytes); fields.remaining() >= stored_.attribute_size;) {
      records::Event event =
          read_attribute(fields.take(stored_.attribute_size - sizeof(Section)), fields.swapped());
      const Section ids = read_section(fields);
      id_count += ids.size / sizeof(u64);
      check_limit(id_count, limits::event_ids, "event ids");
      if (ids.size != 0) read_ids(fields_in(read_whole(ids, "event ids")), event);
      start_.events.push_back(std::move(event));
    }
  }

  // Returns whether they were all there.
  bool read_features() {
    std::vector<Feature> present;
    for (u32 bit = 0; bit < feature_count; ++bit) {
      if ((stored_.feature_bits[bit / 64] >> bit % 64 & 1) != 0) present.push_back(Feature{bit});
    }
    const ByteBuffer table = file_.read({stored_.data.end(), present.size() * sizeof(Section)});
    FieldReader sections = fields_in(table);
    size_t found = 0;
    for (const Feature feature : present) {
      if (sections.remaining() < sizeof(Section)) break;
      const Section section = read_section(sections);
      if (!section.fits_in(size_)) continue;
      load_feature(feature, section);
      ++found;
    }
    if (found < present.size() && stored_.data.fits_in(size_)) {
      notices_.add(Severity::warning,
                   fmt::format("{} is cut short after its records: some of its description, such "
                               "as build ids, may be missing",
                               file_.name()));
    }
    return found != 0 && found == present.size();
  }

  void load_feature(Feature feature, Section section) {
    if (!is_interpreted(feature)) section.size = 0;
    feature_bytes_ += section.size;
    check_limit(feature_bytes_, limits::description_bytes, "bytes of description");
    start_.header.features[feature] = file_.read(section);
  }

  // Those that Writer puts between the attributes and the data.
  void include_description_records() {
    const u64 gap = stored_.attributes.end();
    const ByteBuffer type = file_.read({gap, sizeof(u32)});
    const bool has_description =
        gap <= stored_.data.offset && type.size() == sizeof(u32) &&
        records::RecordType{fields_in(type).number<u32>()} == records::RecordType::header_feature;
    if (has_description) start_.records = {gap, start_.records.end() - gap};
    if (stored_.data.size == 0 || (has_description && gap == stored_.data.offset)) {
      notices_.add(Severity::warning,
                   fmt::format("{} was not finished by its recorder, which was killed, ran out of "
                               "room or still runs: the last samples may be missing",
                               file_.name()));
    }
  }

  const InputFile& file_;
  u64 size_;
  Notices& notices_;
  RecordingStart& start_;
  StoredHeader stored_;
  u64 feature_bytes_ = 0;
};

}  // namespace

RecordingStart read_start(std::vector<InputFile>& files, Notices& notices) {
  RecordingStart start;
  ByteBuffer first = files.front().read({0, pipe_header_size});
  if (text_of(first).starts_with(archive::magic)) {
    if (!files.front().size()) files.front().spool(first);
    start.header.archive = std::move(files.front()).as_archive();
    files = open_recording_files(*start.header.archive);
    first = files.front().read({0, pipe_header_size});
  }
  InputFile& file = files.front();
  if (first.size() < pipe_header_size || !starts_like_a_recording(first)) {
    constexpr u64 enough_to_tell = 512;
    append_bytes(first, file.read({first.size(), enough_to_tell}));
    throw not_a_recording(file.name(), first);
  }
  // The older magic is the same in both byte orders, but the header's size is always small.
  start.header.swapped = load<u64>(&first[sizeof format_magic]) > std::numeric_limits<u32>::max();
  start.header.modified = std::chrono::floor<std::chrono::seconds>(file.modified()).count();
  FieldReader fields(Bytes(first).subspan(sizeof format_magic), start.header.swapped);
  if (fields.number<u64>() == pipe_header_size) {
    start.header.pipe_format = start.described_by_records = true;
    start.records = {pipe_header_size, open_ended};
    return start;
  }
  if (!file.size()) file.spool(first);
  FileHeaderReader(file, notices, start).read();
  return start;
}

}  // namespace hotline::perfdata
