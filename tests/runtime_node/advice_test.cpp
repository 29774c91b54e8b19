// The line that says what to do about a runtime, and that doing it works.

#include <fmt/format.h>

#include "binary/jit/known_runtimes.h"
#include "node_fixture.h"

namespace hotline::test::node::advice {
namespace {

std::string runtime_name(std::string_view path) {
  const binary::KnownRuntime* runtime = binary::runtime_in_file(path);
  return runtime != nullptr ? std::string(runtime->name) : "none";
}

TEST(KnownRuntimes, AreToldByTheirFilesInAnyVersion) {
  EXPECT_EQ(runtime_name("/usr/lib/libnode.so.108"), "Node.js");
  EXPECT_EQ(runtime_name("/usr/lib/libruby-3.1.so.3.1.2"), "Ruby");
  EXPECT_EQ(runtime_name("/usr/sbin/php-fpm8.2"), "PHP");
  EXPECT_EQ(runtime_name("/usr/lib/erlang/erts-13/bin/beam.smp"), "Erlang");
  EXPECT_EQ(runtime_name("/opt/dotnet/libcoreclr.so"), ".NET");
  EXPECT_EQ(runtime_name("/usr/bin/node_exporter"), "none");
  EXPECT_EQ(runtime_name("/opt/node/7z"), "none");
}

class Advice : public NodeFixture {
 protected:
  // The words of the command that a remedy quotes last.
  static Arguments command_in(const std::string& text, const std::string& program) {
    const size_t start = text.rfind("`" + program + " ") + 1;
    const std::string command = text.substr(start, text.find('`', start) - start);
    const std::vector<std::string_view> words = split(command, ' ');
    return {words.begin(), words.end()};
  }
  Outcome attach(const Arguments& hotline, const Arguments& command) const {
    const Subprocess target(command, here);
    EXPECT_TRUE(eventually([&] { return !target.out().empty(); })) << target.err();
    const std::string pid = std::to_string(target.pid());
    // It waits for a third of a second of the target's own time, however busy the machine is.
    const std::string wait = fmt::format(
        "ticks() {{ cut -d' ' -f14 /proc/{}/stat; }}; end=$(($(ticks) + 33));"
        "while [ $(ticks) -lt $end ]; do sleep 0.1; done",
        pid);
    Outcome outcome = run(hotline + Arguments{"-p", pid, "--", "sh", "-c", wait}, here);
    unlink(fmt::format("/tmp/perf-{}.map", pid).c_str());
    return outcome;
  }
};

TEST_F(Advice, ForARunningNodeReachesEveryCommandAndWorks) {
  NEEDS(program("node"));
  const Arguments recorder{hotline_program(), "record", "-o", data};
  const Arguments server{script("server.js")};
  const std::string told = attach(recorder, Arguments{"node"} + server).err;
  ASSERT_THAT(told, HasSubstr("the code that Node.js generates has no names; launch it with"));
  EXPECT_THAT(report("function"), HasSubstr("that Node.js generated; launch it with"));
  const Outcome top = attach({hotline_program(), "top", "--stdio"}, Arguments{"node"} + server);
  EXPECT_THAT(top.out + top.err, HasSubstr("`node --perf-basic-prof"));

  EXPECT_THAT(attach(recorder, command_in(told, "node") + server).err, Not(HasSubstr("no names")));
  EXPECT_GT(share_of(report("function"), "\\] serve"), 50);
}

TEST_F(Advice, ForPerfsRecordingOfJavaIsACommandThatTheJvmTakes) {
  NEEDS(program("java"));
  NEEDS(program("perf"));
  const Arguments perf{"perf", "record", "-N", "-e", "cpu-clock:u", "-F", "500", "-o", data, "--"};
  const Arguments spin{script("Spin.java")};
  output_of(perf + Arguments{"java"} + spin, here);
  const std::string told = report("sym");
  ASSERT_THAT(told, HasSubstr("that Java generated; run `jcmd"));

  output_of(perf + command_in(told, "java") + spin, here);
  const std::string table = report("dso,sym");
  EXPECT_GT(share_of(table, "Spin.mix"), 5);
  std::smatch pid;
  ASSERT_TRUE(std::regex_search(table, pid, std::regex("tid ([0-9]+)")));
  unlink(fmt::format("/tmp/perf-{}.map", pid.str(1)).c_str());
}

TEST_F(Advice, ForAnInterpreterSaysWhatIsNotShown) {
  NEEDS(program("perl"));
  const Arguments busy{"perl", "-e", "until ((times)[0] > 0.3) { $sum += $_ for 1..1e5 }"};
  const std::string line = "hotline shows the C functions of Perl, and not";
  EXPECT_THAT(run(record() + busy, here).err, HasSubstr(line));
  const Outcome later = run_hotline({"report", "--stdio", "-i", data}, here);
  EXPECT_THAT(later.out + later.err, HasSubstr(line));
}

}  // namespace
}  // namespace hotline::test::node::advice
