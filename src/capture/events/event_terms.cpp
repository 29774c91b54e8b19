#include "capture/events/event_terms.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/hw_breakpoint.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "capture/events/builtin_events.h"

namespace hotline::capture {
namespace {

std::optional<u64> parse_term_number(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X") ? parse_hex(text)
                                                          : parse_number<u64>(text);
}

// Commas inside quotes belong to a name.
std::string_view take_term(std::string_view& terms) {
  size_t end = 0;
  for (bool quoted = false; end < terms.size() && (quoted || terms[end] != ','); ++end) {
    if (terms[end] == '\'') quoted = !quoted;
  }
  const std::string_view term = terms.substr(0, end);
  terms.remove_prefix(std::min(end + 1, terms.size()));
  return trim(term);
}

[[noreturn]] void reject_term(std::string_view term, const Pmu* pmu) {
  std::vector<std::string> known{"period", "freq", "name", "config", "config1", "config2"};
  if (pmu != nullptr) std::ranges::copy(pmu->term_names(), std::back_inserter(known));
  const std::string terms = fmt::format("the terms are {}", fmt::join(known, ", "));
  if (pmu != nullptr) std::ranges::copy(pmu->event_names(), std::back_inserter(known));
  const std::vector<std::string> nearest = nearest_names(term, known, 1);
  throw Error(fmt::format("unknown term '{}'", term),
              nearest.empty() ? terms : fmt::format("did you mean {}?", nearest.front()));
}

void apply_number_term(std::string_view key, u64 value, const Pmu* pmu, EventSpec& spec) {
  if (key == "period" || key == "freq") {
    spec.event.attr.freq = key == "freq";
    spec.event.attr.sample_period = value;
    spec.chose_rate = true;
  } else if (!set_config_word(key, value, spec.event) &&
             (pmu == nullptr || !pmu->set_term(key, value, spec.event))) {
    reject_term(key, pmu);
  }
}

// "cpu_core/cycles/" and "cpu/r01c2/".
bool apply_builtin_term(std::string_view word, const Pmu& pmu, EventSpec& spec) {
  const std::optional<EventSpec> builtin = find_builtin_event(word);
  if (!builtin) return false;
  const perf_event_attr& attr = builtin->event.attr;
  if (attr.type != PERF_TYPE_RAW) {
    if (attr.type == PERF_TYPE_SOFTWARE ? pmu.type != attr.type : !pmu.is_core) return false;
    spec.event.attr.type = attr.type;
  }
  spec.event.attr.config = attr.config;
  if (!spec.core_type.empty()) bind_to_core_type(pmu, spec);
  return true;
}

void apply_plain_term(std::string_view term, const Pmu* pmu, EventSpec& spec) {
  const size_t equals = term.find('=');
  const std::string_view key = trim(term.substr(0, equals));
  std::string_view value = equals == std::string_view::npos ? "1" : trim(term.substr(equals + 1));
  if (key == "name") {
    if (value.size() > 2 && value.starts_with('\'')) value = value.substr(1, value.size() - 2);
    spec.event.name = value;
  } else if (key == "call-graph") {
    throw Error("one event cannot have a call graph of its own",
                "use --call-graph, for all events");
  } else if (const std::optional<u64> number = parse_term_number(value)) {
    apply_number_term(key, *number, pmu, spec);
  } else {
    throw Error(fmt::format("the term {} needs a number, not '{}'", key, value));
  }
}

void apply_term(std::string_view term, const Pmu* pmu, EventSpec& spec) {
  if (pmu != nullptr && term.find('=') == std::string_view::npos) {
    if (const std::optional<std::string> meaning = pmu->terms_of(term)) {
      // A value of "?" is left for the user to give.
      for (const std::string_view part : split(*meaning, ',')) {
        if (!part.ends_with('?')) apply_plain_term(part, pmu, spec);
      }
      return;
    }
    if (apply_builtin_term(term, *pmu, spec)) return;
  }
  apply_plain_term(term, pmu, spec);
}

u32 breakpoint_type(std::string_view access) {
  if (access == "r") return HW_BREAKPOINT_R;
  if (access == "w") return HW_BREAKPOINT_W;
  if (access == "rw" || access == "wr") return HW_BREAKPOINT_RW;
  if (access == "x") return HW_BREAKPOINT_X;
  throw Error(fmt::format("'{}' is no kind of access", access), "use r, w, rw or x");
}

}  // namespace

void apply_terms(std::string_view terms, const Pmu* pmu, EventSpec& spec) {
  while (!terms.empty()) {
    if (const std::string_view term = take_term(terms); !term.empty()) apply_term(term, pmu, spec);
  }
}

EventSpec parse_breakpoint(std::string_view text) {
  EventSpec spec = event_spec(fmt::format("mem:{}", text), PERF_TYPE_BREAKPOINT, 0);
  perf_event_attr& attr = spec.event.attr;
  const size_t colon = text.find(':');
  attr.bp_type = breakpoint_type(colon == std::string_view::npos ? "rw" : text.substr(colon + 1));
  const std::string_view place = text.substr(0, colon);
  const size_t slash = place.find('/');
  const std::optional<u64> address = parse_term_number(place.substr(0, slash));
  const u64 usual_length = attr.bp_type == HW_BREAKPOINT_X ? sizeof(long) : 4;
  const std::optional<u64> length =
      slash == std::string_view::npos ? usual_length : parse_term_number(place.substr(slash + 1));
  if (!address || !length || *length == 0) {
    throw Error("a breakpoint is mem:ADDRESS[/LENGTH][:ACCESS]", "for example, mem:0x404040/8:w");
  }
  attr.bp_addr = *address;
  attr.bp_len = *length;
  return spec;
}

void bind_to_core_type(const Pmu& pmu, EventSpec& spec) {
  perf_event_attr& attr = spec.event.attr;
  if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE) {
    attr.config |= u64{pmu.type} << PERF_PMU_TYPE_SHIFT;
  } else {
    attr.type = pmu.type;
  }
  spec.cpus = pmu.cpus;
  spec.core_type = pmu.name;
}

}  // namespace hotline::capture
