#include "export/html/profile_page.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/printable.h"
#include "export/code_names.h"
#include "export/html/cache_line_data.h"
#include "export/html/listing_data.h"
#include "export/html/page.h"
#include "export/html/scope_data.h"
#include "export/html/timeline_data.h"
#include "records/event_stacks.h"

namespace hotline::exports {
namespace {

// What a page holds at full detail. Events share the bytes.
constexpr size_t most_table_rows = 500;
constexpr size_t most_listing_bytes = 3'000'000;
constexpr size_t most_timeline_bytes = 4'000'000;
constexpr size_t most_cache_lines = 50;

constexpr size_t most_thread_scopes = 8;
constexpr size_t listed_by_self = 30;
constexpr size_t listed_by_total = 15;
constexpr size_t longest_listed_callee = 100;

// The names of the event's threads, the busiest first.
std::vector<std::string> thread_names(const profile::Snapshot& snapshot,
                                      records::EventIndex event) {
  std::vector<profile::Weight> weights(snapshot.threads.size());
  for (const profile::Count& count : snapshot.counts) {
    if (count.metric == event) weights[count.thread] += count.weight;
  }
  std::map<std::string, double> periods;
  for (size_t thread = 0; thread < weights.size(); ++thread) {
    if (weights[thread].samples > 0) {
      periods[snapshot.threads[thread].comm] += weights[thread].period;
    }
  }
  std::vector<std::string> names;
  for (const auto& [name, period] : periods) names.push_back(name);
  std::ranges::stable_sort(names, std::greater(), [&](const auto& name) { return periods[name]; });
  return names;
}

Json facts_of(const Subject& subject) {
  const records::RunDescription& run = *subject.snapshot->run;
  const std::pair<const char*, std::string> known[] = {
      {"Recording", subject.name},
      {"Command", subject.redact ? "" : fmt::to_string(fmt::join(run.command_line, " "))},
      {"Host", subject.redact ? "" : run.hostname},
      {"Kernel", run.os_release},
      {"Architecture", run.machine},
      {"Processor", run.cpu_description},
      {"CPUs", run.cpus_online == 0 ? "" : std::to_string(run.cpus_online)},
      {"Left out", subject.redact ? "Command lines, the host name, private folders and kernel "
                                    "addresses. --no-redact keeps them."
                                  : ""}};
  constexpr size_t longest_fact = 2000;
  Json facts = Json::array();
  for (const auto& [label, value] : known) {
    if (value.empty()) continue;
    facts.push_back(Json::array({label, clip_to_width(printable(value), longest_fact)}));
  }
  return facts;
}

// Analyses once, and then gives the data at any detail.
class ProfilePage {
 public:
  ProfilePage(const Subject& subject, const PageOptions& options)
      : subject_(subject), options_(options), annotator_(options.annotator) {
    for (const records::EventIndex event : subject.metrics) add_event(event);
  }

  // The busiest thread's name says more than "perf.data" does.
  std::string title() const {
    const std::vector<std::string>& threads = events_.front().threads;
    return (threads.empty() ? "" : threads.front() + " · ") + subject_.name;
  }

  size_t boxes() const {
    size_t most = 0;
    for (const Event& event : events_) most = std::max(most, event.scopes.front().boxes());
    return most;
  }

  Json data(PageDetail detail) const {
    NameTable names;
    Json page{{"kind", "profile"},
              {"facts", facts_of(subject_)},
              {"nanoseconds", subject_.snapshot->elapsed},
              {"lost", subject_.snapshot->total.lost},
              {"hasSource", options_.style.source},
              {"percentType", options_.style.percent_type.name()}};
    if (subject_.start()) page["start"] = *subject_.start() / 1'000'000;
    for (const Event& event : events_) page["events"].push_back(event_data(event, names, detail));
    if (options_.cache_lines) {
      page["cacheLines"] =
          cache_line_data(*options_.cache_lines, names, part_of(most_cache_lines, detail.tables));
    }
    page["names"] = names.take();
    return page;
  }

 private:
  struct Listing {
    const analysis::NamedFrame* function;
    Json data;
    size_t bytes;
  };

  struct Event {
    records::EventIndex index;
    std::vector<std::string> threads;
    std::vector<Scope> scopes;      // All threads, and then the busiest names.
    std::vector<Listing> listings;  // Hottest first.
    std::optional<PageTimeline> timeline;
  };

  void add_event(records::EventIndex index) {
    const records::Event* sampled = subject_.metric(index).event;
    analysis::HotSpotQuery query{.metrics = {index},
                                 .keys = {analysis::Field::dso, analysis::Field::function},
                                 .attribution = subject_.attribution,
                                 .calls = analysis::CallGraphStyle(),
                                 .inlined = subject_.inlined,
                                 .children = sampled == nullptr || records::has_stacks(*sampled),
                                 .waits = subject_.waits()};
    query.filter.parked = analysis::Parked::folded;
    Event& event = events_.emplace_back(Event{index, thread_names(*subject_.snapshot, index)});
    event.scopes.emplace_back(finder_.find(subject_.snapshot, query));
    if (std::ranges::any_of(event.scopes[0].rows(), &analysis::HotSpot::parked_threads)) {
      analysis::HotSpotQuery parked = query;
      parked.filter.parked = analysis::Parked::only;
      event.scopes.emplace_back(finder_.find(subject_.snapshot, parked));
    }
    for (const std::string& thread : event.threads) {
      if (event.threads.size() == 1 || event.scopes.size() > most_thread_scopes) break;
      query.filter.values[analysis::Field::comm] = {thread};
      event.scopes.emplace_back(finder_.find(subject_.snapshot, query));
    }
    for (const analysis::HotSpot* row : event.scopes[0].hottest(listed_by_self, listed_by_total)) {
      add_listing(event, row->place->code);
    }
    if (PageTimeline::is_possible(subject_, index)) event.timeline.emplace(subject_, event.scopes);
  }

  void add_listing(Event& event, const analysis::NamedFrame& code) {
    const std::optional<analysis::FunctionRef> function = analysis::function_of(code);
    if (!function) return;
    Json data;
    try {
      data = listing_data(
          annotator_.annotate(subject_.snapshot,
                              {*function, event.index, {}, subject_.attribution.as_sampled},
                              analysis::WithSource::yes),
          options_.style, subject_.redact && kind_of(*code.module) == CodeKind::kernel);
    } catch (const Error& error) {
      data = {{"error", printable(error.message())}};
    }
    const size_t bytes = data.dump().size();
    event.listings.push_back({&code, std::move(data), bytes});
  }

  Json event_data(const Event& event, NameTable& names, PageDetail detail) const {
    const profile::Metric described = subject_.metric(event.index);
    Json data{{"name", printable(described.name)},
              {"isTime", described.is_time()},
              {"listings", Json::object()}};
    const double whole = std::max(event.scopes.front().whole().samples, 1.0);
    const bool has_timeline = event.timeline && !event.timeline->empty();
    std::vector<u32> page_boxes;
    for (const Scope& scope : event.scopes) {
      const bool is_timed = has_timeline && &scope == &event.scopes.front();
      const double of_event = std::max(scope.whole().samples / whole, 0.1);
      data["scopes"].push_back(scope.data(names, part_of(most_table_rows, detail.tables * of_event),
                                          detail.boxes, is_timed ? &page_boxes : nullptr));
    }
    if (has_timeline) {
      data["timeline"] = event.timeline->data(
          names, page_boxes, part_of(most_timeline_bytes, detail.tables / events_.size()));
    }
    size_t room = part_of(most_listing_bytes, detail.tables / events_.size());
    for (const Listing& listing : event.listings) {
      if (listing.bytes > room) continue;
      room -= listing.bytes;
      data["listings"][std::to_string(names.number_of(*listing.function))] = listing.data;
    }
    return data;
  }

  const Subject& subject_;
  const PageOptions& options_;
  analysis::HotSpotFinder finder_;
  analysis::Annotator annotator_;
  std::vector<Event> events_;
};

}  // namespace

std::string profile_page(const Subject& subject, PageOptions options) {
  options.annotator.group = false;
  options.style.longest_name = longest_listed_callee;
  const ProfilePage page(subject, options);
  return make_page({page.title(), options.notices, page.boxes(), subject.redact},
                   [&](PageDetail detail) { return page.data(detail); });
}

}  // namespace hotline::exports
