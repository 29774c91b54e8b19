#include <csignal>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/string_tools.h"
#include "push/labels.h"
#include "push/outbox.h"
#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::push_test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Push : public InWorkFolder {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(program("go"));
    ASSERT_TRUE(eventually([&] { return server.out().ends_with('\n'); })) << server.err();
    url = "http://127.0.0.1:" + std::string(trim(server.out()));
  }

  Arguments command(const Arguments& options, const std::string& milliseconds) const {
    return Arguments{hotline_program(), "record", "--push", url, "--push-interval", "300ms"} +
           options + Arguments{build_program("capture/burn.c"), milliseconds};
  }

  std::vector<json> requests(const std::string& answer) const {
    std::vector<json> found;
    const std::string log = server.out();
    for (const std::string_view line :
         split(std::string_view(log).substr(0, log.rfind('\n')), '\n')) {
      const json request = json::parse(line);
      if (request.is_object() && request["answer"] == answer) found.push_back(request);
    }
    return found;
  }

  // All that was accepted, merged by pprof.
  std::string pprof(const Arguments& options) const {
    Arguments arguments = Arguments{"go", "tool", "pprof"} + options;
    for (const json& request : requests("200")) {
      for (const json& series : request["series"]) arguments.push_back(series["profile"]);
    }
    return output_of(arguments);
  }

  TempDir served;
  Subprocess server{
      {"/usr/bin/python3", source_path("tests/programs/pyroscope.py"), served.path()}};
  std::string url;
};

TEST_F(Push, SendsLabelledProfilesAndWritesNoFile) {
  const Outcome outcome =
      run(command({"--label", "region=eu west", "--tenant", "team7"}, "1000"), here);
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  const std::vector<json> accepted = requests("200");
  ASSERT_GE(accepted.size(), 3) << server.out();
  EXPECT_THAT(requests("400"), testing::IsEmpty());
  EXPECT_EQ(accepted[1]["headers"]["X-Scope-OrgID"], "team7");
  const json labels = accepted[1]["series"][0]["labels"];
  EXPECT_EQ(labels["__name__"], "process_cpu");
  EXPECT_EQ(labels["process"], "burn");
  EXPECT_EQ(labels["region"], "eu west");
  EXPECT_EQ(labels["host"], trim(output_of({"uname", "-n"})));
  EXPECT_THAT(output_of({"cat", "/proc/self/cgroup"}),
              HasSubstr(":" + labels["cgroup"].get<std::string>() + "\n"));
  EXPECT_THAT(pprof({"-traces"}), ContainsRegex("heavy\n +work\n +main\n"));
  EXPECT_THAT(
      pprof({"-raw"}),
      AllOf(HasSubstr("PeriodType: cpu nanoseconds"), HasSubstr("samples/count cpu/nanoseconds"),
            HasSubstr("Time: " + output_of({"date", "+%Y-"}).substr(0, 5))));
}

TEST_F(Push, SendsWhatTheFileHasThroughAnOutage) {
  served.write("answer", "503");
  Subprocess recorder(command({"-o", "perf.data", "--service", "shop"}, "100000"), here);
  ASSERT_TRUE(eventually([&] { return requests("503").size() >= 2; }));
  std::filesystem::remove(served / "answer");
  ASSERT_TRUE(eventually([&] { return requests("200").size() >= 4; }));
  recorder.signal(SIGTERM);
  const Outcome outcome = recorder.wait();
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("status 503"), HasSubstr("again; 0 profiles dropped")));
  EXPECT_EQ(requests("200").front()["series"], requests("503").front()["series"]);
  EXPECT_EQ(requests("200").front()["series"][0]["labels"]["service_name"], "shop");
  const std::string samples = std::to_string(total_of(rows("perf.data")));
  EXPECT_THAT(pprof({"-top", "-sample_index=samples"}),
              HasSubstr("Total samples = " + samples + " "));
  EXPECT_THAT(outcome.err, HasSubstr("profiles (" + samples + " samples) to"));
}

TEST_F(Push, AServerThatHangsStallsNothingAndTheLossIsCounted) {
  served.write("answer", "hang");
  const Outcome outcome = run(command({"-o", "perf.data"}, "1000"), here);
  EXPECT_EQ(outcome.status, 1);
  const long samples = total_of(rows("perf.data"));
  EXPECT_GT(samples, 80);
  EXPECT_THAT(outcome.err, ContainsRegex("dropped [0-9]+ profiles \\(" + std::to_string(samples) +
                                         " samples\\).*too slow"));
}

TEST_F(Push, CredentialsReachTheServerAndNothingElse) {
  served.write("answer", "401");
  here.environment.push_back("HOTLINE_PUSH_CREDENTIALS=sesame-token");
  const Outcome outcome = hotline({"record", "--push", url, "-v", "-o", "perf.data", "sh", "-c",
                                   "env; $0 200", build_program("capture/burn.c")});
  EXPECT_EQ(requests("401").at(0)["headers"]["Authorization"], "Bearer sesame-token");
  EXPECT_THAT(outcome.err, HasSubstr("status 401; check the credentials"));
  EXPECT_THAT(outcome.out + outcome.err + folder.read("perf.data"), Not(HasSubstr("sesame")));

  served.write("answer", "200");
  folder.write("secret",
               "\xef\xbb\xbf"
               "ann:sesame\r\n");
  EXPECT_EQ(run(command({"--push-credentials", "secret"}, "200"), here).status, 0);
  EXPECT_EQ(requests("200").at(0)["headers"]["Authorization"], "Basic YW5uOnNlc2FtZQ==");
}

TEST_F(Push, RefusesWhatWouldLeakOrBreakARequest) {
  folder.write("secret", "sesame");
  folder.write("lines", "sesame\nX-Other: 1");
  for (const auto& [arguments, complaint] : std::vector<std::pair<Arguments, std::string>>{
           {{"--push", "http://ann:sesame@127.0.0.1:1"}, "may have no user, password or query"},
           {{"--push", url + "/?token=sesame"}, "may have no user, password or query"},
           {{"--push", "file:///sesame"}, "no URL of a web server"},
           {{"--push", "http://profiles.invalid", "--push-credentials", "secret"}, "in clear"},
           {{"--push", url, "--push-credentials", "lines"}, "not one line"},
           {{"--push", url, "--push-credentials", "sesame"}, "No such file"},
           {{"--push", url, "--tenant", "a\r\nX-Other: 1"}, "control character"},
           {{"--push", url, "--label", "a-b=c"}, "is no label"},
           {{"--label", "a=b"}, "add --push URL"}}) {
    // Were it not refused, the missing command would end the run before anything is sent.
    const Outcome outcome = hotline(Arguments{"record"} + arguments + Arguments{"no-such-program"});
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(complaint), Not(HasSubstr("sesame"))));
  }
}

TEST_F(Push, TheQueueIsBoundedAndDropsTheOldest) {
  served.write("answer", "503");
  push::Server client({.url = url});
  push::Outbox outbox(client, [](const Notice& /*notice*/) {});
  // One series, with the two labels that are required, and a profile with its id.
  const std::string request =
      "\n\x4e\n\r\n\b__name__\x12\1x\n\x11\n\fservice_name\x12\1x\x12*\n\2pp\x12$"
      "734fd599-6865-419e-9475-932762d8f469";
  for (u64 number = 1; number <= 100; ++number) outbox.add({request, number});
  const size_t tries = requests("503").size();
  ASSERT_TRUE(eventually([&] { return requests("503").size() > tries + 1; })) << server.out();
  std::filesystem::remove(served / "answer");
  const push::Outbox::Totals totals = outbox.finish(std::chrono::seconds(60));
  EXPECT_EQ(totals.sent.requests, 60);
  EXPECT_EQ(totals.dropped.requests, 40);
  EXPECT_EQ(totals.dropped.samples, 40 * 41 / 2);
}

TEST(PushLabels, TheCgroupIsThatOfTheHierarchyInUse) {
  EXPECT_EQ(push::cgroup_in("0::/system.slice/shop.service\n"), "/system.slice/shop.service");
  EXPECT_EQ(push::cgroup_in("5:memory:/else/where\n4:cpu,cpuacct:/docker/1f\n0::/\n"),
            "/docker/1f");
  EXPECT_EQ(push::cgroup_in(""), "");
}

}  // namespace
}  // namespace hotline::test::push_test
