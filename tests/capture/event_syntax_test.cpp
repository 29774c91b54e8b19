#include <cstdlib>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/architecture.h"
#include "base/string_tools.h"
#include "capture/fake_machine.h"
#include "records/tracing_data.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::capture::event_syntax_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// libpfm4 reads this once, whichever test comes first.
[[maybe_unused]] const int on_skylake = setenv("LIBPFM_FORCE_PMU", "skl", 1);

std::vector<std::string> names_of(const std::vector<EventSpec>& specs) {
  std::vector<std::string> names;
  names.reserve(specs.size());
  for (const EventSpec& spec : specs) names.push_back(spec.event.name);
  return names;
}

class EventSyntax : public testing::Test {
 protected:
  EventSyntax() {
    machine.add_intel_core("cpu", 4);
    machine.add_tracepoint("sched", "sched_switch", 300);
    machine.add_tracepoint("sched", "sched_wakeup", 301);
    machine.add_tracepoint("irq", "softirq_entry", 90);
  }

  perf_event_attr attr_of(const std::string& event) const {
    return machine.parse(event).at(0).event.attr;
  }

  std::string refusal_of(const std::string& list) const {
    try {
      return fmt::format("accepted as {}", fmt::join(names_of(machine.parse(list)), " "));
    } catch (const Error& error) {
      return error.message();
    }
  }

  test::FakeMachine machine;
};

// The fields that `perf stat -vv` prints for its first event. It leaves out those that are zero.
std::map<std::string, u64> perfs_attribute(const std::string& event) {
  const std::string dump = test::run({"perf", "stat", "-vv", "-e", event, "true"}).err;
  std::string_view rest = dump;
  rest.remove_prefix(rest.find("perf_event_attr:"));
  std::map<std::string, u64> fields;
  for (std::string_view line : split(rest.substr(0, rest.find("---")), '\n')) {
    if (const size_t brace = line.find(", "); brace != line.npos) line.remove_prefix(brace + 2);
    const std::string name(take_word(line));
    line.remove_prefix(line.rfind(' ') + 1);
    fields[name] = std::strtoull(std::string(line).c_str(), nullptr, 0);
  }
  return fields;
}

TEST_F(EventSyntax, MeansWhatPerfMeans) {
  NEEDS(program("perf"));
  for (const char* event : {"cycles",         "instructions:u",      "branch-misses:kpp",
                            "ref-cycles:uh",  "idle-cycles-backend", "cs",
                            "major-faults:I", "task-clock:D",        "L1-dcache-load-misses",
                            "LLC-stores",     "dTLB-misses",         "l1i-prefetch-miss",
                            "node-loads",     "branch-load-misses",  "r01c2:u",
                            "cycles:G",       "mem:0x1000",          "mem:0x1008/8:w",
                            "mem:4096:x",     "mem:0x1000/2:rw:u"}) {
    SCOPED_TRACE(event);
    std::map<std::string, u64> perfs = perfs_attribute(event);
    const perf_event_attr ours = attr_of(event);
    const std::map<std::string, u64> fields{{"type", ours.type},
                                            {"config", ours.config},
                                            {"config1", ours.config1},
                                            {"config2", ours.config2},
                                            {"bp_type", ours.bp_type},
                                            {"precise_ip", ours.precise_ip},
                                            {"pinned", ours.pinned},
                                            {"exclude_user", ours.exclude_user},
                                            {"exclude_kernel", ours.exclude_kernel},
                                            {"exclude_hv", ours.exclude_hv},
                                            {"exclude_idle", ours.exclude_idle},
                                            {"exclude_host", ours.exclude_host}};
    for (const auto& [name, value] : fields) EXPECT_EQ(value, perfs[name]) << name;
  }
}

TEST_F(EventSyntax, PlacesTermsByTheirFormats) {
  EXPECT_EQ(attr_of("cpu/event=0x3c,umask=1,inv,cmask=16/").config, 0x1080013c);
  EXPECT_EQ(attr_of("cpu/config=0x123,config1=7/").config1, 7);
  EXPECT_EQ(attr_of("cpu/r1a8/").config, 0x1a8);
  EXPECT_EQ(attr_of("cpu/mem-loads,ldlat=64/").config1, 64);
  EXPECT_EQ(attr_of("MEM-STORES").config, 0x82d0);

  machine.write("cpu/format/event", "config:0-7,32-35");
  machine.write("cpu/format/filter", "config3:4-7");
  EXPECT_EQ(attr_of("cpu/event=0x1c0/").config, 0x1000000c0);
  EXPECT_EQ(machine.parse("cpu/filter=3/").at(0).event.config3, 0x30);
}

TEST_F(EventSyntax, TermsSetTheRateAndTheName) {
  const auto specs = machine.parse("cycles/period=1000/u,cpu/event=1,freq=99,name='a,b'/k");
  EXPECT_THAT(names_of(specs), ElementsAre("cycles/period=1000/u", "a,b"));
  EXPECT_EQ(specs[0].event.attr.sample_period, 1000);
  EXPECT_FALSE(specs[0].event.attr.freq);
  EXPECT_TRUE(specs[1].event.attr.freq && specs[1].event.attr.exclude_user);
}

TEST_F(EventSyntax, GroupsShareALeaderAndModifiers) {
  const auto specs =
      machine.parse("faults,pair{cycles:k,cpu/event=1,umask=2/}:uS,mem:0x10/8:w,{cs}");
  ASSERT_THAT(names_of(specs),
              ElementsAre("faults", "cycles:k", "cpu/event=1,umask=2/", "mem:0x10/8:w", "cs"));
  EXPECT_EQ(specs[0].event.group_leader, std::nullopt);
  EXPECT_EQ(specs[1].event.group_leader, 1);
  EXPECT_EQ(specs[2].event.group_leader, 1);
  EXPECT_EQ(specs[4].event.group_leader, std::nullopt);
  EXPECT_EQ(specs[1].event.group_name, "pair");
  EXPECT_FALSE(specs[1].event.attr.exclude_user || specs[1].event.attr.exclude_kernel);
  EXPECT_TRUE(specs[2].event.attr.exclude_kernel && specs[2].reads_counters);

  const std::vector<std::string> lists{"cycles", "{faults,cs}"};
  for (const EventSpec& spec : parse_events(lists, machine.names(), true)) {
    EXPECT_EQ(spec.event.group_leader, 0);
  }
}

TEST_F(EventSyntax, FindsTracepointsAndTheirFormats) {
  const auto specs = machine.parse("sched:*,irq:softirq_entry:k");
  EXPECT_THAT(names_of(specs),
              ElementsAre("sched:sched_switch", "sched:sched_wakeup", "irq:softirq_entry:k"));
  EXPECT_EQ(specs[1].event.attr.config, 301);

  const ByteBuffer bytes = machine.names().tracepoints.tracing_data(specs);
  const records::TracingData stored(bytes);
  ASSERT_EQ(stored.formats.size(), 3);
  EXPECT_EQ(stored.find(90)->system, "irq");
}

TEST_F(EventSyntax, FindsVendorNames) {
  if (host_architecture() != Architecture::x86_64)
    GTEST_SKIP() << "skipped because it needs x86-64";
  EXPECT_EQ(attr_of("br_misp_retired.conditional").config & 0xffff, 0x01c5);
  EXPECT_TRUE(attr_of("INST_RETIRED:ANY_P:u").exclude_kernel);
}

TEST(HybridCpu, HasEachEventAndGroupOnceForEachTypeOfCore) {
  const test::FakeMachine machine;
  machine.add_intel_core("cpu_atom", 7, "4-7");
  machine.add_intel_core("cpu_core", 4, "0-3");

  const auto cycles = machine.parse("cycles:u,cpu_atom/instructions/,r3c");
  ASSERT_THAT(names_of(cycles),
              ElementsAre("cpu_core/cycles/u", "cpu_atom/cycles/u", "cpu_atom/instructions/",
                          "cpu_core/r3c/", "cpu_atom/r3c/"));
  EXPECT_EQ(cycles[0].event.attr.config, 0x400000000);
  EXPECT_EQ(cycles[1].event.attr.config, 0x700000000);
  EXPECT_EQ(cycles[2].event.attr.config, 0x700000001);
  EXPECT_EQ(cycles[4].event.attr.type, 7);
  EXPECT_THAT(cycles[1].cpus, ElementsAre(4, 5, 6, 7));

  const auto groups = machine.parse("{cycles,faults}");
  ASSERT_THAT(names_of(groups),
              ElementsAre("cpu_core/cycles/", "faults", "cpu_atom/cycles/", "faults"));
  EXPECT_EQ(groups[3].event.group_leader, 2);
  EXPECT_THAT(groups[3].cpus, ElementsAre(4, 5, 6, 7));
}

TEST_F(EventSyntax, SaysWhatIsWrong) {
  for (const auto& [list, complaint] : std::map<std::string, std::string>{
           {"cycels", "unknown event 'cycels'; did you mean cycles?"},
           {"sched:sched_swich", "did you mean sched:sched_switch?"},
           {"cycles:z", "unknown modifier in 'z'"},
           {"cycles:pppp", "the highest precision"},
           {"cpu/umsk=1/", "unknown term 'umsk', in -e 'cpu/umsk=1/'; did you mean umask?"},
           {"cpu/umask=256/", "the most is 0xff"},
           {"cpu/umask=x/", "needs a number"},
           {"cpu_atom/event=1/", "no PMU named cpu_atom"},
           {"cpu/event=1", "a closing / is missing"},
           {"{cycles,faults", "a closing } is missing"},
           {"{cycles,{faults}}", "groups cannot nest"},
           {"cycles,", "name is missing"},
           {"", "name is missing"},
           {"{}", "name is missing"},
           {"mem:here", "mem:ADDRESS"},
           {"mem:0x10:q", "use r, w, rw or x"},
           {std::string(100'000, 'x'), "longer than"}}) {
    EXPECT_THAT(refusal_of(list), HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace hotline::capture::event_syntax_test
