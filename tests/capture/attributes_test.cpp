#include "capture/opening/attributes.h"

#include <gmock/gmock.h>

#include "capture/fake_machine.h"
#include "capture/memory_events.h"
#include "perfdata/reader.h"
#include "support/requirements.h"

namespace hotline::capture::attributes_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Permissions all_allowed{true, true, true, true, true, true};

class Attributes : public testing::Test {
 protected:
  std::vector<EventSpec> build(const Request& request, Permissions permissions = all_allowed) {
    std::vector<EventSpec> specs = parse_events(request.events, machine.names());
    set_attributes(specs, request, Scope::Kind::command, permissions, notices);
    return specs;
  }

  perf_event_attr first(const Request& request, Permissions permissions = all_allowed) {
    return build(request, permissions).at(0).event.attr;
  }

  std::vector<EventSpec> memory_events(u32 load_latency, Permissions permissions = all_allowed) {
    Request request{.frequency = 1000};
    find_memory_events(load_latency, machine.pmu_folder())->add_to(request);
    return build(request, permissions);
  }

  test::FakeMachine machine;
  Notices notices;
};

TEST_F(Attributes, APeriodOverridesAFrequency) {
  const perf_event_attr attr = first({.events = {"faults"}, .frequency = 99, .period = 500});
  EXPECT_FALSE(attr.freq);
  EXPECT_EQ(attr.sample_period, 500);
  EXPECT_EQ(first({.events = {"faults"}, .frequency = 99, .period = 0}).sample_freq, 99);
  EXPECT_EQ(first({.events = {"mem:0x10"}}).sample_period, 1);
  EXPECT_THROW(first({.events = {"faults"}, .frequency = 0, .period = 0}), Error);
}

TEST_F(Attributes, WithoutPrivilegeTheKernelIsLeftOutOfSamplesAndChains) {
  const Request request{.events = {"cpu-clock"}, .call_graph = {CallGraphMode::frame_pointers}};
  const records::Event event = build(request, {}).at(0).event;
  EXPECT_EQ(event.name, "cpu-clock:u");
  EXPECT_TRUE(event.attr.exclude_kernel && event.attr.exclude_callchain_kernel);
  EXPECT_THAT(notices.list().back().text, HasSubstr("kernel time is not seen"));
  EXPECT_THROW(build({.events = {"cpu-clock:k"}}, {}), Error);
}

TEST_F(Attributes, EachKindOfCallGraphAsksForItsOwnFields) {
  const perf_event_attr dwarf =
      first({.events = {"cycles"}, .call_graph = {CallGraphMode::dwarf, 1021}});
  EXPECT_EQ(dwarf.sample_stack_user, 1024);
  EXPECT_EQ(dwarf.sample_regs_user,
            host_architecture() == Architecture::arm64 ? 0x1ffffffff : 0xff0fff);
  EXPECT_NE(dwarf.sample_type & PERF_SAMPLE_REGS_USER, 0);

  const perf_event_attr lbr = first({.events = {"cycles"}, .call_graph = {CallGraphMode::lbr}});
  EXPECT_NE(lbr.sample_type & PERF_SAMPLE_BRANCH_STACK, 0);
  EXPECT_NE(lbr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK, 0);
}

TEST_F(Attributes, IntelsMemoryEventsAreThoseThatPerfRecorded) {
  NEEDS(shared_recordings());

  machine.add_intel_core("cpu", 4);
  // That perf merged 30 into the 3 that sysfs gives, bit by bit, where it should have replaced it.
  const std::vector<EventSpec> ours = memory_events(31);
  const perfdata::Reader recording(test::shared_recording("mem-c2c-make-cometlake-6.15.data"),
                                   notices, {.force = true});
  const std::vector<records::Event>& perfs = recording.description().events;
  ASSERT_EQ(ours.size(), perfs.size());
  for (size_t index = 0; index < ours.size(); ++index) {
    const perf_event_attr& attr = ours[index].event.attr;
    EXPECT_EQ(attr.type, perfs[index].attr.type);
    EXPECT_EQ(attr.config, perfs[index].attr.config);
    EXPECT_EQ(attr.sample_type ^ PERF_SAMPLE_IDENTIFIER,
              perfs[index].attr.sample_type ^ PERF_SAMPLE_ID);
    EXPECT_EQ(attr.mmap_data, perfs[index].attr.mmap_data);
    EXPECT_TRUE(ours[index].best_precision);
  }
  EXPECT_EQ(ours[0].event.attr.config1, perfs[0].attr.config1);

  const perfdata::Reader server(test::shared_recording("mem-ldlat-weightstruct-skx-5.17.data"),
                                notices, {.force = true});
  const perf_event_attr loads = memory_events(64).at(0).event.attr;
  EXPECT_EQ(loads.config, server.description().events.at(0).attr.config);
  EXPECT_EQ(loads.config1, server.description().events.at(0).attr.config1);
}

TEST_F(Attributes, HybridMemoryEventsCoverBothTypesOfCore) {
  machine.add_intel_core("cpu_core", 4, "0-3");
  machine.write("cpu_core/events/mem-loads-aux", "event=0x03,umask=0x82");
  machine.add_intel_core("cpu_atom", 8, "4-7");
  EXPECT_THAT(find_memory_events(30, machine.pmu_folder())->events,
              ElementsAre("{cpu_core/mem-loads-aux/,cpu_core/mem-loads,ldlat=30/P}",
                          "cpu_core/mem-stores/P", "cpu_atom/mem-loads,ldlat=30/P",
                          "cpu_atom/mem-stores/P"));
  const std::vector<EventSpec> specs = memory_events(30, {});
  ASSERT_EQ(specs.size(), 5);
  EXPECT_EQ(specs[0].event.attr.config, 0x8203);
  EXPECT_EQ(specs[1].event.group_leader, 0);
  EXPECT_EQ(specs[3].event.attr.type, 8);
  EXPECT_FALSE(specs[1].event.has(PERF_SAMPLE_PHYS_ADDR));
}

TEST_F(Attributes, AmdSamplesMemoryWithIbs) {
  machine.write("cpu/type", "4");
  machine.write("ibs_op/type", "11");
  EXPECT_THAT(find_memory_events(30, machine.pmu_folder())->blind_to_contention,
              HasSubstr("Zen 4"));
  machine.write("ibs_op/caps/zen4_ibs_extensions", "1");
  EXPECT_EQ(find_memory_events(30, machine.pmu_folder())->blind_to_contention, "");

  machine.write("ibs_op/format/ldlat", "config1:0-11");
  const perf_event_attr attr = memory_events(30).at(0).event.attr;
  EXPECT_EQ(attr.type, 11);
  EXPECT_EQ(attr.config1, 0);
  EXPECT_FALSE(attr.exclude_kernel || attr.exclude_guest) << "IBS refuses any exclusion";
  EXPECT_EQ(memory_events(256).at(0).event.attr.config1, 256);
}

TEST_F(Attributes, AMachineWithoutMemoryEventsSaysWhy) {
  const auto reason = [&] { return find_memory_events(30, machine.pmu_folder()).miss().reason; };
  EXPECT_THAT(reason(), HasSubstr("no hardware PMU"));
  machine.add_intel_core("cpu", 4);
  machine.write("cpu/caps/max_precise", "0");
  EXPECT_THAT(reason(), HasSubstr("no memory events"));
  machine.write("arm_spe_0/type", "9");
  EXPECT_THAT(reason(), HasSubstr("Arm SPE"));
}

}  // namespace
}  // namespace hotline::capture::attributes_test
