#include "perfdata/record_counts.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/printable.h"
#include "base/string_tools.h"
#include "records/side_band.h"

namespace hotline::perfdata {
namespace {

std::string record_type_name(records::RecordType type) {
  constexpr std::string_view kernel_types =
      "MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START "
      "LOST_SAMPLES SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE "
      "AUX_OUTPUT_HW_ID CALLCHAIN_DEFERRED";
  constexpr std::string_view recorder_types =
      "ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE "
      "AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV "
      "FEATURE COMPRESSED FINISHED_INIT COMPRESSED2 BPF_METADATA SCHEDSTAT_CPU SCHEDSTAT_DOMAIN";
  constexpr auto first_of_recorder = static_cast<u32>(records::RecordType::header_attr);
  const auto number = static_cast<u32>(type);
  const bool from_kernel = number < first_of_recorder;
  const std::vector<std::string_view> names =
      split(from_kernel ? kernel_types : recorder_types, ' ');
  const size_t index = number - (from_kernel ? 1 : first_of_recorder);
  return index < names.size() ? std::string(names[index]) : fmt::format("TYPE_{}", number);
}

std::string count_line(std::string_view name, u64 count) {
  return fmt::format("{:>16} events: {:10}", name, count);
}

}  // namespace

void RecordCounts::add(records::Batch batch) {
  total_ += batch.size();
  for (const records::Record record : batch) {
    ++types_[record.type()];
    try {
      add_to_event(record);
    } catch (const Malformed&) {
      ++malformed_;
    }
  }
}

void RecordCounts::add_to_event(records::Record record) {
  if (record.type() == records::RecordType::sample) {
    decoder_.decode_sample(record, sample_);
    ++events_[sample_.event].samples;
  } else if (record.type() == records::RecordType::lost_samples) {
    const auto event = decoder_.event_with_id(decoder_.decode_sample_id(record).id);
    events_[event.value_or(0)].lost_samples += records::decode_lost(record).count;
  }
}

std::string RecordCounts::text() const {
  std::string text = "\nAggregated stats:\n" + count_line("TOTAL", total_) + '\n';
  const auto add_share = [&](std::string_view name, u64 count) {
    text += fmt::format("{}  ({:4.1f}%)\n", count_line(name, count), 100.0 * count / total_);
  };
  for (const auto& [type, count] : types_) add_share(record_type_name(type), count);
  if (malformed_ != 0) add_share("MALFORMED", malformed_);
  for (size_t index = 0; index < events_.size(); ++index) {
    const auto [samples, lost_samples] = events_[index];
    if (samples == 0 && lost_samples == 0) continue;
    text += printable(run_.events[index].name) + " stats:\n";
    if (samples != 0) text += count_line("SAMPLE", samples) + '\n';
    if (lost_samples != 0) text += count_line("LOST_SAMPLES", lost_samples) + '\n';
  }
  return text;
}

}  // namespace hotline::perfdata
