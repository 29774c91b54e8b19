#include "capture/events/event_names.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "capture/events/builtin_events.h"
#include "capture/events/event_modifiers.h"
#include "capture/events/event_terms.h"
#include "capture/events/vendor_events.h"
#include "records/core_types.h"

namespace hotline::capture {

const Pmu* EventNames::pmu_named(std::string_view name) const {
  const auto pmu = std::ranges::find(pmus, name, &Pmu::name);
  return pmu == pmus.end() ? nullptr : &*pmu;
}

bool EventNames::has_core_pmu() const { return std::ranges::any_of(pmus, &Pmu::is_core); }

bool EventNames::has_arm_cores() const {
  return std::ranges::any_of(pmus, records::is_arm_core_pmu, &Pmu::name);
}

EventSpec EventNames::on_pmu(const Pmu& pmu, std::string_view terms) const {
  EventSpec spec = event_spec(fmt::format("{}/{}/", pmu.name, terms), pmu.type, 0);
  spec.cpus = pmu.cpus;
  if (pmu.is_core && !core_types().empty()) spec.core_type = pmu.name;
  apply_terms(terms, &pmu, spec);
  return spec;
}

std::vector<EventSpec> EventNames::resolve(const std::string& name) const {
  if (const auto figure = std::ranges::find(figures, name); figure != figures.end()) {
    return {event_spec(name, figure_type, figure - figures.begin())};
  }
  if (const std::optional<EventSpec> builtin = find_builtin_event(name)) {
    return on_each_core_type(*builtin);
  }
  for (const auto find :
       {&EventNames::find_in_pmus, &EventNames::find_tracepoints, &EventNames::find_vendor_event}) {
    if (std::vector<EventSpec> found = (this->*find)(name); !found.empty()) return found;
  }
  reject(name);
}

// Empty unless there are several.
std::vector<const Pmu*> EventNames::core_types() const {
  std::vector<const Pmu*> types;
  for (const Pmu& pmu : pmus) {
    if (pmu.is_core) types.push_back(&pmu);
  }
  if (types.size() == 1) types.clear();
  return types;
}

std::vector<EventSpec> EventNames::on_each_core_type(const EventSpec& spec) const {
  const std::vector<const Pmu*> types = core_types();
  if (types.empty() || spec.event.attr.type == PERF_TYPE_SOFTWARE) return {spec};
  std::vector<EventSpec> specs(types.size(), spec);
  for (size_t index = 0; index < types.size(); ++index) {
    bind_to_core_type(*types[index], specs[index]);
    specs[index].event.name = fmt::format("{}/{}/", types[index]->name, spec.event.name);
  }
  return specs;
}

std::vector<EventSpec> EventNames::find_in_pmus(const std::string& name) const {
  std::vector<EventSpec> specs;
  for (const Pmu& pmu : pmus) {
    if (pmu.terms_of(name)) specs.push_back(on_pmu(pmu, name));
  }
  if (specs.size() == 1) specs.front().event.name = name;
  return specs;
}

std::vector<EventSpec> EventNames::find_tracepoints(const std::string& name) const {
  std::vector<EventSpec> specs;
  const size_t colon = name.find(':');
  if (colon == std::string::npos) return specs;
  for (const std::string& match :
       tracepoints.names(name.substr(0, colon), name.substr(colon + 1))) {
    specs.push_back(tracepoints.spec_of(match));
  }
  return specs;
}

std::vector<EventSpec> EventNames::find_vendor_event(const std::string& name) const {
  const Lookup<VendorEvents> vendor = VendorEvents::load();
  std::optional<EventSpec> spec = vendor ? vendor->find(name) : std::nullopt;
  if (!spec) return {};
  // An encoding holds for one type of core only: on another it would count something else.
  for (const Pmu* type : core_types()) {
    if (type->type == spec->event.attr.type) bind_to_core_type(*type, *spec);
  }
  return {*spec};
}

std::string EventNames::raw_syntax() const {
  const auto core = std::ranges::find_if(pmus, &Pmu::is_core);
  const bool has_masks = core == pmus.end() || std::ranges::count(core->term_names(), "umask") != 0;
  return fmt::format(
      "give its numbers from the CPU's manual, as in -e {}/event=0xNN{}/ or -e rNNNN",
      core == pmus.end() ? "cpu" : core->name, has_masks ? ",umask=0xNN" : "");
}

void EventNames::reject(const std::string& name) const {
  std::vector<std::string> known = cache_event_names();
  for (const BuiltinEvent& event : builtin_events()) known.emplace_back(event.name);
  for (const Pmu& pmu : pmus) std::ranges::copy(pmu.event_names(), std::back_inserter(known));
  if (const size_t colon = name.find(':'); colon != std::string::npos) {
    if (std::optional<EventSpec> event = find_builtin_event(name.substr(0, colon))) {
      apply_modifiers(name.substr(colon + 1), *event);
    } else if (name.find("::") == std::string::npos) {
      if (const std::optional<Error> error = tracepoints.why_unreadable()) throw Error(*error);
    }
    std::ranges::copy(tracepoints.names(), std::back_inserter(known));
  }
  const Lookup<VendorEvents> vendor = VendorEvents::load();
  if (vendor) {
    for (ListedEvent& event : vendor->all()) known.push_back(std::move(event.name));
  }
  const std::vector<std::string> nearest = nearest_names(name, known, 1);
  const std::string hint = nearest.empty() ? "" : fmt::format("did you mean {}? ", nearest.front());
  // The makers' names are like br_misp_retired.conditional. libpfm4 lags years behind their CPUs.
  const bool is_tracepoint = name.find(':') != name.npos && name.find("::") == name.npos &&
                             !tracepoints.names(name.substr(0, name.find(':'))).empty();
  if (name.find_first_of("._") != name.npos && !is_tracepoint) {
    throw Error(fmt::format("unknown event '{}': {}", name,
                            vendor ? "libpfm4 does not know that name for this CPU"
                                   : "vendor names need libpfm4, and " + vendor.miss().reason),
                fmt::format("{}{}{}", hint, hint.empty() ? "" : "If not, ", raw_syntax()));
  }
  throw Error(fmt::format("unknown event '{}'", name),
              hint + (hint.empty() ? "`hotline list` shows what this machine has"
                                   : "`hotline list` shows the rest"));
}

}  // namespace hotline::capture
