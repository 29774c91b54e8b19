// Files that other people recorded, on real hardware, with many versions of perf and simpleperf.

#include <filesystem>
#include <map>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "perfdata/reading.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::perfdata::shared_recordings_test {

using testing::ElementsAre;
using testing::HasSubstr;
using Table = std::vector<std::vector<std::string>>;

Table table_of(const std::string& text) {
  Table table;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    table.emplace_back(cells.begin(), cells.end());
  }
  return table;
}

Table rows_under_heading(const std::string& name) {
  const Table table = table_of(bytes_in(test::shared_recording(name)));
  return {table.begin() + 1, table.end()};
}

std::map<std::string, u64> samples_by_comm_and_dso(const Table& rows) {
  std::map<std::string, u64> samples;
  for (const auto& row : rows) samples[row.at(1) + " in " + row.at(2)] += std::stoull(row.at(0));
  return samples;
}

std::vector<std::string> event_names(const std::string& name) {
  std::vector<std::string> names;
  for (const records::Event& event : read_all(test::shared_recording(name)).run.events) {
    names.push_back(event.name);
  }
  return names;
}

TEST(SharedRecordings, EachGivesAllItsSamples) {
  NEEDS(shared_recordings());
  const Table sources = rows_under_heading("SOURCES.tsv");
  ASSERT_GE(sources.size(), 49);
  for (const auto& source : sources) {
    SCOPED_TRACE(source[0]);
    const Contents contents = read_all(test::shared_recording(source[0]));
    EXPECT_EQ(contents.samples(), std::stoull(source[1]));
    EXPECT_EQ(contents.run.machine, source[2] == "not recorded" ? "" : source[2]);
    if (source[4].find("AUXTRACE:") != std::string::npos) {
      EXPECT_THAT(contents.notices, HasSubstr("hardware trace"));
    } else if (source[4].find("bad-rec@31808") != std::string::npos) {
      EXPECT_THAT(contents.notices, HasSubstr("damaged at byte 31808"));
    } else {
      EXPECT_EQ(contents.notices, "");
    }
  }
}

TEST(SharedRecordings, ReportGivesTheExpectedRows) {
  NEEDS(shared_recordings());
  int compared = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(test::shared_recording("expected"))) {
    const std::string name = entry.path().stem();
    SCOPED_TRACE(name);
    const test::Outcome report = test::run_hotline(
        {"report", "-f", "-i", test::shared_recording(name + ".data"), "-q", "--no-children", "-g",
         "none", "--no-group", "-t", "\t", "-s", "comm,dso", "-F", "sample,comm,dso"});
    ASSERT_EQ(report.status, 0) << report;
    EXPECT_EQ(samples_by_comm_and_dso(table_of(report.out)),
              samples_by_comm_and_dso(rows_under_heading("expected/" + name + ".tsv")));
    ++compared;
  }
  EXPECT_GE(compared, 40);
}

TEST(SharedRecordings, EventsAreNamedAsPerfNamesThem) {
  NEEDS(shared_recordings());
  EXPECT_THAT(event_names("hybrid-topology-5.15.data"),
              ElementsAre("cpu_core/cycles:ppp/", "cpu_atom/cycles:ppp/", "dummy:HG"));
  EXPECT_THAT(event_names("pipe-group-desc-6.8.data"), ElementsAre("cycles:u", "instructions:u"));
  // These files have no names in them.
  EXPECT_THAT(event_names("pipe-lost-samples-4.4.data"),
              ElementsAre("cycles:ppH", "instructions:ppH", "branches:ppH"));
  EXPECT_THAT(event_names("group-read-simpleperf.data"),
              ElementsAre("cycles:HG", "instructions:HG"));
  EXPECT_THAT(event_names("pipe-throttle-3.4.data"), ElementsAre("cycles"));
}

TEST(SharedRecordings, GroupsAndTopologyAreRead) {
  NEEDS(shared_recordings());
  for (const char* name : {"group-desc-4.14.data", "pipe-group-desc-6.8.data"}) {
    for (const records::Event& event : read_all(test::shared_recording(name)).run.events) {
      EXPECT_EQ(event.group_leader, 0) << name;
    }
  }
  const records::RunDescription run =
      read_all(test::shared_recording("lbr-branch-spec-5.19.data")).run;
  ASSERT_EQ(run.numa_nodes.size(), 2);
  EXPECT_EQ(run.numa_nodes[1].cpus, "96-191,288-383");
}

TEST(SharedRecordings, HeaderAndStatisticsAreThoseOfPerf) {
  NEEDS(shared_recordings());
  NEEDS(program("perf"));
  for (const char* name :
       {"hybrid-topology-5.15.data", "lost-samples-4.4.data", "i686-6events-3.4.data"}) {
    for (const char* option : {"--stats", "--header-only"}) {
      const test::Arguments report{"report", option, "-f", "-i", test::shared_recording(name)};
      const auto lines_of = [](const std::string& text) {
        Table lines = table_of(text);
        // perf keeps the topology for -I, which hotline does not have.
        std::erase_if(lines, [](const auto& line) {
          return line[0].ends_with("use -I to display") || line[0].starts_with("# node");
        });
        return lines;
      };
      EXPECT_EQ(lines_of(test::run_hotline(report).out),
                lines_of(test::output_of(test::Arguments{"perf"} + report)))
          << name;
    }
  }
}

}  // namespace hotline::perfdata::shared_recordings_test
