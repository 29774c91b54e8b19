#include "text/script/fields.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "records/event_stacks.h"

namespace hotline::text {
namespace {

struct ScriptFieldInfo {
  std::string_view name;
  ScriptField field;
  u64 needs = 0;  // Any of these sample fields.
  const char* remedy = "";
};

constexpr std::array script_field_table{
    ScriptFieldInfo{"comm", ScriptField::comm},
    ScriptFieldInfo{"pid", ScriptField::pid, PERF_SAMPLE_TID},
    ScriptFieldInfo{"tid", ScriptField::tid, PERF_SAMPLE_TID},
    ScriptFieldInfo{"cpu", ScriptField::cpu, PERF_SAMPLE_CPU, "record with --sample-cpu"},
    ScriptFieldInfo{"misc", ScriptField::misc},
    ScriptFieldInfo{"tod", ScriptField::tod, PERF_SAMPLE_TIME,
                    "record with `perf record -k monotonic`"},
    ScriptFieldInfo{"time", ScriptField::time, PERF_SAMPLE_TIME},
    ScriptFieldInfo{"period", ScriptField::period},
    ScriptFieldInfo{"event", ScriptField::event},
    ScriptFieldInfo{"trace", ScriptField::trace},
    ScriptFieldInfo{"addr", ScriptField::addr, PERF_SAMPLE_ADDR, "record with -d"},
    ScriptFieldInfo{"data_src", ScriptField::data_src, PERF_SAMPLE_DATA_SRC, "record with -d"},
    ScriptFieldInfo{"weight", ScriptField::weight, PERF_SAMPLE_WEIGHT_TYPE, "record with -W"},
    ScriptFieldInfo{"ins_lat", ScriptField::ins_lat, PERF_SAMPLE_WEIGHT_STRUCT, "record with -W"},
    ScriptFieldInfo{"ip", ScriptField::ip, PERF_SAMPLE_IP},
    ScriptFieldInfo{"sym", ScriptField::sym},
    ScriptFieldInfo{"symoff", ScriptField::symoff},
    ScriptFieldInfo{"dso", ScriptField::dso},
    ScriptFieldInfo{"dsoff", ScriptField::dsoff},
    ScriptFieldInfo{"srcline", ScriptField::srcline},
    ScriptFieldInfo{"iregs", ScriptField::iregs, PERF_SAMPLE_REGS_INTR,
                    "record with `perf record -I`"},
    ScriptFieldInfo{"uregs", ScriptField::uregs, PERF_SAMPLE_REGS_USER, "record with --user-regs"},
    ScriptFieldInfo{"brstack", ScriptField::brstack, PERF_SAMPLE_BRANCH_STACK, "record with -b"},
    ScriptFieldInfo{"brstacksym", ScriptField::brstacksym, PERF_SAMPLE_BRANCH_STACK,
                    "record with -b"},
    ScriptFieldInfo{"brstackoff", ScriptField::brstackoff, PERF_SAMPLE_BRANCH_STACK,
                    "record with -b"},
    ScriptFieldInfo{"phys_addr", ScriptField::phys_addr, PERF_SAMPLE_PHYS_ADDR,
                    "record with --phys-data"},
    ScriptFieldInfo{"data_page_size", ScriptField::data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE,
                    "record with `perf record --data-page-size`"},
    ScriptFieldInfo{"code_page_size", ScriptField::code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE,
                    "record with `perf record --code-page-size`"},
};
static_assert(script_field_table.size() == static_cast<size_t>(ScriptField::count));

constexpr std::array fields_only_perf_has{
    "flags", "bpf-output", "brstackinsn", "brstackinsnlen", "brstackdisasm", "callindent",
    "insn",  "insnlen",    "disasm",      "synth",          "metric",        "srccode",
    "ipc",   "cgroup",     "retire_lat",  "machine_pid",    "vcpu",          "brcntr"};

enum EventKind : u8 { hardware_kind, software_kind, tracepoint_kind, raw_kind, breakpoint_kind };
constexpr std::array<std::string_view, 5> event_kind_names{"hw", "sw", "trace", "raw", "break"};

EventKind kind_of_event(const records::Event& event, const records::RunDescription& run) {
  switch (event.attr.type) {
    case PERF_TYPE_SOFTWARE:
      return software_kind;
    case PERF_TYPE_TRACEPOINT:
      return tracepoint_kind;
    case PERF_TYPE_RAW:
      return raw_kind;
    case PERF_TYPE_BREAKPOINT:
      return breakpoint_kind;
    default:
      // A hybrid CPU's second kind of core has a type of its own for raw events.
      const auto pmu = std::ranges::find(run.pmus, event.attr.type, &records::PmuMapping::type);
      return pmu != run.pmus.end() && pmu->name.starts_with("cpu") ? raw_kind : hardware_kind;
  }
}

ScriptFields default_script_fields(const records::Event& event, EventKind kind) {
  const ScriptFields who{ScriptField::comm, ScriptField::tid, ScriptField::cpu, ScriptField::time,
                         ScriptField::event};
  const ScriptFields where{ScriptField::ip, ScriptField::sym, ScriptField::symoff,
                           ScriptField::dso};
  if (kind == tracepoint_kind) {
    return who | ScriptFields{ScriptField::trace} |
           (records::has_stacks(event) ? where : ScriptFields());
  }
  const ScriptFields memory{ScriptField::addr,          ScriptField::data_src,
                            ScriptField::weight,        ScriptField::ins_lat,
                            ScriptField::phys_addr,     ScriptField::data_page_size,
                            ScriptField::code_page_size};
  return who | where | ScriptFields{ScriptField::period} |
         (kind == raw_kind ? memory : ScriptFields());
}

ScriptField script_field_named(std::string_view name) {
  const auto* const info = std::ranges::find(script_field_table, name, &ScriptFieldInfo::name);
  if (info != script_field_table.end()) return info->field;
  std::vector<std::string> names;
  for (const ScriptFieldInfo& known : script_field_table) names.emplace_back(known.name);
  const bool perf_has_it = std::ranges::count(fields_only_perf_has, name) != 0;
  throw Error(perf_has_it ? fmt::format("hotline does not have perf's field '{}'", name)
                          : fmt::format("there is no field '{}'", name),
              fmt::format("the fields are {}", fmt::join(names, ", ")));
}

bool event_has_field(const records::Event& event, const ScriptFieldInfo& info,
                     const records::RunDescription& run) {
  if (info.field == ScriptField::tod && !run.clock_reference) return false;
  return info.needs == 0 || event.has(info.needs);
}

}  // namespace

void ScriptFieldChoice::apply(std::string_view request) {
  std::span<Changes> targets = changes_;
  if (const size_t colon = request.find(':'); colon != std::string_view::npos) {
    const auto* const kind = std::ranges::find(event_kind_names, request.substr(0, colon));
    if (kind == event_kind_names.end()) {
      throw Error(fmt::format("there is no kind of event '{}'", request.substr(0, colon)),
                  fmt::format("the kinds are {}", fmt::join(event_kind_names, ", ")));
    }
    targets = targets.subspan(kind - event_kind_names.begin(), 1);
    request.remove_prefix(colon + 1);
  }
  const std::vector<std::string_view> words = split(request, ',');
  if (words.empty() && targets.size() > 1) throw Error("no field is named", "try -F comm,ip,sym");
  const auto is_change = [](std::string_view word) { return word[0] == '+' || word[0] == '-'; };
  const bool replaces = std::ranges::none_of(words, is_change);
  if (!replaces && !std::ranges::all_of(words, is_change)) {
    throw Error("fields with + or - cannot be mixed with plain ones",
                "list all the fields, or only the changes");
  }
  for (Changes& changes : targets) {
    if (replaces) changes = {.replaces_defaults = true};
    for (const std::string_view word : words) {
      const ScriptField field = script_field_named(word.substr(replaces ? 0 : 1));
      changes.added.set(field, word[0] != '-');
      changes.removed.set(field, word[0] == '-');
    }
  }
}

std::vector<ScriptFields> ScriptFieldChoice::resolve(const records::RunDescription& run) const {
  std::vector<ScriptFields> resolved;
  ScriptFields asked_for;
  ScriptFields available;
  for (const records::Event& event : run.events) {
    const EventKind kind = kind_of_event(event, run);
    const Changes& changes = changes_[kind];
    const ScriptFields base =
        changes.replaces_defaults ? ScriptFields() : default_script_fields(event, kind);
    ScriptFields fields = (base | changes.added).without(changes.removed);
    for (const ScriptFieldInfo& info : script_field_table) {
      if (!event_has_field(event, info, run)) fields.set(info.field, false);
    }
    if (!event.is_dummy()) {
      asked_for = asked_for | changes.added;
      available = available | fields;
    }
    if (kind != tracepoint_kind) fields.set(ScriptField::trace, false);
    resolved.push_back(fields);
  }
  for (const ScriptFieldInfo& info : script_field_table) {
    if (!asked_for.without(available).has(info.field)) continue;
    throw Error(fmt::format("these samples do not have the field '{}'", info.name), info.remedy);
  }
  return resolved;
}

}  // namespace hotline::text
