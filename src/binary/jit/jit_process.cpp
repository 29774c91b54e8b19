#include "binary/jit/jit_process.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <sys/random.h>

#include "base/error.h"
#include "base/monotonic_time.h"
#include "binary/cache_layout.h"
#include "binary/jit/perf_map.h"

namespace hotline::binary {
namespace {

constexpr u64 nanoseconds_between_reads = 100'000'000;
// Sampled addresses are remembered this coarsely.
constexpr u64 sampled_block_size = 256;
// Each takes some 300 bytes of memory, from as few as six in the file.
constexpr size_t most_map_entries = 1 << 22;

BuildId cache_id_of(const std::string& map_path, const SampledMachine& machine) {
  if (!machine.live) {
    const auto listed = machine.build_ids.find(map_path);
    return listed != machine.build_ids.end() ? listed->second : BuildId();
  }
  std::array<u8, BuildId::max_size> random{};
  return getrandom(random.data(), random.size(), 0) > 0 ? BuildId(random) : BuildId();
}

SharedJitCode stand_in_for(const JitCode& latest, const JitCode& rival) {
  const u64 start = std::max(latest.start(), rival.start());
  return std::make_shared<JitCode>(start, std::min(latest.end(), rival.end()) - start,
                                   fmt::format("[ambiguous] {} or {}", rival.name, latest.name));
}

CodeHistory history_of(const std::vector<SharedJitCode>& pieces) {
  CodeHistory history;
  for (const SharedJitCode& code : pieces) history.add(code);
  return history;
}

}  // namespace

JitProcess::JitProcess(JitOrigin origin, const Module& java, const Context& context)
    : origin_(std::move(origin)),
      java_(java),
      context_(context),
      map_path_(fmt::format("/tmp/perf-{}.map", origin_.pid)),
      cache_id_(cache_id_of(map_path_, context.machine)),
      map_file_(places_of(cache_entry::jit_map, fmt::format("/tmp/perf-{}.map", origin_.inner_pid)),
                origin_.authorship) {}

std::vector<Place> JitProcess::places_of(std::string_view entry, const std::string& path) const {
  std::vector<Place> places;
  if (!context_.machine.live && !cache_id_.empty()) {
    places.push_back(context_.cached_file(cache_id_, entry));
  }
  places.push_back({origin_.root, path});
  // An agent outside the container may have written the map, under the pid that it sees.
  // An archive is of another machine, whose pids mean nothing here.
  const bool is_elsewhere = !origin_.root.archive && (!origin_.root.is_ours() || path != map_path_);
  if (entry == cache_entry::jit_map && is_elsewhere) places.push_back({.path = map_path_});
  return places;
}

void JitProcess::announce_dump(std::string_view path) {
  const std::lock_guard lock(mutex_);
  if (dump_file_) return;
  dump_file_.emplace(places_of(cache_entry::jitdump, std::string(path)), origin_.authorship);
  if (last_read_time_) read_news();
}

bool JitProcess::has_dump() const {
  const std::lock_guard lock(mutex_);
  return dump_file_.has_value();
}

void JitProcess::note_runtime(const KnownRuntime& runtime) {
  const std::lock_guard lock(mutex_);
  runtime_ = &runtime;
}

void JitProcess::note_replaced(const std::string& object) {
  const std::lock_guard lock(mutex_);
  replaced_object_ = object;
}

SharedJitCode JitProcess::on_sample(u64 address, u64 time) {
  const std::lock_guard lock(mutex_);
  if (is_due_for_reading(time)) {
    last_read_time_ = time;
    read_news();
  }
  if (context_.machine.live) {
    sampled_blocks_.insert(address / sampled_block_size);
    sampled_blocks_.insert((address - 1) / sampled_block_size);  // It may be a return address.
  }
  const bool can_compare_times = context_.machine.monotonic_clock && !has_cpu_timestamps_;
  return can_compare_times ? dump_.at_time(address, time) : nullptr;
}

// A sample keeps the code that it is given, so a jitdump must have been read after it was taken.
bool JitProcess::is_due_for_reading(u64 sample_time) const {
  if (!last_read_time_ || sample_time > *last_read_time_ + nanoseconds_between_reads) return true;
  return context_.machine.live && context_.machine.monotonic_clock && dump_file_ &&
         sample_time > known_until_;
}

void JitProcess::catch_up() {
  const std::lock_guard lock(mutex_);
  if (last_read_time_) read_news();
}

void JitProcess::end() {
  const std::lock_guard lock(mutex_);
  if (!context_.machine.live) return;
  if (last_read_time_) read_news();
  has_ended_ = true;
  map_file_.close();
  if (dump_file_) dump_file_->close();
  origin_.root_folder = nullptr;
  dump_parser_ = {};
  map_ = history_of(sampled_part_of(map_));
  dump_ = history_of(sampled_part_of(dump_));
}

void JitProcess::disown_files() {
  const std::lock_guard lock(mutex_);
  has_ended_ = is_disowned_ = true;
  map_ = {};
  dump_ = {};
}

void JitProcess::read_news() {
  if (has_ended_) return;
  known_until_ = monotonic_time();
  const bool map_has_news = read_map();
  if (read_dump() || map_has_news) ++context_.names_version;
  if (context_.machine.live) return;
  map_file_.close();
  if (dump_file_) dump_file_->close();
}

bool JitProcess::read_map() {
  const std::optional<GrowingFile::News> news = is_map_too_long_ ? std::nullopt : map_file_.read();
  if (!news) return false;
  if (news->starts_over) {
    map_ = {};
    map_entries_ = 0;
  }
  std::string_view text = news->text;
  // While the process runs, a last line without its end is still being written.
  if (context_.machine.live) text = text.substr(0, text.rfind('\n') + 1);
  const size_t room = most_map_entries - map_entries_;
  const std::vector<SharedJitCode> pieces = parse_perf_map(text, room + 1);
  map_file_.consume(text);
  // Later entries override earlier ones, so a part of the map could give wrong names.
  if (pieces.size() > room) {
    map_ = {};
    is_map_too_long_ = true;
    map_file_.close();
    return true;
  }
  map_entries_ += pieces.size();
  for (const SharedJitCode& code : pieces) map_.add(code);
  return true;
}

bool JitProcess::read_dump() {
  const auto news = dump_file_ && !dump_damage_ ? dump_file_->read() : std::nullopt;
  if (!news) return false;
  if (news->starts_over) {
    dump_ = {};
    dump_parser_ = {};
  }
  ByteCursor cursor(bytes_of(news->text));
  std::vector<SharedJitCode> pieces;
  try {
    dump_parser_.parse(cursor, pieces);
  } catch (const Malformed& error) {
    dump_damage_ = error.what();
  }
  has_cpu_timestamps_ = dump_parser_.has_cpu_timestamps();
  for (const SharedJitCode& code : pieces) dump_.add(code);
  dump_file_->consume(std::string_view(news->text).substr(0, cursor.position()));
  return true;
}

const JitCode* JitProcess::code_at(u64 address) {
  const std::lock_guard lock(mutex_);
  // The unwinder asks for the code of a batch's samples before they are noted.
  if (dump_file_ && !dump_.latest_at(address) &&
      monotonic_time() > known_until_ + nanoseconds_between_reads / 10) {
    read_news();
  }
  const bool is_dumped = dump_.latest_at(address) != nullptr;
  const CodeHistory& history = is_dumped ? dump_ : map_;
  const SharedJitCode latest = history.latest_at(address);
  if (!latest) return nullptr;
  // Live, samples are recent, and so belong to the map's latest entry.
  const SharedJitCode rival =
      context_.machine.live && !is_dumped ? nullptr : history.rival_at(address);
  SharedJitCode& answer = answers_[{latest, rival}];
  if (!answer) answer = rival ? stand_in_for(*latest, *rival) : latest;
  return answer.get();
}

std::vector<const Symbol*> JitProcess::functions() const {
  const std::lock_guard lock(mutex_);
  std::vector<const Symbol*> list;
  list.reserve(answers_.size());
  for (const auto& [question, code] : answers_) list.push_back(&code->symbol);
  std::ranges::sort(list, {},
                    [](const Symbol* one) { return std::pair(one->start, one->linkage_name); });
  return list;
}

const SourceFunction* JitProcess::script_function_named(std::string_view announced) {
  std::optional<ScriptFunction> parsed = parse_v8_name(announced);
  if (!parsed) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = script_functions_.try_emplace(*std::move(parsed));
  const auto& [name, file, script, line, column] = entry->first;
  if (is_new) entry->second = {name, name, {file, line, column}};
  return &entry->second;
}

bool JitProcess::has_found_files() const {
  return map_file_.was_found() || (dump_file_ && dump_file_->was_found());
}

const KnownRuntime* JitProcess::silent_runtime() const {
  if (runtime_ == nullptr || runtime_->jit_remedy.empty() || has_found_files()) return nullptr;
  const bool is_read = runtime_->name == "Java" && java_.function_at(ElfAddress()) != nullptr;
  return is_read || !map_file_.search().first_refusal().empty() ? nullptr : runtime_;
}

const KnownRuntime* JitProcess::runtime_to_set_up() const {
  const std::lock_guard lock(mutex_);
  return silent_runtime();
}

Diagnosis JitProcess::why_no_names() const {
  const std::lock_guard lock(mutex_);
  if (is_disowned_) return {.reason = "a later process with the same pid overwrote its JIT map"};
  if (is_map_too_long_) {
    return {.reason = fmt::format("its JIT map has more than {} entries, which is the limit",
                                  most_map_entries)};
  }
  if (dump_damage_) return {.reason = "its jitdump is damaged: " + *dump_damage_};
  if (has_found_files()) {
    return {.reason = "the runtime has announced no code at these addresses"};
  }
  Diagnosis diagnosis{"no JIT map or jitdump was found", map_file_.search().searched()};
  if (const KnownRuntime* runtime = silent_runtime()) {
    diagnosis.reason += fmt::format(" for the code that {} generated", runtime->name);
    diagnosis.remedy = runtime->jit_remedy;
  } else if (runtime_ == nullptr) {
    diagnosis.remedy = "have whatever generates the code write /tmp/perf-PID.map or a jitdump";
  }
  if (!replaced_object_.empty()) {
    diagnosis.reason = fmt::format(
        "anonymous memory has replaced the code of {}, and could not be shown to be a copy of it",
        replaced_object_);
    diagnosis.remedy =
        "a copy is named if hotline samples the process and may read its memory; generated code "
        "needs a JIT map";
  }
  if (dump_file_) {
    std::ranges::copy(dump_file_->search().searched(), std::back_inserter(diagnosis.searched));
  }
  if (const std::string& refusal = map_file_.search().first_refusal(); !refusal.empty()) {
    diagnosis.reason = fmt::format("its JIT map is not trusted ({})", refusal);
    diagnosis.remedy = context_.machine.live ? "have the process itself, or root, write the map"
                                             : "use -f to read it whoever wrote it, and whenever";
  }
  return diagnosis;
}

JitProcess::Files JitProcess::sampled_files() {
  const std::lock_guard lock(mutex_);
  read_news();
  return {format_perf_map(sampled_part_of(map_)),
          format_jitdump(sampled_part_of(dump_), has_cpu_timestamps_)};
}

std::optional<Place> JitProcess::map_place() const {
  const std::lock_guard lock(mutex_);
  return map_file_.place();
}

std::optional<Place> JitProcess::dump_place() const {
  const std::lock_guard lock(mutex_);
  return dump_file_ ? dump_file_->place() : std::nullopt;
}

std::vector<SharedJitCode> JitProcess::sampled_part_of(const CodeHistory& history) const {
  const std::set<u64> blocks(sampled_blocks_.begin(), sampled_blocks_.end());
  std::vector<SharedJitCode> pieces;
  std::ranges::copy_if(history.all(), std::back_inserter(pieces), [&](const SharedJitCode& code) {
    const auto next = blocks.lower_bound(code->start() / sampled_block_size);
    return next != blocks.end() && *next * sampled_block_size < code->end();
  });
  return pieces;
}

}  // namespace hotline::binary
