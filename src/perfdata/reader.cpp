#include "perfdata/reader.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/parallel.h"
#include "perfdata/description_records.h"
#include "perfdata/event_names.h"
#include "perfdata/features.h"
#include "perfdata/header_reading.h"
#include "perfdata/record_pass.h"

namespace hotline::perfdata {

class Reader::State {
 public:
  State(const std::string& path, Notices& notices, ReaderOptions options)
      : options_(options), files_(open_recording_files(path, options.force)), context_{notices} {
    try {
      start_ = read_start(files_, notices);
      context_.swapped = start_.header.swapped;
      run_.events = std::move(start_.events);
      if (can_rewind()) run_.written_ns = files_.front().modified().count();
      feeds_ = open_feeds();
      describe();
    } catch (const Malformed& damage) {
      throw Error(fmt::format("cannot read {}: {}", files_.front().name(), damage.what()),
                  "copy or record it again");
    }
  }

  const records::RunDescription& description() const { return run_; }
  const FileHeader& header() const { return start_.header; }
  std::span<const InputFile> files() const { return files_; }
  bool can_rewind() const { return files_.front().size().has_value(); }

  ReadProgress progress() const {
    ReadProgress progress{context_.bytes_read};
    for (const InputFile& file : files_) {
      if (file.size()) progress.total_bytes = progress.total_bytes.value_or(0) + *file.size();
    }
    return progress;
  }

  std::optional<records::Batch> next_batch() {
    if (!pass_) start_pass();
    return pass_->next_batch();
  }

  void rewind() {
    if (!can_rewind()) {
      throw Error("a pipe cannot be read twice", "save the recording to a file first");
    }
    pass_.reset();
    context_.bytes_read = 0;
    feeds_ = open_feeds();
  }

 private:
  Feeds open_feeds() {
    Feeds feeds;
    for (const InputFile& file : files_) {
      const Section records = feeds.empty() ? start_.records : Section{0, open_ended};
      feeds.push_back(std::make_unique<BlockFeed>(file, records, context_));
    }
    return feeds;
  }

  // Copying small samples costs less than fetching them from another core's cache.
  bool is_worth_a_thread(const InputFile& file) const {
    constexpr u64 least_size = 1 << 20;
    const auto has_large_samples = [](const records::Event& event) {
      return event.has(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK);
    };
    // `perf record --threads` writes a file for each CPU, and one for the header.
    return files_.size() <= usable_cpus() + 1 && file.size() > least_size && usable_cpus() > 1 &&
           (start_.header.features.contains(Feature::compressed) ||
            std::ranges::any_of(run_.events, has_large_samples));
  }

  void start_pass() {
    for (size_t index = 0; index < files_.size(); ++index) {
      if (is_worth_a_thread(files_[index])) feeds_[index]->read_in_background();
    }
    pass_.emplace(std::move(feeds_), run_, context_, options_.sorted);
  }

  void describe() {
    DescriptionCollector collector(start_.header, run_);
    if (start_.described_by_records) collect_until_first_sample(collector);
    if (run_.events.empty()) throw Malformed("it ends before it describes any event");
    for (const auto& [feature, bytes] : start_.header.features) {
      if (bytes.empty()) continue;  // perf leaves one so when it cannot find out.
      try {
        apply_feature(feature, {bytes, context_.swapped}, run_);
      } catch (const Malformed& damage) {
        context_.notices.add(Severity::warning,
                             fmt::format("the {} section of {} is damaged: {}", name_of(feature),
                                         files_.front().name(), damage.what()));
      }
    }
    collector.apply_names();
    name_unnamed_events(run_);
  }

  void collect_until_first_sample(DescriptionCollector& collector) {
    bool sampled = false;
    for (u64 held = 0; !sampled && held < limits::description_bytes;) {
      const Block& block = feeds_.front()->look_ahead();
      if (block.empty()) return;
      held += sizeof block + block.bytes.size() + block.payload.size();
      block.for_each([&](records::Record record) {
        sampled |= record.type() == records::RecordType::sample;
        collector.add(record, block.payload);
      });
      if (context_.pool.bytes_in_use() > limits::description_bytes) return;
    }
  }

  ReaderOptions options_;
  std::vector<InputFile> files_;
  StreamContext context_;
  RecordingStart start_;
  records::RunDescription run_;
  Feeds feeds_;  // Until the pass takes them.
  std::optional<RecordPass> pass_;
};

Reader::Reader(const std::string& path, Notices& notices, ReaderOptions options)
    : state_(std::make_unique<State>(path, notices, options)) {}

Reader::~Reader() = default;

const records::RunDescription& Reader::description() const { return state_->description(); }
std::optional<records::Batch> Reader::next_batch() { return state_->next_batch(); }
const FileHeader& Reader::header() const { return state_->header(); }
std::span<const InputFile> Reader::files() const { return state_->files(); }
ReadProgress Reader::progress() const { return state_->progress(); }
bool Reader::can_rewind() const { return state_->can_rewind(); }
void Reader::rewind() { state_->rewind(); }

}  // namespace hotline::perfdata
