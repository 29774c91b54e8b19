#include "capture/events/pmu.h"

#include <algorithm>

#include <fmt/format.h>
#include <strings.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

std::optional<u64> config_word(std::string_view name, const records::Event& event) {
  if (name == "config") return event.attr.config;
  if (name == "config1") return event.attr.config1;
  if (name == "config2") return event.attr.config2;
  if (name == "config3") return event.config3;
  return std::nullopt;
}

std::vector<u32> cpus_in(const std::string& path) {
  return parse_cpu_list(read_value(path)).value_or(std::vector<u32>());
}

}  // namespace

bool set_config_word(std::string_view name, u64 value, records::Event& event) {
  if (name == "config") event.attr.config = value;
  if (name == "config1") event.attr.config1 = value;
  if (name == "config2") event.attr.config2 = value;
  if (name == "config3") event.config3 = value;
  return config_word(name, event).has_value();
}

std::vector<std::string> Pmu::event_names() const {
  std::vector<std::string> names = names_in(folder + "/events");
  // "energy-pkg.scale" and the like describe an event.
  std::erase_if(names, [](const std::string& file) { return file.find('.') != std::string::npos; });
  return names;
}

std::optional<std::string> Pmu::terms_of(std::string_view event_name) const {
  const std::string wanted(event_name);
  for (const std::string& known : event_names()) {
    if (strcasecmp(known.c_str(), wanted.c_str()) == 0) {
      return read_value(folder + "/events/" + known);
    }
  }
  return std::nullopt;
}

std::optional<Pmu::Unit> Pmu::unit_of(std::string_view event_name) const {
  const auto read = [&](std::string_view fact) {
    return read_value(fmt::format("{}/events/{}.{}", folder, event_name, fact));
  };
  const std::optional<double> scale = parse_number<double>(read("scale"));
  return scale ? std::optional(Unit{*scale, read("unit")}) : std::nullopt;
}

std::vector<std::string> Pmu::term_names() const { return names_in(folder + "/format"); }

// A format such as "config:0-7,32-35" lists the bits that take the value's, from its lowest up.
bool Pmu::set_term(std::string_view term, u64 value, records::Event& event) const {
  const std::string format = read_value(fmt::format("{}/format/{}", folder, term));
  const std::vector<std::string_view> parts = split(format, ':');
  if (parts.size() != 2) return false;
  std::optional<u64> word = config_word(parts[0], event);
  const std::optional<std::vector<u32>> bits = parse_cpu_list(parts[1]);
  if (!word || !bits || bits->empty() || bits->back() >= 64) return false;
  if (bits->size() < 64 && value >> bits->size() != 0) {
    throw Error(fmt::format("{:#x} is too large for the term {} of {}", value, term, name),
                fmt::format("the most is {:#x}", (u64{1} << bits->size()) - 1));
  }
  for (const u32 bit : *bits) {
    *word = (*word & ~(u64{1} << bit)) | (value & 1) << bit;
    value >>= 1;
  }
  return set_config_word(parts[0], *word, event);
}

std::string Pmu::capability(std::string_view capability_name) const {
  return read_value(fmt::format("{}/caps/{}", folder, capability_name));
}

std::vector<Pmu> find_pmus(std::string_view folder) {
  std::vector<Pmu> pmus;
  for (const std::string& name : names_in(std::string(folder))) {
    Pmu pmu{.name = name, .folder = fmt::format("{}/{}", folder, name)};
    const std::optional<u32> type = parse_number<u32>(read_value(pmu.folder + "/type"));
    if (!type) continue;
    pmu.type = *type;
    pmu.cpus = cpus_in(pmu.folder + "/cpus");
    pmu.is_core = name == "cpu" || !pmu.cpus.empty();
    if (!pmu.is_core) pmu.cpus = cpus_in(pmu.folder + "/cpumask");
    pmus.push_back(std::move(pmu));
  }
  // The larger cores first, since the first event is the one that views open on.
  std::ranges::stable_partition(pmus, [](const Pmu& pmu) { return pmu.name == "cpu_core"; });
  return pmus;
}

}  // namespace hotline::capture
