#include "capture/opening/attributes.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <random>

#include <fmt/format.h>

#include "base/architecture.h"
#include "base/error.h"
#include "capture/events/event_syntax.h"
#include "capture/opening/perf_event.h"
#include "capture/opening/unaligned_frequency.h"
#include "capture/registers.h"
#include "capture/system/system_files.h"
#include "records/running_time.h"

namespace hotline::capture {
namespace {

// These mark rare happenings rather than measure anything, so each one is a sample by default.
bool samples_every_event(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_TRACEPOINT || attr.type == PERF_TYPE_BREAKPOINT;
}

bool needs_counter(const EventSpec& spec) {
  return spec.event.attr.type != PERF_TYPE_SOFTWARE && !samples_every_event(spec.event.attr);
}

u64 highest_frequency() {
  return kernel_setting("perf_event_max_sample_rate").value_or(std::numeric_limits<i64>::max());
}

void check_chosen_frequency(u64 frequency) {
  const u64 highest = highest_frequency();
  if (frequency <= highest) return;
  throw Error(fmt::format("{} Hz is above this kernel's limit of {}", frequency, highest),
              fmt::format("use -F {}, or raise kernel.perf_event_max_sample_rate", highest));
}

// `usual` is the frequency for an event that is given none.
void set_rate(EventSpec& spec, const Request& request, u64 usual, Notices& notices) {
  perf_event_attr& attr = spec.event.attr;
  if (!spec.chose_rate) {
    const u64 period = request.period.value_or(0);
    const bool every = !request.frequency && samples_every_event(attr);
    attr.freq = period == 0 && !every;
    attr.sample_period = attr.freq ? request.frequency.value_or(usual) : std::max<u64>(period, 1);
    if (attr.sample_period == 0) {
      throw Error("the frequency and the period are both zero", "give -F or -c a number above 0");
    }
  }
  if (attr.freq && (spec.chose_rate || request.frequency)) {
    check_chosen_frequency(attr.sample_freq);
  } else if (attr.freq && highest_frequency() < request.usual_frequency) {
    notices.add(
        Severity::note,
        fmt::format("sampling at under {} Hz, the limit in kernel.perf_event_max_sample_rate",
                    highest_frequency()));
  }
  if (attr.sample_period >> 63 != 0) throw Error("the period is too large", "use one below 2^63");
  // Asked for the period, the kernel samples every single software event, whatever -c says.
  if (attr.freq || attr.sample_period == 1) attr.sample_type |= PERF_SAMPLE_PERIOD;
}

void set_fields(perf_event_attr& attr, const SampleFields& fields, const Permissions& permissions) {
  attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  if (fields.room_for_address) attr.sample_type |= PERF_SAMPLE_ADDR;
  if (fields.data_address) attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
  if (fields.physical_address && permissions.kernel) attr.sample_type |= PERF_SAMPLE_PHYS_ADDR;
  if (fields.weight) {
    attr.sample_type |= permissions.packs_weights ? PERF_SAMPLE_WEIGHT_STRUCT : PERF_SAMPLE_WEIGHT;
  }
  if (attr.type == PERF_TYPE_TRACEPOINT) attr.sample_type |= PERF_SAMPLE_RAW;
  attr.sample_regs_user = fields.user_registers;
  attr.branch_sample_type = fields.branches;
}

u16 checked_depth(u16 frames) {
  const i64 limit = frames == 0 ? 0 : kernel_setting("perf_event_max_stack").value_or(frames);
  if (frames <= limit) return frames;
  throw Error(
      fmt::format("a depth of {} is above this kernel's limit of {}", frames, limit),
      fmt::format("use fp,{}, or --call-graph dwarf, or raise kernel.perf_event_max_stack", limit));
}

void set_call_graph(perf_event_attr& attr, const CallGraph& graph, const Permissions& permissions) {
  if (graph.mode == CallGraphMode::none) return;
  attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
  attr.exclude_callchain_kernel = !permissions.kernel;
  if (graph.mode == CallGraphMode::frame_pointers)
    attr.sample_max_stack = checked_depth(graph.most_frames);
  if (graph.mode == CallGraphMode::dwarf) {
    attr.sample_type |= PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = general_registers();
    attr.sample_stack_user = align_up(graph.stack_size, sizeof(u64));
    attr.exclude_callchain_user = !graph.walk_frame_pointers;
  } else if (graph.mode == CallGraphMode::lbr) {
    if (attr.branch_sample_type != 0) {
      throw Error("the branch records cannot hold both branches and a call graph",
                  "use --call-graph dwarf or fp with -b and -j");
    }
    attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                              PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS;
  } else if (host_architecture() == Architecture::arm64) {
    // A leaf function's caller is only in the link register.
    attr.sample_regs_user |= registers_named("lr");
  }
}

// A member follows its leader: it is switched on with it, and under :S is only read by it.
void set_grouping(EventSpec& spec, const EventSpec& leader, bool inherit, Scope::Kind scope) {
  perf_event_attr& attr = spec.event.attr;
  const bool leads = &spec == &leader;
  attr.disabled = leads;
  attr.enable_on_exec = leads && scope == Scope::Kind::command;
  // The counts of inherited counters cannot be read from a sample.
  attr.inherit = inherit && scope != Scope::Kind::cpus && !leader.reads_counters;
  if (!leads) attr.pinned = attr.exclusive = 0;
  if (!leader.reads_counters) return;
  attr.sample_type |= PERF_SAMPLE_READ;
  if (spec.event.group_leader) attr.read_format |= PERF_FORMAT_GROUP;
  if (!leads) attr.sample_period = attr.freq = 0;
}

void set_tracking(perf_event_attr& attr, const SampleFields& fields,
                  const Permissions& permissions) {
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
  attr.mmap_data = fields.data_mappings || fields.data_address;
  attr.build_id = permissions.reports_build_ids;
  attr.ksymbol = permissions.kernel && permissions.reports_bpf_programs;
}

u64 sample_bytes(const records::Event& event) {
  constexpr u64 usual_chain = 256;
  constexpr u64 usual_branches = 768;
  const perf_event_attr& attr = event.attr;
  const u64 words = 1 + std::popcount(attr.sample_type) + std::popcount(attr.sample_regs_user);
  return words * sizeof(u64) + attr.sample_stack_user +
         (event.has(PERF_SAMPLE_CALLCHAIN) ? usual_chain : 0) +
         (event.has(PERF_SAMPLE_BRANCH_STACK) ? usual_branches : 0);
}

}  // namespace

void set_privilege(EventSpec& spec, const Request& request, const Permissions& permissions,
                   Notices& notices) {
  perf_event_attr& attr = spec.event.attr;
  if (!spec.chose_privilege && (request.only_user || request.only_kernel)) {
    attr.exclude_kernel = request.only_user;
    attr.exclude_user = !request.only_user;
    spec.chose_privilege = true;
  }
  if (permissions.kernel || attr.exclude_kernel) return;
  if (spec.chose_privilege) {
    throw Error(paranoid_level_text() + ", which forbids sampling the kernel",
                remedy_for_paranoid_level(1));
  }
  attr.exclude_kernel = attr.exclude_hv = 1;
  spec.event.name = with_modifiers(spec.event.name, "u");
  notices.add(Severity::note, fmt::format("kernel time is not seen, as {}; to see it, {}",
                                          paranoid_level_text(), remedy_for_paranoid_level(1)));
}

void set_attributes(std::vector<EventSpec>& specs, const Request& request, Scope::Kind scope,
                    const Permissions& permissions, Notices& notices) {
  // What follows the kernel's other records must be the same for all events.
  const bool attaches = scope == Scope::Kind::processes || scope == Scope::Kind::user;
  const bool identified = specs.size() > 1 || request.watchpoints || request.wall || attaches;
  const bool with_cpu =
      request.fields.cpu || scope == Scope::Kind::cpus ||
      std::ranges::any_of(specs, [](const EventSpec& spec) { return !spec.tracepoint.empty(); });
  // perf reads no file whose events differ in `read_format`.
  const bool may_be_multiplexed = std::ranges::any_of(specs, needs_counter);
  const u64 usual =
      unaligned_frequency(request.usual_frequency, highest_frequency(), std::random_device()());
  for (size_t index = 0; index < specs.size(); ++index) {
    EventSpec& spec = specs[index];
    perf_event_attr& attr = spec.event.attr;
    attr.size = spec.event.config3 == 0 ? PERF_ATTR_SIZE_VER7 : PERF_ATTR_SIZE_VER7 + sizeof(u64);
    attr.sample_id_all = 1;
    attr.read_format = PERF_FORMAT_ID | (permissions.counts_losses ? PERF_FORMAT_LOST : 0);
    if (may_be_multiplexed) attr.read_format |= records::running_time_fields;
    use_monotonic_clock(attr);
    set_rate(spec, request, usual, notices);
    set_privilege(spec, request, permissions, notices);
    set_fields(attr, request.fields, permissions);
    set_call_graph(attr, request.call_graph, permissions);
    set_grouping(spec, specs[spec.event.group_leader.value_or(index)], request.target.inherit,
                 scope);
    if (identified) attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
    if (with_cpu) attr.sample_type |= PERF_SAMPLE_CPU;
    if (attr.sample_regs_user != 0) attr.sample_type |= PERF_SAMPLE_REGS_USER;
    if (attr.branch_sample_type != 0) attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
    if (spec.reads_counters && request.target.inherit && scope != Scope::Kind::cpus) {
      notices.add(Severity::note, "events with :S do not follow new threads and children");
    }
  }
  set_tracking(specs.front().event.attr, request.fields, permissions);
  specs.front().event.attr.context_switch = request.switch_records || request.wall;
}

void copy_tracking(const perf_event_attr& from, perf_event_attr& to) {
  to.mmap = from.mmap;
  to.mmap2 = from.mmap2;
  to.mmap_data = from.mmap_data;
  to.build_id = from.build_id;
  to.comm = from.comm;
  to.comm_exec = from.comm_exec;
  to.task = from.task;
  to.ksymbol = from.ksymbol;
  to.context_switch = from.context_switch;
}

u64 largest_sample_bytes(const std::vector<EventSpec>& specs) {
  u64 largest = 0;
  for (const EventSpec& spec : specs) largest = std::max(largest, sample_bytes(spec.event));
  return largest;
}

u64 bytes_per_second(const std::vector<EventSpec>& specs) {
  u64 total = 0;
  for (const EventSpec& spec : specs) {
    const perf_event_attr& attr = spec.event.attr;
    total += sample_bytes(spec.event) * (attr.freq ? attr.sample_freq : Request::default_frequency);
  }
  return total;
}

}  // namespace hotline::capture
