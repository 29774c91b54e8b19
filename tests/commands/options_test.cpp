#include "commands/options.h"

#include <gmock/gmock.h>

#include "support/subprocess.h"

namespace hotline::commands::options_test {

using testing::ElementsAre;
using testing::HasSubstr;

class OptionsTest : public testing::Test {
 protected:
  OptionsTest() {
    options.flag("-z,--zero", zero, "");
    options.number("-F,--freq", "HZ", frequency, "");
    options.number("-d,--delay", "SECONDS", delay, "");
    options.optional_value(
        "-g", "MODE", [this](auto value) { graph = value.value_or("default"); }, "");
    options.refuse("--itrace");
  }

  std::vector<std::string> parse(const test::Arguments& arguments) {
    return options.parse(arguments);
  }

  std::string failure_of(const test::Arguments& arguments) {
    try {
      parse(arguments);
    } catch (const UsageError& error) {
      return error.message();
    }
    return "no failure";
  }

  Options options;
  bool zero = false;
  u32 frequency = 0;
  double delay = 0;
  std::string graph;
};

TEST_F(OptionsTest, TakesValuesInEveryFormThatPerfDoes) {
  for (const test::Arguments& form : std::vector<test::Arguments>{
           {"-F", "99"}, {"-F99"}, {"-zF99"}, {"--freq", "99"}, {"--freq=99"}}) {
    frequency = 0;
    parse(form);
    EXPECT_EQ(frequency, 99U) << form.front();
  }
}

TEST_F(OptionsTest, NegatesFlags) {
  parse({"-z", "--no-zero"});
  EXPECT_FALSE(zero);
}

TEST_F(OptionsTest, TakesAnOptionalValueUnlessItLooksLikeAnOption) {
  parse({"-g", "none"});
  EXPECT_EQ(graph, "none");
  parse({"-g", "-z"});
  EXPECT_EQ(graph, "default");
}

TEST_F(OptionsTest, TakesAnAttachedValueOnlyFromTheSameWord) {
  options.attached_value(
      "-x", "MODE", [this](auto value) { graph = value.value_or("default"); }, "");
  EXPECT_THAT(parse({"-x", "./program"}), ElementsAre("./program"));
  EXPECT_EQ(graph, "default");
  parse({"-x3"});
  EXPECT_EQ(graph, "3");
}

TEST_F(OptionsTest, LeavesACommandItsOwnOptions) {
  EXPECT_THAT(parse({"symbol", "-z", "--", "-F"}), ElementsAre("symbol", "-F"));
  options.operands_are_a_command();
  EXPECT_THAT(parse({"ls", "-F", "--", "x"}), ElementsAre("ls", "-F", "--", "x"));
}

TEST_F(OptionsTest, SaysWhatIsWrong) {
  EXPECT_THAT(failure_of({"--frq=1"}), HasSubstr("did you mean --freq?"));
  EXPECT_THAT(failure_of({"--itrace=i1"}), HasSubstr("does not have perf's option --itrace"));
  EXPECT_THAT(failure_of({"--no-itrace"}), HasSubstr("does not have perf's option --no-itrace"));
  EXPECT_THAT(failure_of({"-F"}), HasSubstr("-F needs HZ"));
  EXPECT_THAT(failure_of({"--zero=1"}), HasSubstr("takes no value"));
  for (const char* number : {"fast", "-1", "nan", ""}) {
    EXPECT_THAT(failure_of({"-d", number}), HasSubstr("is not a usable number")) << number;
  }
}

TEST(Dispatch, SuggestsTheNearestCommand) {
  const test::Outcome outcome = test::run_hotline({"tpo\x1b"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr(R"(unknown command 'tpo\x1b')"));
  EXPECT_THAT(test::run_hotline({"recrod"}).err, HasSubstr("did you mean 'record'?"));
}

TEST(Dispatch, PrintsHelpAndVersion) {
  EXPECT_THAT(test::run_hotline({"--version"}).out, testing::StartsWith("hotline 0."));
  EXPECT_THAT(test::run_hotline({}).out, HasSubstr("Commands:"));
  EXPECT_EQ(test::run_hotline({"help", "top"}).out, test::run_hotline({"top", "-h"}).out);
}

}  // namespace hotline::commands::options_test
