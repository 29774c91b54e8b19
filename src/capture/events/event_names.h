#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "capture/events/event_spec.h"
#include "capture/events/pmu.h"
#include "capture/events/tracepoints.h"

namespace hotline::capture {

// What the names of events mean on a machine.
struct EventNames {
  std::vector<Pmu> pmus = find_pmus();
  Tracepoints tracepoints{};
  // Figures that the caller works out itself. Each becomes an event of `figure_type`, whose config
  // is its index here.
  std::vector<std::string> figures;
  static constexpr u32 figure_type = UINT32_MAX;

  const Pmu* pmu_named(std::string_view name) const;
  bool has_core_pmu() const;
  bool has_arm_cores() const;

  // An event of `pmu`, from its terms. Throws Error.
  EventSpec on_pmu(const Pmu& pmu, std::string_view terms) const;

  // A name without terms or modifiers. It stands for several events if it is a pattern, or if the
  // CPU has several types of core. Throws Error, which suggests the nearest.
  std::vector<EventSpec> resolve(const std::string& name) const;

 private:
  std::vector<const Pmu*> core_types() const;
  std::vector<EventSpec> on_each_core_type(const EventSpec& spec) const;
  std::vector<EventSpec> find_in_pmus(const std::string& name) const;
  std::vector<EventSpec> find_tracepoints(const std::string& name) const;
  std::vector<EventSpec> find_vendor_event(const std::string& name) const;
  std::string raw_syntax() const;
  [[noreturn]] void reject(const std::string& name) const;
};

}  // namespace hotline::capture
