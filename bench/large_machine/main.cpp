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
#include "base/parallel.h"
#include "capture/opening/attributes.h"
#include "capture/opening/cpu_rings.h"
#include "capture/opening/perf_event.h"
#include "capture/opening/sustainable_rate.h"
#include "capture/rings/ring_source.h"
#include "capture/system/this_machine.h"
#include "capture/waits/wall_events.h"
#include "commands/console.h"
#include "commands/top/top_session.h"
#include "large_machine/machine.h"
#include "profile/wait_label.h"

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
struct Arrivals final : records::RecordSource, profile::SampleSink {
  explicit Arrivals(records::RecordSource& rings) : source(rings) {}

  records::RecordSource& source;
  u64 samples = 0;
  u64 running_time = 0;
  u64 records = 0;
  u64 lost = 0;
  u64 bytes = 0;
  std::atomic<u64> published_bytes = 0;

  const records::RunDescription& description() const override { return source.description(); }
  std::optional<records::Batch> next_batch() override {
    const std::optional<records::Batch> batch = source.next_batch();
    for (const records::Record record : batch.value_or(records::Batch())) {
      if (record.type() == records::RecordType::lost) continue;
      ++records;
      bytes += record.size();
    }
    return batch;
  }

  void on_sample(const profile::Sample& sample) override {
    ++samples;
    if (!profile::WaitLabel::of(sample.labels).is_waiting()) running_time += sample.fields.period;
  }
  void on_losses(const profile::Losses& losses) override { lost = losses.records; }
  void on_batch_end() override { published_bytes = bytes; }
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

std::vector<std::string> notices_of(const Notices& notices) {
  std::vector<std::string> texts;
  for (const Notice& notice : notices.list(false)) texts.push_back(notice.text);
  return texts;
}

// As a live source would open them. Returns the sizes of their rings.
capture::StreamRings describe_events(const capture::Request& asked, records::RunDescription& run,
                                     Notices& notices) {
  constexpr capture::StreamRings rings_for_streams{512 << 10, 1 << 20};
  const capture::Request request =
      capture::with_sustainable_rate(asked, Machine::cpus, usable_cpus(), notices);
  std::vector specs{capture::event_spec("cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK)};
  capture::set_attributes(specs, request, capture::Scope::Kind::cpus,
                          {.kernel = true, .reports_build_ids = true}, notices);
  run.completes_stacks = request.call_graph.reaches_deeper;
  if (run.completes_stacks) capture::add_stack_streams(specs, request, rings_for_streams, notices);
  for (records::EventIndex index = 0; index < specs.size(); ++index) {
    run.events.push_back(capture::described_event(specs, index));
    run.events.back().ids = {capture::unused_event_id()};
  }
  if (request.wall) capture::add_wall_events(run.events);
  if (run.completes_stacks) return rings_for_streams;
  return {capture::suitable_ring_size(bytes_per_second(specs), Machine::cpus)};
}

void run_top(Settings& settings, const std::filesystem::path& object) {
  const auto notices = std::make_shared<Notices>();
  records::RunDescription run = capture::describe_this_machine();
  const capture::StreamRings ring_sizes = describe_events(settings.top.request, run, *notices);
  Workload workload(object, settings.folder);
  SyntheticRings rings(run.events.front(), Machine::cpus, ring_sizes);
  Machine machine(run.events, workload, rings);
  const double own_megabytes = resident_megabytes();
  const double cpu_before = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  const double start = seconds_on(CLOCK_MONOTONIC);

  capture::ReaderOptions reading;
  if (settings.unpaced) reading.pause = milliseconds(2);
  capture::RingSource source(run, rings, reading);
  source.add_own_records(machine.describe_services());
  Arrivals arrivals(source);
  session::Pipeline pipeline(arrivals, settings.top.symbols, notices);
  commands::TopSession top(settings.top, pipeline, {"a made-up machine", Machine::cpus}, notices);
  session::LiveRun::Work work = top.work();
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
        {"cpus_accounted", static_cast<double>(arrivals.running_time) / machine.nanoseconds()},
        {"notices", notices_of(*notices)},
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
