// hotline for arm64 on an emulated PMU, and its recordings on this machine. scripts/test-arm64
// builds it and runs this.

#include <cstdlib>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/string_tools.h"
#include "faults/targets.h"
#include "support/guest.h"

namespace hotline::test::faults::arm64 {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// What arm64.sh left behind.
class Results {
 public:
  Results(const std::string& hotline, const std::string& sysroot)
      : guest_({Architecture::arm64, hotline, sysroot}) {
    guest_.add_program(signed_burn_);
    guest_.add_file(build_program("capture/burn.c", {compiler}), "/bin/burn_fp");
    guest_.add_program(sysroot + "/usr/bin/perf");
    const Outcome script = guest_.boot(*read_file(source_path("tests/faults/arm64.sh")));
    EXPECT_EQ(script.status, 0) << script;
  }

  // 100 ms are a hundred million cycles, of which heavy() has three quarters.
  void check_cycles() const {
    SampleCounts ours = rows("cycles");
    EXPECT_NEAR(ours["[.] heavy"], 750, 40);
    EXPECT_NEAR(ours["[.] light"], 250, 20);
    EXPECT_EQ(ours["[.] heavy"],
              rows("cycles", {"perf", "--buildid-dir", cache(), "report"})["[.] heavy"]);
    EXPECT_THAT(guest_.step("cycles_report").out,
                AllOf(HasSubstr("event 'cycles'"),
                      ContainsRegex(fmt::format(" {} +burn +\\[.\\] heavy", ours["[.] heavy"]))));
    EXPECT_NEAR(rows("frequency")["[.] heavy"], 150, 25);
    EXPECT_THAT(guest_.step("top").out, ContainsRegex("7[0-9]\\.[0-9]+% +burn +\\[.\\] heavy"));
  }

  // Twelve events take turns on six counters.
  void check_counts() const {
    for (const auto& [step, milliseconds] : {std::pair{"_stat", 100}, {"_crowded", 300}}) {
      const std::string ours = guest_.step(std::string("hotline") + step).err;
      const std::string perfs = guest_.step(std::string("perf") + step).err;
      ASSERT_EQ(split(ours, '\n').size(), split(perfs, '\n').size()) << ours << perfs;
      for (size_t line = 0; line < split(ours, '\n').size(); ++line) {
        const auto field = [&](const std::string& text, size_t index) {
          return parse_number<double>(split(split(text, '\n')[line], ',').at(index)).value();
        };
        EXPECT_NEAR(field(ours, 0), milliseconds * 1e6, milliseconds * 5e4) << ours;
        EXPECT_NEAR(field(ours, 0) / field(perfs, 0), 1, 0.02) << ours << perfs;
        EXPECT_NEAR(field(ours, 3), field(perfs, 3), 10) << ours << perfs;
      }
    }
    EXPECT_THAT(guest_.step("hotline_crowded").err, Not(HasSubstr(",100.00,")));
  }

  void check_groups() const {
    for (const std::string step : {"group", "counters"}) {
      EXPECT_THAT(here(step, {"report", "--stdio", "-s", "sym"}),
                  AllOf(HasSubstr("{ cycles, instructions }"),
                        ContainsRegex("7[2-7]\\.[0-9]+% +7[2-7]\\.[0-9]+% +\\[.\\] heavy")));
    }
  }

  // Unwound in the guest, unwound here, and by frame pointers with the link register.
  void check_stacks() const {
    for (const std::string step : {"unwound", "copies", "frame_pointers"}) {
      const std::string text = here(step, {"script", "-F", "ip,sym"});
      long leaves = 0;
      long whole = 0;
      std::string stack;
      for (std::string_view rest = text; !rest.empty();) {
        std::string_view line = take_line(rest);
        if (!take_word(line).empty()) {
          stack += fmt::format("{};", line);
          continue;
        }
        leaves += stack.find("heavy;") != std::string::npos ? 1 : 0;
        whole += stack.find("heavy;work;main;") != std::string::npos && stack.ends_with(";_start;")
                     ? 1
                     : 0;
        stack.clear();
      }
      EXPECT_GT(leaves, 200) << step;
      EXPECT_EQ(whole, leaves) << step;
    }
  }

  void check_annotation() const {
    const nlohmann::json ours =
        function_in(here("cycles", {"annotate", "--format", "json", "heavy"}));
    const std::string objdump =
        output_of({"aarch64-linux-gnu-objdump", "--disassemble=heavy", signed_burn_});
    std::set<std::string> sampled;
    for (const nlohmann::json& instruction : ours["instructions"]) {
      const std::string text = instruction["text"];
      const std::string mnemonic = text.substr(0, text.find(' '));
      const u64 address = *parse_hex(instruction["address"].get<std::string>());
      EXPECT_THAT(objdump,
                  ContainsRegex(fmt::format(" {:x}:\t[0-9a-f]{{8}} \t{}", address, mnemonic)));
      if (instruction["costs"][0]["samples"] > 50) sampled.insert(mnemonic);
    }
    EXPECT_THAT(sampled, testing::ElementsAre("add", "b.ne", "mul", "subs"));
  }

  // Reading /dev/urandom is ChaCha: adding, rotating and exclusive or.
  void check_kernel() const {
    EXPECT_THAT(guest_.step("kernel_code").out,
                AllOf(ContainsRegex("[0-9]\\.[0-9]{2} +eor "),
                      ContainsRegex("[0-9]\\.[0-9]{2} +ror "), HasSubstr("← ret")));
    const nlohmann::json function = function_in(guest_.step("kernel_json").out);
    EXPECT_EQ(function["statistics"]["instructions"], function["size"].get<int>() / 4);
    const long samples = rows("kernel")["[k] chacha_permute"];
    EXPECT_GT(samples, 500);
    EXPECT_EQ(function["statistics"]["samples"], samples);
    EXPECT_THAT(here("kernel", {"script", "-F", "ip,sym"}),
                ContainsRegex("chacha_permute\n(\t[^\n]*\n)*\t[^\n]* vfs_read\n"));
  }

  void check_what_the_pmu_cannot_do() const {
    EXPECT_THAT(guest_.step("idle").err, HasSubstr("cannot limit cycles:I to those modes"));
    EXPECT_THAT(guest_.step("pinned").err, HasSubstr("found no free counter"));
    EXPECT_THAT(guest_.step("doctor").out,
                AllOf(ContainsRegex("Hardware PMU +yes +armv8"),
                      ContainsRegex("Precise events +no"), Not(HasSubstr("c2c"))));
  }

 private:
  static constexpr const char* compiler = "aarch64-linux-gnu-gcc";

  static nlohmann::json function_in(const std::string& annotation) {
    return nlohmann::json::parse(annotation)["functions"][0];
  }

  std::string cache() const { return guest_.result("cache"); }

  std::string here(const std::string& step, const Arguments& command) const {
    return output_of(hotline_with(
        command + Arguments{"--buildid-dir", cache(), "-i", guest_.result(step + ".data")}));
  }

  SampleCounts rows(const std::string& step, Arguments report = {}) const {
    if (report.empty()) report = hotline_with({"report", "--buildid-dir", cache()});
    return count_samples(report + Arguments{"-i", guest_.result(step + ".data")}, "sym");
  }

  // With no frame records, and with signed return addresses.
  std::string signed_burn_ = build_program(
      "capture/burn.c",
      {compiler, {"-O2", "-g", "-fomit-frame-pointer", "-mbranch-protection=standard"}});
  Guest guest_;
};

TEST(SlowArm64, SamplesRealEventsThatThisMachineReports) {
  const char* hotline = std::getenv("HOTLINE_ARM64");
  const char* sysroot = std::getenv("HOTLINE_ARM64_SYSROOT");
  if (hotline == nullptr || sysroot == nullptr) {
    GTEST_SKIP() << "skipped because it needs a cross build: run scripts/test-arm64";
  }
  const Results results(hotline, sysroot);
  results.check_cycles();
  results.check_counts();
  results.check_groups();
  results.check_stacks();
  results.check_annotation();
  results.check_kernel();
  results.check_what_the_pmu_cannot_do();
}

}  // namespace hotline::test::faults::arm64
