// Debian's debuginfod, started here, and a server that never answers. Both listen on loopback only.

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/file.h"
#include "reports.h"
#include "support/recording_builder.h"
#include "support/terminal.h"

namespace hotline::test::names::downloads {
namespace {

// Takes connections, and says nothing.
class SilentServer {
 public:
  SilentServer() {
    auto* generic = reinterpret_cast<sockaddr*>(&address_);
    socklen_t size = sizeof address_;
    EXPECT_EQ(bind(socket_.get(), generic, size), 0);
    EXPECT_EQ(listen(socket_.get(), 8), 0);
    EXPECT_EQ(getsockname(socket_.get(), generic, &size), 0);
  }
  std::string url() const { return fmt::format("http://127.0.0.1:{}", ntohs(address_.sin_port)); }

 private:
  Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

class Debuginfod : public NamesTest {
 protected:
  // A recording of a stripped library, of which served/ has the whole.
  void SetUp() override {
    NEEDS(program("debuginfod"));
    const std::string whole = work("private_work", {"-shared", "-fPIC"});
    shell(fmt::format("mkdir served; cp {0} served; strip -o lib.so {0}", whole));
    RecordingBuilder recording;
    recording.add_thread(100, 100, "work");
    const u64 bias = recording.map_binary(100, folder / "lib.so").address_of(ElfAddress(0));
    recording.add({.ip = MappedBinary(whole, bias).address_of("private_work"), .count = 3});
    recording.add({.ip = MappedBinary(whole, bias).address_of("run")});
    recording.write(folder / "perf.data");
  }
};

// debuginfod listens on every interface that it has, so it gets a network of its own.
TEST_F(Debuginfod, SuppliesNamesLinesAndMissingFiles) {
  NEEDS(program("ip"));
  NEEDS(namespaces());
  const Subprocess server({"unshare", "--net", "sh", "-ec",
                           "ip link set lo up; exec debuginfod -v -p 8002 -d :memory: -F served"},
                          here);
  ASSERT_TRUE(eventually([&] {
    return (server.out() + server.err()).find("started http server") != std::string::npos;
  })) << server.err();
  EXPECT_THAT(report(), HasSubstr("set DEBUGINFOD_URLS"));

  here.environment.emplace_back("DEBUGINFOD_URLS=http://127.0.0.1:8002");
  const Arguments served_report{
      "nsenter", "--net", "--target", std::to_string(server.pid()), hotline_program(), "report"};
  const auto is_named = [&] {
    shell("rm -rf .cache");
    return share_of(output_of(served_report + Arguments{"-s", "sym,srcline"}, here),
                    "private_work +work.c:1[12]") == 75;
  };
  ASSERT_TRUE(eventually(is_named)) << server.err();  // Once the server has scanned its folder.
  shell("rm lib.so");
  EXPECT_TRUE(is_named());

  shell("rm -rf .cache");
  EXPECT_TRUE(Terminal(served_report, {.run = here}).shows("75.00%.*private_work"));
}

TEST_F(Debuginfod, ASilentServerTimesOutAndDelaysNoKey) {
  const SilentServer server;
  here.environment.push_back("DEBUGINFOD_URLS=" + server.url());
  here.environment.emplace_back("DEBUGINFOD_TIMEOUT=600");
  const Terminal terminal({hotline_program(), "report"}, {.run = here});
  EXPECT_TRUE(terminal.shows("25.00%.* run"));
  EXPECT_TRUE(terminal.shows("downloading debug information for lib.so"));
  terminal.press({"q"});
  EXPECT_TRUE(terminal.shows("\\[exit 0\\]"));

  here.environment.back() = "DEBUGINFOD_TIMEOUT=1";
  const std::string table = report({"-v"});
  EXPECT_EQ(share_of(table, " run"), 25);
  EXPECT_THAT(table, HasSubstr(server.url() + ": No answer for 1 s"));
}

}  // namespace
}  // namespace hotline::test::names::downloads
