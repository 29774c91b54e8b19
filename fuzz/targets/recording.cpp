// perf.data files and pipes, through ingest, into a profile and the text of `script`.

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "fuzz/targets/sandbox.h"
#include "fuzz/targets/targets.h"
#include "ingest/ingest.h"
#include "perfdata/header_text.h"
#include "perfdata/reader.h"
#include "perfdata/record_counts.h"
#include "profile/profile.h"
#include "text/script/script_sink.h"

namespace hotline::fuzz {
namespace {

// A compressed input may rightly hold millions.
constexpr size_t most_records_read = 20'000;

void require_printable(std::string_view text) {
  require(std::ranges::none_of(
      text, [](u8 byte) { return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f; }));
}

// Null if the input is a file by its header, or would not fit in a pipe.
Descriptor pipe_holding(Bytes input) {
  constexpr size_t pipe_capacity = 64 << 10;
  if (input.size() < perfdata::pipe_header_size || input.size() > pipe_capacity ||
      load<u64>(&input[sizeof perfdata::format_magic]) != perfdata::pipe_header_size) {
    return {};
  }
  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_NONBLOCK) == 0);
  Descriptor reading_end(ends[0]);
  const Descriptor writing_end(ends[1]);
  return write_all(writing_end.get(), input) == 0 ? std::move(reading_end) : Descriptor();
}

text::ScriptStyle all_that_was_sampled(const records::RunDescription& run) {
  text::ScriptStyle style{.records = {true, true, true, true}};
  const std::array<std::pair<u64, const char*>, 8> fields{{
      {PERF_SAMPLE_IP, "+srcline,+misc,+dsoff"},
      {PERF_SAMPLE_ADDR, "+addr"},
      {PERF_SAMPLE_DATA_SRC, "+data_src"},
      {PERF_SAMPLE_WEIGHT_STRUCT, "+weight,+ins_lat"},
      {PERF_SAMPLE_REGS_USER, "+uregs"},
      {PERF_SAMPLE_REGS_INTR, "+iregs"},
      {PERF_SAMPLE_BRANCH_STACK, "+brstacksym"},
      {PERF_SAMPLE_DATA_PAGE_SIZE, "+data_page_size"},
  }};
  for (const auto& [sampled, request] : fields) {
    if (run.events.front().has(sampled)) style.fields.apply(request);
  }
  if (run.clock_reference) style.fields.apply("+tod");
  return style;
}

void read_recording(const std::string& path) {
  Notices notices;
  perfdata::Reader reader(path, notices);
  const auto run = std::make_shared<records::RunDescription>(reader.description());
  require_printable(perfdata::header_text(reader.header(), *run));

  binary::SymbolOptions symbols = Sandbox::instance().symbol_options();
  symbols.kallsyms = symbols.symfs + "/kallsyms";
  const auto modules = std::make_shared<binary::ModuleTable>(
      symbols, binary::SampledMachine{.architecture = run->architecture()}, notices);
  perfdata::RecordCounts counts(*run);
  profile::Profile profile(run, modules, {.labels = profile::LabelKinds().set()});
  text::ScriptSink script(*run, *modules, all_that_was_sampled(*run), require_printable);

  ingest::Ingest ingest(*run, *modules, notices, {&profile, &script});
  for (size_t records = 0; records < most_records_read;) {
    const std::optional<records::Batch> batch = reader.next_batch();
    if (!batch) break;
    counts.add(*batch);
    ingest.consume(*batch);
    records += batch->size();
  }
  ingest.finish();
  script.flush();
  script.explain_gaps(notices);
  require_printable(counts.text());

  const profile::Snapshot snapshot = profile.snapshot();
  double counted = 0;
  for (const profile::Count& count : snapshot.counts) counted += count.weight.samples;
  require(counted == static_cast<double>(snapshot.total.samples));
}

}  // namespace

void fuzz_recording(Bytes input) {
  const Descriptor pipe = pipe_holding(input);
  try {
    read_recording(pipe ? fmt::format("/proc/self/fd/{}", pipe.get())
                        : Sandbox::instance().store(input));
  } catch (const Error& refusal) {
    require(!refusal.message().empty());
  }
}

}  // namespace hotline::fuzz
