// `hotline top` itself, from the ring reader to the screen, on the rings of a made-up machine.
// It takes top's options and a few of its own. When the machine stops, it writes figures as JSON.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

#include <nlohmann/json.hpp>
#include <sched.h>
#include <unistd.h>

#include "base/file.h"
#include "base/huge_page_new.h"
#include "capture/opening/attributes.h"
#include "capture/opening/cpu_rings.h"
#include "capture/rings/ring_source.h"
#include "capture/system/this_machine.h"
#include "commands/console.h"
#include "commands/top/top_session.h"
#include "large_machine/machine.h"

namespace hotline::bench {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

struct Settings {
  commands::TopOptions top;
  std::string folder;
  double seconds = 10;
  bool unpaced = false;
  std::optional<int> writer_cpu;

  explicit Settings(std::span<const std::string> arguments) {
    commands::Options options;
    top.declare(options);
    options.text("--folder", "FOLDER", folder, "An empty one, for the objects and figures.json");
    options.number("--seconds", "SECONDS", seconds, "For how long the machine runs");
    options.flag("--unpaced", unpaced, "Its time passes as fast as top takes the records");
    options.number("--writer-cpu", "CPU", writer_cpu, "The CPU of the thread that fills the rings");
    top.settle(options.parse(arguments));
  }
};

// Counts what came through, independently of the profile.
struct Arrivals final : profile::SampleSink {
  u64 samples = 0;
  u64 records = 0;
  u64 lost = 0;
  u64 bytes = 0;
  std::atomic<u64> published_bytes = 0;

  void on_sample(const profile::Sample& sample) override {
    ++samples;
    count(sample.record);
  }
  void on_record(const records::SideBand& record) override {
    if (record.type() != records::RecordType::lost) count(record.record);
  }
  void on_losses(const profile::Losses& losses) override { lost = losses.records; }
  void on_batch_end() override { published_bytes = bytes; }

  void count(records::Record record) {
    ++records;
    bytes += record.size();
  }
};

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double resident_megabytes() {
  const std::string sizes = *read_file("/proc/self/statm");
  return std::stod(sizes.substr(sizes.find(' '))) * getpagesize() / (1 << 20);
}

struct Writing {
  double cpu_seconds = 0;
  std::vector<double> peak_megabytes;  // In each 24th of the run.
};

// Stands in for the kernel on all the CPUs, until the time is up.
Writing fill_rings(const Settings& settings, Machine& machine, SyntheticRings& rings,
                   const Arrivals& arrivals) {
  constexpr u64 most_bytes_under_way = 16 << 20;
  constexpr size_t parts = 24;
  if (settings.writer_cpu) {
    cpu_set_t only{};
    CPU_SET(*settings.writer_cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
  }
  const Clock::time_point start = Clock::now();
  const auto end = static_cast<u64>(settings.seconds * 1e9);
  Writing writing{.peak_megabytes = std::vector<double>(parts)};
  for (Clock::time_point measured; machine.nanoseconds() < end && !rings.stopped();) {
    if (Clock::now() - measured > milliseconds(20)) {
      double& peak = writing.peak_megabytes[machine.nanoseconds() / (end / parts + 1)];
      peak = std::max(peak, resident_megabytes());
      measured = Clock::now();
    }
    if (!settings.unpaced) {
      std::this_thread::sleep_until(start + std::chrono::nanoseconds(machine.nanoseconds()));
    } else if (machine.bytes() - arrivals.published_bytes > most_bytes_under_way) {
      std::this_thread::sleep_for(milliseconds(1));
      continue;
    }
    machine.run_one_slice();
  }
  rings.stop();
  writing.cpu_seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  return writing;
}

void run_top(Settings& settings, const std::filesystem::path& object) {
  const auto notices = std::make_shared<Notices>();
  std::vector specs{capture::event_spec("cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK)};
  capture::set_attributes(specs, settings.top.request, capture::Scope::Kind::cpus,
                          {.kernel = true, .reports_build_ids = true}, *notices);
  records::RunDescription run = capture::describe_this_machine();
  run.events = {specs.front().event};

  Workload workload(object, settings.folder);
  SyntheticRings rings(run.events.front(), Machine::cpus,
                       capture::suitable_ring_size(bytes_per_second(specs), Machine::cpus));
  Machine machine(run.events.front(), workload, rings);
  const double own_megabytes = resident_megabytes();
  const double cpu_before = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  const double start = seconds_on(CLOCK_MONOTONIC);

  capture::ReaderOptions reading;
  if (settings.unpaced) reading.pause = milliseconds(2);
  capture::RingSource source(run, rings, reading);
  source.add_own_records(machine.describe_services());
  session::Pipeline pipeline(source, settings.top.symbols, notices);
  commands::TopSession top(settings.top, pipeline, {"a made-up machine", Machine::cpus}, notices);
  session::LiveRun::Work work = top.work();
  Arrivals arrivals;
  work.sinks.push_back(&arrivals);

  auto writer = std::async(std::launch::async,
                           [&] { return fill_rings(settings, machine, rings, arrivals); });
  auto feeding = std::async(std::launch::async, [&] {
    pipeline.run(work.sinks, work.options);
    Writing writing = writer.get();
    for (double& peak : writing.peak_megabytes) peak -= own_megabytes;
    const nlohmann::json figures{
        {"samples_written", machine.samples()},
        {"samples_counted", arrivals.samples},
        {"records_written", machine.records()},
        {"records_read", arrivals.records},
        {"lost", arrivals.lost},
        {"seconds", seconds_on(CLOCK_MONOTONIC) - start},
        {"cpu_seconds", seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_before - writing.cpu_seconds},
        {"peak_megabytes", writing.peak_megabytes}};
    replace_file(settings.folder + "/figures.json", figures.dump() + "\n");
    work.on_end("the machine has stopped");
  });
  top.show();
  rings.stop();
  feeding.get();
  top.finish([] {});
}

}  // namespace
}  // namespace hotline::bench

int main(int argc, char** argv) {
  try {
    hotline::bench::Settings settings(std::vector<std::string>(argv + 1, argv + argc));
    const auto program = std::filesystem::read_symlink("/proc/self/exe");
    hotline::bench::run_top(settings, program.parent_path() / "large_machine_object.so");
  } catch (const std::exception& error) {
    hotline::commands::tell(error.what());
    std::quick_exit(1);
  }
  std::quick_exit(0);
}
