#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "records/event.h"

namespace hotline::capture {

constexpr std::string_view system_pmu_folder = "/sys/bus/event_source/devices";

// A source of events, as its folder in sysfs describes it:
//
//   cpu/type               4
//   cpu/format/umask       config:8-15                  where a term's value goes
//   cpu/events/mem-loads   event=0xcd,umask=1,ldlat=3   a name for some terms
struct Pmu {
  std::string name;
  std::string folder;
  u32 type = 0;
  std::vector<u32> cpus;  // Empty if it is on all of them.
  bool is_core = false;   // It counts what the CPU's cores execute.

  std::vector<std::string> event_names() const;
  // The terms that an event's name stands for, in any letter case.
  std::optional<std::string> terms_of(std::string_view event_name) const;

  // What one count of an event is, such as 2.3e-10 Joules. Nothing for a plain count.
  struct Unit {
    double scale = 1;
    std::string name;
  };
  std::optional<Unit> unit_of(std::string_view event_name) const;

  std::vector<std::string> term_names() const;
  // False if it has no such term. Throws Error if the value does not fit.
  bool set_term(std::string_view term, u64 value, records::Event& event) const;

  // A file in caps/, such as "max_precise". Empty if there is none.
  std::string capability(std::string_view capability_name) const;
};

std::vector<Pmu> find_pmus(std::string_view folder = system_pmu_folder);

// Sets config, config1, config2 or config3 whole. False for any other name.
bool set_config_word(std::string_view name, u64 value, records::Event& event);

}  // namespace hotline::capture
