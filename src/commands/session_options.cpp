#include "commands/session_options.h"

#include <fmt/format.h>

#include "base/string_tools.h"
#include "commands/wall_options.h"
#include "session/live/live_loop.h"

namespace hotline::commands {
namespace {

void add_thread_ids(std::string_view text, std::vector<std::string>& ids) {
  for (const std::string_view word : split(text, ',')) {
    const std::optional<i32> id = parse_number<i32>(word);
    if (!id) throw UsageError(fmt::format("'{}' is not an id", word), "give numbers, as in 12,34");
    ids.push_back(std::to_string(*id));
  }
}

int parse_compression_level(std::optional<std::string_view> text) {
  if (text && text->starts_with('=')) text->remove_prefix(1);
  const std::optional<int> level = parse_number<int>(text.value_or("1"));
  if (!level || *level < 0 || *level > 22) {
    throw Error(fmt::format("'{}' is no level of compression", *text), "give one from 1 to 22");
  }
  return *level;
}

}  // namespace

void declare_input_options(Options& options, session::InputOptions& input) {
  options.value(
      "-i,--input", "FILE",
      [&input](std::string_view path) {
        if (!input.path.empty() && input.path != path) {
          throw UsageError("this command reads one recording, and -i names two",
                           "give one; report, annotate, export and locks merge several");
        }
        input.path = path;
      },
      "The recording (default: a pipe on standard input, else perf.data); - is standard input");
  options.flag("-f,--force", input.force, "Read a file that belongs to another user");
}

void declare_input_options(Options& options, session::InputListOptions& inputs) {
  options.value(
      "-i,--input", "FILE", [&inputs](std::string_view path) { inputs.paths.emplace_back(path); },
      "The recording (default: a pipe on standard input, else perf.data); repeat it to merge");
  options.flag("-f,--force", inputs.force, "Read a file that belongs to another user");
}

void take_recording_operand(const std::vector<std::string>& operands,
                            session::InputOptions& input) {
  if (operands.size() + (input.path.empty() ? 0 : 1) > 1) {
    throw UsageError(fmt::format("unexpected argument '{}'", operands.back()),
                     "name one recording");
  }
  if (!operands.empty()) input.path = operands.front();
}

void declare_hybrid_option(Options& options, bool& merge_core_types) {
  options.flag("--hybrid-merge", merge_core_types,
               "Count all types of core together, unless --no-hybrid-merge");
}

void declare_filter_options(Options& options, session::SampleFilter& samples) {
  options.value(
      "--time", "RANGES",
      [&samples](std::string_view text) { samples.times = session::TimeRanges(text); },
      "Only samples in these times: START,STOP in seconds, 0%-10%, or 10%/2");
  options.value(
      "-C,--cpu", "CPUS",
      [&samples](std::string_view text) {
        const std::optional<std::vector<u32>> list = parse_cpu_list(text);
        if (!list) throw UsageError(fmt::format("'{}' is not a list of CPUs", text), "write 0-3,8");
        std::vector<std::string>& cpus = samples.filter.values[analysis::Field::cpu];
        cpus.clear();
        for (const u32 cpu : *list) cpus.push_back(std::to_string(cpu));
      },
      "Only samples on these CPUs, such as 0-3,8");
  declare_state_option(options, samples.filter);
  options.value(
      "--pid", "PIDS",
      [&samples](std::string_view text) {
        add_thread_ids(text, samples.filter.values[analysis::Field::tgid]);
      },
      "Only these processes");
  options.value(
      "--tid", "TIDS",
      [&samples](std::string_view text) {
        add_thread_ids(text, samples.filter.values[analysis::Field::tid]);
      },
      "Only these threads");
}

void declare_recorder_options(Options& options, session::RecorderSetup& setup) {
  session::RecordingOptions& recording = setup.recording;
  options.section("Output");
  options.value(
      "-o,--output", "FILE",
      [&recording](std::string_view name) {
        if (name.empty()) throw Error("the file's name is empty");
        recording.path = name;
      },
      recording.path.empty()
          ? "Save the samples as a recording"
          : fmt::format("The recording, or - for a pipe (default {})", recording.path));
  options.attached_value(
      "-z,--compression-level", "LEVEL",
      [&recording](auto level) { recording.compression_level = parse_compression_level(level); },
      "Compress with zstd, at a level from 1 (the default) to 22");
  options.flag("-N,--no-buildid-cache", recording.skip_cache,
               "Keep no copies of the sampled binaries in ~/.debug");
  options.flag("-q,--quiet", setup.quiet, "Say nothing unless something goes wrong");
  options.flag("-v,--verbose", setup.verbose, "Explain the fallbacks that were taken");
}

void declare_delay_option(Options& options, double& seconds) {
  const auto store = [&seconds](std::string_view text) {
    seconds = parse_number<double>(text).value_or(0);
    if (seconds >= session::LiveLoop::shortest_delay) return;
    throw Error(fmt::format("'{}' is not a usable delay", text),
                fmt::format("give {} seconds or more", session::LiveLoop::shortest_delay));
  };
  options.value("-d,--delay", "SECONDS", store, "Time between refreshes (default 1)");
}

}  // namespace hotline::commands
