#include "capture/events/builtin_events.h"

#include <array>

#include <fmt/format.h>
#include <strings.h>

#include "base/string_tools.h"

namespace hotline::capture {
namespace {

constexpr u32 hardware = PERF_TYPE_HARDWARE;
constexpr u32 software = PERF_TYPE_SOFTWARE;

constexpr auto builtin_table = std::to_array<BuiltinEvent>({
    {"cycles", "cpu-cycles", hardware, PERF_COUNT_HW_CPU_CYCLES, "Core clock cycles"},
    {"instructions", "", hardware, PERF_COUNT_HW_INSTRUCTIONS, "Instructions retired"},
    {"cache-references", "", hardware, PERF_COUNT_HW_CACHE_REFERENCES, "Last-level cache accesses"},
    {"cache-misses", "", hardware, PERF_COUNT_HW_CACHE_MISSES, "Last-level cache misses"},
    {"branches", "branch-instructions", hardware, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
     "Branches retired"},
    {"branch-misses", "", hardware, PERF_COUNT_HW_BRANCH_MISSES, "Mispredicted branches"},
    {"bus-cycles", "", hardware, PERF_COUNT_HW_BUS_CYCLES, "Bus clock cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", hardware,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "Cycles with nothing to issue"},
    {"stalled-cycles-backend", "idle-cycles-backend", hardware,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "Cycles with nothing retired"},
    {"ref-cycles", "", hardware, PERF_COUNT_HW_REF_CPU_CYCLES, "Cycles at the nominal frequency"},
    {"cpu-clock", "", software, PERF_COUNT_SW_CPU_CLOCK, "A timer on each CPU"},
    {"task-clock", "", software, PERF_COUNT_SW_TASK_CLOCK, "A timer on each thread"},
    {"page-faults", "faults", software, PERF_COUNT_SW_PAGE_FAULTS, "Page faults"},
    {"minor-faults", "", software, PERF_COUNT_SW_PAGE_FAULTS_MIN, "Page faults without I/O"},
    {"major-faults", "", software, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "Page faults with I/O"},
    {"context-switches", "cs", software, PERF_COUNT_SW_CONTEXT_SWITCHES, "A thread leaves its CPU"},
    {"cpu-migrations", "migrations", software, PERF_COUNT_SW_CPU_MIGRATIONS,
     "A thread moves to another CPU"},
    {"cgroup-switches", "", software, PERF_COUNT_SW_CGROUP_SWITCHES,
     "A CPU switches to another cgroup"},
    {"alignment-faults", "", software, PERF_COUNT_SW_ALIGNMENT_FAULTS,
     "Unaligned accesses that the kernel mends"},
    {"emulation-faults", "", software, PERF_COUNT_SW_EMULATION_FAULTS,
     "Instructions that the kernel emulates"},
    {"dummy", "", software, PERF_COUNT_SW_DUMMY, "No samples: only threads and mappings"},
});

// Each table is in the order of the kernel's numbers. A row's first spelling is the usual one.
constexpr std::array cache_spellings{"L1-dcache l1-d l1d l1-data",
                                     "L1-icache l1-i l1i l1-instruction",
                                     "LLC l2",
                                     "dTLB d-tlb data-tlb",
                                     "iTLB i-tlb instruction-tlb",
                                     "branch bpu btb bpc",
                                     "node"};
constexpr std::array operation_spellings{"load loads read", "store stores write",
                                         "prefetch prefetches speculative-read speculative-load"};
constexpr std::array result_spellings{"refs reference ops access", "misses miss"};

// Removes a spelling and the dash after it from the front of `name`, and returns its row.
std::optional<u64> take_spelling(std::string_view& name, std::span<const char* const> table) {
  for (size_t row = 0; row < table.size(); ++row) {
    for (const std::string_view word : split(table[row], ' ')) {
      const bool whole =
          name.size() == word.size() || (name.size() > word.size() + 1 && name[word.size()] == '-');
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `name` is long enough.
      if (!whole || strncasecmp(name.data(), word.data(), word.size()) != 0) continue;
      name.remove_prefix(std::min(name.size(), word.size() + 1));
      return row;
    }
  }
  return std::nullopt;
}

std::optional<u64> cache_config(std::string_view name) {
  const std::optional<u64> cache = take_spelling(name, cache_spellings);
  const u64 operation = take_spelling(name, operation_spellings).value_or(0);
  const u64 result = take_spelling(name, result_spellings).value_or(0);
  if (!cache || !name.empty()) return std::nullopt;
  return *cache | operation << 8 | result << 16;
}

}  // namespace

std::span<const BuiltinEvent> builtin_events() { return builtin_table; }

std::vector<std::string> cache_event_names() {
  std::vector<std::string> names;
  for (const char* caches : cache_spellings) {
    const std::string_view cache = split(caches, ' ').front();
    for (const char* operations : operation_spellings) {
      const std::vector<std::string_view> forms = split(operations, ' ');
      names.push_back(fmt::format("{}-{}", cache, forms[1]));
      names.push_back(fmt::format("{}-{}-misses", cache, forms[0]));
    }
  }
  return names;
}

std::optional<EventSpec> find_builtin_event(std::string_view name) {
  if (name.empty()) return std::nullopt;
  const auto spec = [&](u32 type, u64 config) {
    return event_spec(std::string(name), type, config);
  };
  for (const BuiltinEvent& known : builtin_table) {
    if (name == known.name || name == known.alias) return spec(known.type, known.config);
  }
  if (const std::optional<u64> config = cache_config(name)) {
    return spec(PERF_TYPE_HW_CACHE, *config);
  }
  const std::optional<u64> raw = name.starts_with('r') ? parse_hex(name.substr(1)) : std::nullopt;
  return raw ? std::optional(spec(PERF_TYPE_RAW, *raw)) : std::nullopt;
}

}  // namespace hotline::capture
