#include "push/pusher.h"

#include <random>

#include <fmt/format.h>
#include <protozero/pbf_builder.hpp>

#include "export/pprof.h"
#include "profile/wait_label.h"

namespace hotline::push {
namespace {

// The messages of Pyroscope's push.v1 and types.v1, with the numbers of their fields.
enum class PushRequestField : protozero::pbf_tag_type { series = 1 };
enum class SeriesField : protozero::pbf_tag_type { labels = 1, samples = 2 };
enum class LabelField : protozero::pbf_tag_type { name = 1, value = 2 };
enum class RawSampleField : protozero::pbf_tag_type { raw_profile = 1, id = 2 };

// The processes past these are counted together.
constexpr size_t most_series = 500;

// A request that is sent again keeps its ids, so the server can tell.
std::string random_uuid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), random() & 0xffff,
                     random() & 0xfff, 0x8000 | (random() & 0x3fff), random() & 0xffff, random());
}

}  // namespace

Pusher::Pusher(PushOptions options, std::shared_ptr<const records::RunDescription> run,
               std::shared_ptr<const binary::ModuleTable> modules,
               std::function<void(Outbox::Request)> deliver)
    : options_(std::move(options)),
      run_(std::move(run)),
      modules_(std::move(modules)),
      deliver_(std::move(deliver)),
      timer_(*run_->timer()) {
  options_.labels["__name__"] = "process_cpu";
  open_.span.first = options_.now();
}

void Pusher::on_sample(const profile::Sample& sample) {
  const bool is_idle = sample.fields.tid == 0 || profile::WaitLabel::of(sample.labels).is_waiting();
  if (sample.metric != timer_ || is_idle) return;
  ++open_.samples;
  for (const profile::SampledFrame& caller : sample.stack)
    open_.modules.insert(caller.frame.module);
  series_of(sample.thread).on_sample(sample);
}

profile::Profile& Pusher::series_of(const process::Thread& thread) {
  profile::Profile*& series = open_.by_thread[thread.label.serial];
  if (series != nullptr) return *series;
  Labels labels = labels_of_process(thread, run_->hostname, options_.labels);
  if (open_.series.size() >= most_series && !open_.series.contains(labels)) {
    for (const char* name : {"service_name", "process", "cgroup"}) {
      if (!options_.labels.contains(name)) labels[name] = "[others]";
    }
  }
  series = &open_.series.try_emplace(std::move(labels), run_, modules_).first->second;
  return *series;
}

// While the last interval is still being named, this one grows longer.
void Pusher::on_batch_end() {
  if (options_.now() - open_.span.first >= options_.interval && !naming_.is_running())
    end_interval();
}

void Pusher::mark_modules(binary::ModuleSet& in_use) {
  in_use.insert(open_.modules.begin(), open_.modules.end());
  if (naming_.is_running()) in_use.insert(closed_.modules.begin(), closed_.modules.end());
}

void Pusher::end_interval() {
  const u64 now = open_.span.last = options_.now();
  closed_ = std::exchange(open_, Interval{.span = {.first = now}});
  if (closed_.samples != 0) naming_.start([this] { deliver_({encode(closed_), closed_.samples}); });
}

std::string Pusher::encode(Interval& interval) const {
  auto run = std::make_shared<records::RunDescription>(*run_);
  run->clock_reference = {CLOCK_MONOTONIC, time_of_day_at(interval.span.first),
                          interval.span.first};
  std::string bytes;
  protozero::pbf_builder<PushRequestField> request(bytes);
  for (auto& [labels, profile] : std::exchange(interval.series, {})) {
    auto snapshot = std::make_shared<profile::Snapshot>(profile.snapshot());
    snapshot->run = run;
    snapshot->spans = {interval.span};
    protozero::pbf_builder<SeriesField> series(request, PushRequestField::series);
    for (const auto& [name, value] : labels) {
      protozero::pbf_builder<LabelField> label(series, SeriesField::labels);
      label.add_string(LabelField::name, name);
      label.add_string(LabelField::value, value);
    }
    protozero::pbf_builder<RawSampleField> sample(series, SeriesField::samples);
    sample.add_bytes(RawSampleField::raw_profile,
                     exports::pprof_profile_for_store(
                         {.snapshot = snapshot, .metrics = {timer_}, .inlined = options_.inlined}));
    sample.add_string(RawSampleField::id, random_uuid());
  }
  return bytes;
}

void Pusher::finish() {
  naming_.wait();
  end_interval();
  naming_.wait();
}

}  // namespace hotline::push
