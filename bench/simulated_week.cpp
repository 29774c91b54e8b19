// The flight recorder, rotation and --push together, on a made-up machine whose time passes as fast
// as they take its records. One process runs at a time, each with a binary that never ran before.
// It works in the current folder, and prints its figures as JSON.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <random>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <unistd.h>

#include "base/huge_page_new.h"
#include "binary/file_search.h"
#include "capture/opening/attributes.h"
#include "capture/system/system_files.h"
#include "capture/system/this_machine.h"
#include "commands/console.h"
#include "commands/options.h"
#include "push/pusher.h"
#include "session/record/flight_recorder.h"
#include "session/record/recording_sink.h"

namespace hotline::bench {
namespace {

// Of large_machine/object.s, whose first function is the outermost.
constexpr u64 functions = 128;
constexpr u64 function_bytes = 256;
constexpr u64 frame_bytes = 256;
constexpr size_t depth = 4;
constexpr u64 code_start = 0x400000;
constexpr u64 samples_a_second = 10;

class MadeUpDays final : public records::RecordSource {
 public:
  MadeUpDays(const std::string& object, u64 seconds, u64 binaries)
      : object_(*read_file(object)), seconds_(seconds), binaries_(binaries) {
    const auto file = binary::FileSearch().try_place(
        {.path = object}, [](const auto& /*file*/) { return std::nullopt; });
    build_id_place_ = object_.find(text_of(file->build_id().bytes()));
    code_offset_ = file->find_section(".text")->offset;

    Notices notices;
    std::vector specs{
        capture::event_spec("cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK)};
    capture::set_attributes(
        specs,
        {.frequency = samples_a_second,
         .call_graph = {.mode = capture::CallGraphMode::dwarf, .stack_size = depth * frame_bytes}},
        capture::Scope::Kind::cpus, {.kernel = true, .reports_build_ids = true}, notices);
    run_.events = {specs.front().event};
    run_.events.front().ids = {1};
  }

  u64 now() const { return start_ + second_ * one_second; }
  u64 second() const { return second_; }
  const records::RunDescription& description() const override { return run_; }

  // Each is one second.
  std::optional<records::Batch> next_batch() override {
    if (second_ == seconds_) return std::nullopt;
    bytes_.clear();
    records::Encoder output(run_.events.front(), bytes_);
    if (second_ * binaries_ / seconds_ >= started_) start_next_process(output);
    for (u64 index = 0; index < samples_a_second; ++index)
      add_sample(output, now() + (index + 1) * one_second / (samples_a_second + 1));
    ++second_;
    batch_.clear();
    for (size_t next = 0; next < bytes_.size(); next += batch_.back().size())
      batch_.emplace_back(&bytes_[next]);
    return batch_;
  }

 private:
  // No real process has such an id.
  i32 pid() const { return static_cast<i32>(5'000'000 + started_); }
  static std::string path_of(u64 number) {
    return std::filesystem::absolute(fmt::format("program{}", number));
  }

  void start_next_process(records::Encoder& output) {
    constexpr u64 files_kept = 20;
    if (started_ != 0)
      output.exit({pid(), 1, pid(), 1, now()},
                  {.pid = pid(), .tid = pid(), .time = now(), .id = 1});
    const std::string path = path_of(++started_);
    std::memcpy(&object_[build_id_place_], &started_, sizeof started_);
    replace_file(path, object_);
    std::filesystem::remove(path_of(started_ - files_kept));
    const records::SampleId id{.pid = pid(), .tid = pid(), .time = now(), .id = 1};
    output.fork({pid(), 1, pid(), 1, now()}, id);
    output.comm({pid(), pid(), true, base_name(path)}, id);
    output.mmap({.pid = pid(),
                 .tid = pid(),
                 .start = ProcessAddress(code_start),
                 .size = functions * function_bytes,
                 .offset = code_offset_,
                 .build_id = BuildId(bytes_of(object_).subspan(build_id_place_, BuildId::max_size)),
                 .protection = PROT_READ | PROT_EXEC,
                 .flags = MAP_PRIVATE,
                 .path = path},
                id);
  }

  void add_sample(records::Encoder& output, u64 time) {
    constexpr size_t stack_pointer = 7;
    constexpr size_t instruction_pointer = 8;
    constexpr size_t frame_words = frame_bytes / sizeof(u64);
    const auto any_code = [this] {
      return code_start + (1 + random_() % (functions - 1)) * function_bytes + 16;
    };
    std::array<u64, depth * frame_words> stack{};
    for (size_t caller = 1; caller < depth; ++caller)
      stack[caller * frame_words - 1] = caller + 1 < depth ? any_code() : code_start + 16;
    const u64 mask = run_.events.front().attr.sample_regs_user;
    std::vector<u64> registers(std::popcount(mask));
    registers[stack_pointer] = 0x7ffd'0000'0000;
    registers[instruction_pointer] = any_code();

    records::SampleRecord sample{{.pid = pid(), .tid = pid(), .time = time, .id = 1}};
    sample.mode = records::CpuMode::user;
    sample.ip = ProcessAddress(registers[instruction_pointer]);
    sample.period = one_second / samples_a_second;
    sample.user_registers = {PERF_SAMPLE_REGS_ABI_64, mask,
                             PackedArray<u64>(std::span<const u64>(registers))};
    sample.user_stack = PackedArray<u64>(std::span<const u64>(stack)).bytes();
    output.sample(sample);
  }

  std::string object_;
  size_t build_id_place_ = 0;
  FileOffset code_offset_;
  u64 seconds_;
  u64 binaries_;
  records::RunDescription run_ = capture::describe_this_machine();
  u64 start_ = monotonic_time();
  u64 second_ = 0;
  u64 started_ = 0;
  std::minstd_rand random_;
  ByteBuffer bytes_;
  std::vector<records::Record> batch_;
};

struct Watcher final : profile::SampleSink {
  Watcher(const MadeUpDays& source, const binary::ModuleTable& table)
      : days(source), modules(table) {}

  const MadeUpDays& days;
  const binary::ModuleTable& modules;
  u64 samples = 0;
  u64 wrong_stacks = 0;
  size_t most_modules = 0;
  std::vector<double> megabytes;  // The most in each day.

  void on_sample(const profile::Sample& sample) override {
    ++samples;
    const bool is_right =
        sample.stack.size() == depth &&
        modules[sample.stack.back().frame.module].name() == sample.thread.label.comm;
    wrong_stacks += is_right ? 0 : 1;
  }

  void on_batch_end() override {
    if (days.second() % 600 != 1) return;
    most_modules = std::max(most_modules, modules.all().size());
    megabytes.resize(days.second() / 86400 + 1);
    megabytes.back() =
        std::max(megabytes.back(), capture::status_number(getpid(), "VmRSS").value_or(0) / 1024.0);
  }
};

void simulate(std::span<const std::string> arguments) {
  u64 hours = u64{7} * 24;
  u64 binaries = 10'000;
  bool retires = true;
  commands::Options options;
  options.number("--hours", "HOURS", hours, "For how long the machine runs");
  options.number("--binaries", "NUMBER", binaries, "How many programs run in that time");
  options.flag("--retire", retires, "Retire modules, unless --no-retire");
  options.parse(arguments);

  MadeUpDays days(
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("large_machine_object.so"),
      hours * 3600, binaries);
  const auto notices = std::make_shared<Notices>();
  session::Pipeline pipeline(days, {.preload_kernel = false}, notices);
  const auto now = [&days] { return days.now(); };
  const session::RecordingControls controls{.now = now,
                                            .announce = [](const std::string& /*news*/) {}};
  session::FlightRecorder flight(
      {.path = "flight.data", .window = 60 * one_second, .controls = controls}, pipeline, notices,
      {});
  session::RecordingSink pieces({.path = "perf.data",
                                 .skip_cache = true,
                                 .most_files = 2,
                                 .rotation = session::Rotation{.period = 3600 * one_second},
                                 .controls = controls},
                                pipeline, notices);
  pieces.output().begin({});
  u64 samples_pushed = 0;
  push::Pusher pusher(
      {.now = now}, pipeline.description(), pipeline.modules(),
      [&](const push::Outbox::Request& request) { samples_pushed += request.samples; });
  Watcher watcher(days, *pipeline.modules());

  pipeline.run({&flight, &pieces, &pusher, &watcher}, {.retires_modules = retires});
  pusher.finish();
  pieces.finish();
  flight.finish();
  const nlohmann::json figures{
      {"samples", watcher.samples},           {"samples_pushed", samples_pushed},
      {"wrong_stacks", watcher.wrong_stacks}, {"module_ids", pipeline.modules()->ids_used()},
      {"most_modules", watcher.most_modules}, {"megabytes", watcher.megabytes}};
  commands::print(figures.dump() + "\n");
}

}  // namespace
}  // namespace hotline::bench

int main(int argc, char** argv) {
  try {
    hotline::bench::simulate(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    hotline::commands::tell(error.what());
    std::quick_exit(1);
  }
  std::quick_exit(0);
}
