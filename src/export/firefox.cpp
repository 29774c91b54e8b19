// The format is tables, each stored as an object of equally long columns. A thread's samples point
// to its stacks, those to frames, those to functions, and those to resources, which are libraries.
// Strings and libraries are shared by all threads. The profiler upgrades old versions as it loads.

#include "export/firefox.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <initializer_list>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "base/version.h"
#include "export/code_names.h"
#include "export/json.h"
#include "export/numbering.h"
#include "export/redaction.h"
#include "export/stack_translator.h"

namespace hotline::exports {
namespace {

constexpr int processed_format_version = 56;
constexpr int gecko_format_version = 31;

double milliseconds(double nanoseconds) { return std::round(nanoseconds / 1e3) / 1e3; }

class ColumnTable {
 public:
  ColumnTable(std::initializer_list<const char*> names) : names_(names), columns_(names.size()) {}

  // A cell for each column. Returns the row's number.
  template <typename... Cells>
  u32 add(const Cells&... cells) {
    auto column = columns_.begin();
    ((column++)->emplace_back(cells), ...);
    return columns_.front().size() - 1;
  }

  Json take() {
    Json table{{"length", columns_.front().size()}};
    for (size_t index = 0; index < names_.size(); ++index) {
      table[names_[index]] = std::move(columns_[index]);
    }
    return table;
  }

 private:
  std::vector<const char*> names_;
  std::vector<Json::array_t> columns_;
};

// By CodeKind.
Json firefox_categories() {
  constexpr auto kinds =
      std::to_array<std::pair<const char*, const char*>>({{"Other", "grey"},
                                                          {"Program", "yellow"},
                                                          {"Library", "blue"},
                                                          {"Kernel", "orange"},
                                                          {"JIT", "green"},
                                                          {"Waiting", "purple"}});
  Json categories;
  for (const auto& [name, colour] : kinds) {
    categories.push_back({{"name", name}, {"color", colour}, {"subcategories", {"Other"}}});
  }
  return categories;
}

// Breakpad reads the first 16 bytes of a build id as a little-endian GUID, and adds an age of 0.
std::string breakpad_id(const BuildId& build_id) {
  std::array<u8, 16> guid{};
  std::copy_n(build_id.bytes().begin(), std::min(build_id.bytes().size(), guid.size()),
              guid.begin());
  std::reverse(guid.begin(), guid.begin() + 4);
  std::swap(guid[4], guid[5]);
  std::swap(guid[6], guid[7]);
  return fmt::format("{:02X}0", fmt::join(guid, ""));
}

// Addresses count from where a library's first byte is loaded. The profiler holds them in 32 bits,
// and takes -1 for none.
i64 relative_address(const binary::Module& module, std::optional<ElfAddress> address) {
  const std::optional<ElfAddress> base = module.address_of(FileOffset(0));
  if (!address || !base || *address - *base > INT32_MAX) return -1;
  return static_cast<i64>(*address - *base);
}

// One thread's samples of one metric.
struct Track {
  struct Moment {
    u64 time = 0;
    u64 period = 0;
    profile::StackId stack = profile::empty_stack;
  };

  process::ThreadLabel thread;  // As it was last called.
  profile::MetricIndex metric = 0;
  std::vector<Moment> moments;  // In the order of time.
};

// In the order of their first samples.
std::vector<Track> tracks_of(const Subject& subject) {
  std::vector<Track> tracks;
  Numbering<std::tuple<u32, i32, i32, profile::MetricIndex>> numbers;
  subject.snapshot->timeline.for_each([&](const profile::TimedCount& timed) {
    const profile::Count& count = timed.count;
    if (std::ranges::count(subject.metrics, count.metric) == 0) return;
    const process::ThreadLabel& thread = subject.snapshot->threads[count.thread];
    const auto [number, is_new] =
        numbers.add({thread.recording, thread.pid, thread.tid, count.metric});
    if (is_new) tracks.push_back({thread, count.metric});
    Track& track = tracks[number];
    if (track.thread.serial != thread.serial) track.thread = thread;
    track.moments.push_back({timed.time, static_cast<u64>(count.weight.period), count.stack});
  });
  for (Track& track : tracks) std::ranges::stable_sort(track.moments, {}, &Track::Moment::time);
  return tracks;
}

// What the threads share.
struct FirefoxTables {
  analysis::FrameNames names;
  Numbering<std::string> strings;
  Numbering<std::tuple<std::string, std::string>> library_numbers;  // By name and build id.
  FlatSet<u32> source_files;                                        // Among the strings.
  Json libraries = Json::array();

  u32 text(std::string_view raw) { return strings(printable(raw)); }

  u32 source_file(std::string_view path) { return *source_files.insert(text(path)).first; }

  u32 library_of(const binary::Module& module) {
    const std::string name = printable(module.name());
    const std::string path = printable(module.path());
    const BuildId id = module.build_id();
    const auto [number, is_new] = library_numbers.add({name, id.hex()});
    if (is_new) {
      libraries.push_back({{"name", name},
                           {"path", path},
                           {"debugName", name},
                           {"debugPath", path},
                           {"breakpadId", breakpad_id(id)},
                           {"codeId", id.empty() ? Json() : Json(id.hex())},
                           {"arch", nullptr}});
    }
    return number;
  }
};

// One thread's stacks, and the tables beneath them.
class FirefoxStacks {
 public:
  FirefoxStacks(FirefoxTables& shared, const profile::Snapshot& snapshot)
      : shared_(shared), translator_(snapshot.stacks, no_prefix) {}

  u32 number_of(profile::StackId stack) {
    return translator_.translate(stack, [this](u32 prefix, const profile::Frame& frame) {
      for (const u32 row : frames_at(frame)) {
        prefix = stacks_.add(row, prefix == no_prefix ? Json() : Json(prefix));
      }
      return prefix;
    });
  }

  void move_into(Json& thread) {
    thread["stackTable"] = stacks_.take();
    thread["frameTable"] = frames_.take();
    thread["funcTable"] = functions_.take();
    thread["resourceTable"] = resources_.take();
    thread["nativeSymbols"] = symbols_.take();
  }

 private:
  static constexpr u32 no_prefix = UINT32_MAX;

  // Outermost first.
  const std::vector<u32>& frames_at(const profile::Frame& frame) {
    std::vector<u32>& rows = frame_rows_[frame];
    if (!rows.empty()) return rows;
    const std::span<const analysis::NamedFrame> levels = shared_.names[frame];
    const binary::Module& module = *levels.back().module;
    const u32 library = shared_.library_of(module);
    const i64 address = relative_address(module, module.address_of(frame.code_offset()));
    const Json symbol = address < 0 ? Json() : symbol_of(levels.back(), library);
    for (const analysis::NamedFrame& code : std::views::reverse(levels)) {
      rows.push_back(frames_.add(address, rows.size(), static_cast<int>(kind_of(module)), 0,
                                 function_of(code, library), symbol, 0,
                                 code.line == 0 ? Json() : Json(code.line), nullptr));
    }
    return rows;
  }

  u32 function_of(const analysis::NamedFrame& code, u32 library) {
    constexpr int library_resource = 1;
    const auto [resource, is_new_resource] = resource_numbers_.add(library);
    if (is_new_resource) {
      resources_.add(library, shared_.text(code.module->name()), nullptr, library_resource);
    }
    const u32 name = shared_.strings(function_or_object(code));
    const auto [function, is_new] = function_numbers_.add({resource, name});
    if (is_new) {
      functions_.add(name, false, false, resource,
                     code.file.empty() ? Json() : Json(shared_.source_file(code.file)), nullptr,
                     nullptr);
    }
    return function;
  }

  // By it, the profiler tells which frames were inlined into one function.
  Json symbol_of(const analysis::NamedFrame& code, u32 library) {
    if (code.symbol == nullptr) return {};
    const i64 start = relative_address(*code.module, code.symbol->start);
    const auto [symbol, is_new] = symbol_numbers_.add({library, start});
    if (is_new) symbols_.add(library, start, shared_.text(code.function), code.symbol->size);
    return symbol;
  }

  FirefoxTables& shared_;
  StackTranslator translator_;
  FlatMap<profile::Frame, std::vector<u32>> frame_rows_;
  Numbering<u32> resource_numbers_;
  Numbering<std::pair<u32, u32>> function_numbers_;
  Numbering<std::pair<u32, i64>> symbol_numbers_;

  ColumnTable stacks_{"frame", "prefix"};
  ColumnTable frames_{"address",      "inlineDepth",   "category", "subcategory", "func",
                      "nativeSymbol", "innerWindowID", "line",     "column"};
  ColumnTable functions_{"name",     "isJS",       "relevantForJS", "resource",
                         "fileName", "lineNumber", "columnNumber"};
  ColumnTable resources_{"lib", "name", "host", "type"};
  ColumnTable symbols_{"libIndex", "address", "name", "functionSize"};
};

class FirefoxWriter {
 public:
  explicit FirefoxWriter(const Subject& subject)
      : subject_(subject),
        shared_{{*subject.snapshot->modules, subject.naming(true)}},
        tracks_(tracks_of(subject)) {
    shared_.names.prepare(*subject.snapshot);
    for (const Track& track : tracks_) {
      note_periods(track);
      const process::ThreadLabel& thread = track.thread;
      std::string& name = process_names_[{thread.recording, thread.pid}];
      if (name.empty() || thread.tid == thread.pid) name = printable(thread.comm);
    }
    std::ranges::sort(tracks_, {}, [](const Track& track) {
      return std::tuple(track.thread.recording, track.thread.pid, track.thread.tid, track.metric);
    });
    interval_ = usual_interval();
  }

  // A thread at a time, since a tree of JSON values is several times as large as its text.
  std::string write() {
    std::string text;
    for (const Track& track : tracks_) {
      if (&track != &tracks_.front()) text += ',';
      text += thread_of(track).dump();
    }
    Json about = meta();
    std::vector<std::string> strings = shared_.strings.keys();
    if (subject_.redact) redact_shared(about["product"], strings);
    text.insert(0, fmt::format(R"({{"meta":{},"threads":[)", about.dump()));
    return text += fmt::format(R"(],"libs":{},"shared":{{"stringArray":{}}}}})"
                               "\n",
                               shared_.libraries.dump(), Json(strings).dump());
  }

 private:
  void redact_shared(Json& product, std::vector<std::string>& strings) {
    std::vector<std::string*> paths;
    std::vector<std::string*> texts{product.get_ptr<std::string*>()};
    for (u32 index = 0; index < strings.size(); ++index) {
      (shared_.source_files.contains(index) ? paths : texts).push_back(&strings[index]);
    }
    for (Json& library : shared_.libraries) {
      for (const char* key : {"path", "debugPath"})
        paths.push_back(library[key].get_ptr<std::string*>());
    }
    redact(paths, texts);
  }

  void note_periods(const Track& track) {
    const u64 first =
        first_periods_.try_emplace(track.metric, track.moments.front().period).first->second;
    const auto differs = [first](const Track::Moment& moment) { return moment.period != first; };
    if (std::ranges::any_of(track.moments, differs)) weighed_events_.insert(track.metric);
  }

  // The usual time between two samples of a running thread, in nanoseconds.
  double usual_interval() const {
    constexpr double millisecond = 1e6;
    std::vector<u64> gaps;
    for (const Track& track : tracks_) {
      if (track.metric != subject_.metrics.front()) continue;
      const bool is_clock = subject_.metric(track.metric).is_time();
      for (u64 last = 0; const Track::Moment& moment : track.moments) {
        if (is_clock) gaps.push_back(moment.period);
        if (!is_clock && last != 0 && moment.time > last) gaps.push_back(moment.time - last);
        last = moment.time;
      }
    }
    if (gaps.empty()) return millisecond;
    const auto median = gaps.begin() + gaps.size() / 2;
    std::ranges::nth_element(gaps, median);
    return std::max<double>(*median, millisecond / 1000);
  }

  Json meta() const {
    const records::RunDescription& run = *subject_.snapshot->run;
    Json meta{{"version", gecko_format_version},
              {"preprocessedProfileVersion", processed_format_version},
              {"product", printable(subject_.name)},
              {"importedFrom", fmt::format("hotline {}", version())},
              {"interval", interval_ / 1e6},
              {"startTime", milliseconds(subject_.start().value_or(0))},
              {"processType", 0},
              {"stackwalk", 1},
              {"symbolicated", true},
              {"usesOnlyOneStackType", true},
              {"sourceCodeIsNotOnSearchfox", true},
              {"sampleUnits", {{"time", "ms"}, {"eventDelay", "ms"}, {"threadCPUDelta", "ns"}}},
              {"categories", firefox_categories()},
              {"markerSchema", Json::array()}};
    if (!run.os_release.empty()) meta["oscpu"] = "Linux " + printable(run.os_release);
    if (!run.cpu_description.empty()) meta["CPUName"] = printable(run.cpu_description);
    if (run.cpus_online != 0) meta["logicalCPUs"] = run.cpus_online;
    return meta;
  }

  // Ids must be unique, and may be any text. Equal ones in other recordings or events get a suffix.
  std::string id_of(i32 id, const Track& track) const {
    std::string text = std::to_string(id);
    if (track.thread.recording != 0) text += fmt::format(".{}", track.thread.recording);
    if (track.metric != subject_.metrics.front()) text += fmt::format("/{}", track.metric);
    return text;
  }

  Json samples_of(const Track& track, FirefoxStacks& stacks) const {
    const profile::Metric metric = subject_.metric(track.metric);
    const bool has_times = metric.event == nullptr || metric.event->has(PERF_SAMPLE_TIME);
    const u64 start = subject_.snapshot->spans[track.thread.recording].first;
    const auto column = [&](const auto& cell_of) {
      Json::array_t cells;
      cells.reserve(track.moments.size());
      for (const Track::Moment& moment : track.moments) cells.emplace_back(cell_of(moment));
      return cells;
    };
    Json samples{{"length", track.moments.size()}};
    samples["stack"] = column([&](const auto& moment) { return stacks.number_of(moment.stack); });
    size_t index = 0;
    samples["time"] = column([&](const auto& moment) {
      return milliseconds(has_times ? std::max(moment.time, start) - start : index++ * interval_);
    });
    // From a clock's periods, the profiler draws a thread as idle between bursts of samples.
    if (metric.is_time()) samples["threadCPUDelta"] = column(std::mem_fn(&Track::Moment::period));
    // The profiler has no unit for events, and shows a number of them as so many samples.
    const bool is_weighed = weighed_events_.contains(track.metric);
    const auto weight_of = [&](const Track::Moment& moment) {
      return metric.is_time() ? Json(moment.period / 1e6) : Json(moment.period);
    };
    samples["weight"] = is_weighed ? Json(column(weight_of)) : Json();
    samples["weightType"] = is_weighed && metric.is_time() ? "tracing-ms" : "samples";
    return samples;
  }

  Json thread_of(const Track& track) {
    const process::ThreadLabel& label = track.thread;
    const std::string event = subject_.metrics.size() == 1
                                  ? ""
                                  : " (" + printable(subject_.metric(track.metric).name) + ")";
    Json thread{{"name", printable(label.comm) + event},
                {"processName", process_names_.at({label.recording, label.pid}) + event},
                {"pid", id_of(label.pid, track)},
                {"tid", id_of(label.tid, track)},
                {"isMainThread", label.pid == label.tid},
                {"processType", "default"},
                {"processStartupTime", 0},
                {"processShutdownTime", nullptr},
                {"registerTime", 0},
                {"unregisterTime", nullptr},
                {"pausedRanges", Json::array()},
                {"markers",
                 ColumnTable{"name", "startTime", "endTime", "phase", "category", "data"}.take()}};
    FirefoxStacks stacks(shared_, *subject_.snapshot);
    Json samples = samples_of(track, stacks);
    stacks.move_into(thread);
    thread["samples"] = std::move(samples);
    return thread;
  }

  const Subject& subject_;
  FirefoxTables shared_;
  std::vector<Track> tracks_;
  FlatMap<std::pair<u32, i32>, std::string> process_names_;  // By recording and pid.
  FlatMap<records::EventIndex, u64> first_periods_;
  FlatSet<records::EventIndex> weighed_events_;  // Those whose periods are not all equal.
  double interval_ = 0;
};

}  // namespace

std::string firefox_profile(const Subject& subject) { return FirefoxWriter(subject).write(); }

}  // namespace hotline::exports
