// The real program, from end to end, on each machine that the stand-in plays.

#include <regex>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "pmu/stand_in.h"
#include "support/programs.h"

namespace hotline::test::pmu {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Arguments burning() { return {"--", build_program("capture/burn.c"), "150"}; }

struct Machine {
  std::string name;
  // For root, and for an ordinary user.
  std::array<int, 2> precision;
  std::array<bool, 2> has_memory_events;
};

std::ostream& operator<<(std::ostream& stream, const Machine& machine) {
  return stream << machine.name;
}

class OnEachMachine : public testing::TestWithParam<std::tuple<Machine, bool>> {
 protected:
  void SetUp() override {
    NEEDS(namespaces());
    NEEDS(two_cpus());
    NEEDS(unprivileged_sampling());
  }

  const Machine& machine = std::get<0>(GetParam());
  const bool is_user = std::get<1>(GetParam());
  const StandIn stand_in{machine.name, is_user};
};

TEST_P(OnEachMachine, TopAndStacksAndExportsShowOneProfileOfCycles) {
  const Outcome top = stand_in.hotline(Arguments{"top", "--stdio"} + burning());
  EXPECT_THAT(top.out, ContainsRegex("\n *cycles(:u)? at [0-9]+ Hz")) << top;
  EXPECT_THAT(top.out, HasSubstr("heavy"));
  EXPECT_THAT(top.err, Not(HasSubstr("of the time")));
  EXPECT_THAT(stand_in.opened(),
              HasSubstr("precision " + std::to_string(machine.precision[is_user])));

  stand_in.output(Arguments{"record", "-g", "-N"} + burning());
  EXPECT_THAT(stand_in.opened(), HasSubstr("precision 0"));
  EXPECT_THAT(stand_in.opened(), Not(ContainsRegex("precision [123]")));
  const Outcome folded = stand_in.hotline({"export", "--format", "folded", "-e", "cycles"});
  EXPECT_THAT(folded.out, HasSubstr("main;work;heavy")) << folded;
  EXPECT_THAT(folded.err, Not(HasSubstr("cycles")));
}

TEST_P(OnEachMachine, C2cSamplesWhatDoctorPromises) {
  const std::string doctor = stand_in.output({"doctor"});
  const Outcome c2c = stand_in.hotline(Arguments{"c2c", "record", "-N", "-v"} + burning());
  ASSERT_EQ(c2c.status, 0) << c2c;
  const bool has_events = machine.has_memory_events[is_user];
  EXPECT_EQ(doctor.find("with the timer instead") == doctor.npos, has_events) << doctor;
  EXPECT_EQ(c2c.err.find("using timer samples, because") == c2c.err.npos, has_events) << c2c;
  EXPECT_EQ(stand_in.opened().empty(), !has_events);
  EXPECT_EQ(doctor.find("cycles:p") != doctor.npos, machine.precision[is_user] > 0) << doctor;
  // The stand-in's memory events have no accesses to tell of.
  const Outcome report = stand_in.hotline({"c2c", "report", "--stdio"});
  EXPECT_EQ(report.err.find("has no memory samples") != report.err.npos, has_events) << report;
  EXPECT_EQ(report.status, has_events ? 1 : 0);
}

INSTANTIATE_TEST_SUITE_P(
    Pmu, OnEachMachine,
    testing::Combine(testing::Values(Machine{"intel", {3, 3}, {true, true}},
                                     Machine{"intel_guest", {0, 0}, {false, false}},
                                     Machine{"hybrid", {3, 3}, {true, true}},
                                     Machine{"zen4", {2, 0}, {true, false}},
                                     Machine{"zen4_linux_6_1", {0, 0}, {false, false}},
                                     Machine{"zen4_linux_6_14", {2, 0}, {true, true}},
                                     Machine{"arm64", {0, 0}, {false, false}},
                                     Machine{"big_little", {0, 0}, {false, false}},
                                     Machine{"old_big_little", {0, 0}, {false, false}}),
                     testing::Bool()),
    [](const auto& test) {
      return std::get<0>(test.param).name + (std::get<1>(test.param) ? "_user" : "_root");
    });

class Pmu : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(namespaces());
    NEEDS(two_cpus());
  }
};

TEST_F(Pmu, C2cSaysWhyItFallsBackAndRefusesToWhenTold) {
  const StandIn zen4("zen4_linux_6_1", false);
  EXPECT_THAT(zen4.hotline(Arguments{"c2c", "record", "-N"} + burning()).err,
              ContainsRegex("using timer samples, because IBS .* Linux 6.2"));
  const Outcome told = zen4.hotline(Arguments{"c2c", "record", "--source", "hardware"} + burning());
  EXPECT_EQ(told.status, 1);
  EXPECT_THAT(told.err, HasSubstr("use --source timer"));
}

TEST_F(Pmu, EqualWorkOnOtherCoresIsNoChange) {
  const StandIn hybrid("hybrid", false);
  for (const std::string cpu : {"0", "1"}) {
    hybrid.output({"record", "-N", "-o", cpu, "taskset", "-c", cpu, burning()[1], "300"});
  }
  const std::string diff = hybrid.output({"diff", "0", "1", "--format", "json"});
  EXPECT_THAT(diff, Not(HasSubstr("cpu_core")));
  EXPECT_THAT(diff, ContainsRegex(R"("event": ?"cycles")"));

  const Arguments both{"report", "--stdio", "-i", "0", "-i", "1"};
  const std::string types = hybrid.output(both + Arguments{"-s", "core_type"});
  EXPECT_THAT(types, ContainsRegex("[45][0-9]\\.[0-9]+%  cpu_core"));
  EXPECT_THAT(types, ContainsRegex("[45][0-9]\\.[0-9]+%  cpu_atom"));
  const std::string split = hybrid.output(both + Arguments{"--no-hybrid-merge"});
  EXPECT_THAT(split, ContainsRegex("of event 'cpu_core/cycles/'.*of event 'cpu_atom/cycles/'"));
  EXPECT_THAT(hybrid.output({"export", "-i", "1", "--format", "folded", "-e", "cpu_atom/cycles/"}),
              HasSubstr("heavy"));
}

TEST_F(Pmu, ArmHasNoPrecisionToGive) {
  const StandIn arm("arm64", false);
  EXPECT_THAT(arm.hotline(Arguments{"record", "-N", "-e", "cycles:pp"} + burning()).err,
              HasSubstr("cycles:pp is not precise"));
  EXPECT_THAT(arm.opened(), Not(ContainsRegex("precision [123]")));
}

TEST_F(Pmu, EventsThatShareCountersSayHowLongTheyRan) {
  const StandIn crowded("few_counters", false);
  const auto says_so = testing::AllOf(ContainsRegex("cycles ran for (39|40)\\.[0-9]% of the time"),
                                      HasSubstr("branches never ran"));
  const Arguments events{"-e", "cycles,branches"};
  EXPECT_THAT(crowded.hotline(Arguments{"record", "-N"} + events + burning()).err, says_so);
  EXPECT_THAT(crowded.hotline({"report", "--stdio"}).err, says_so);
  const Outcome top = crowded.hotline(Arguments{"top", "--stdio"} + events + burning());
  EXPECT_THAT(top.out + top.err, says_so);
}

TEST_F(Pmu, AnUnknownVendorNameGivesTheRawSyntaxWhichWorks) {
  const StandIn hybrid("hybrid", false);
  const Outcome outcome = hybrid.hotline({"record", "-e", "topdown_of_tomorrow.all", "true"});
  EXPECT_THAT(outcome.err, HasSubstr("libpfm4 does not know that name for this CPU"));
  std::smatch syntax;
  ASSERT_TRUE(std::regex_search(outcome.err, syntax, std::regex("-e (cpu_core/\\S+/)"))) << outcome;
  hybrid.output(
      {"record", "-e", std::regex_replace(syntax.str(1), std::regex("NN"), "3c"), "true"});
  EXPECT_THAT(hybrid.opened(), HasSubstr("type 4 config 0x3c3c"));
}

TEST(HybridRecording, GivesOneTable) {
  NEEDS(shared_recordings());
  const std::string report = output_of({hotline_program(), "report", "--stdio", "-f", "-i",
                                        shared_recording("hybrid-topology-5.15.data")});
  EXPECT_THAT(report, HasSubstr("7  of event 'cycles:ppp'"));
  EXPECT_EQ(report.find("of event"), report.rfind("of event"));
}

}  // namespace
}  // namespace hotline::test::pmu
