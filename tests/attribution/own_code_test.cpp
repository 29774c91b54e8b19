// Functions as the user wrote them: the key `function`, --own-code, and annotation by name.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "attribution/marked_program.h"
#include "base/printable.h"
#include "base/string_tools.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::attribution::own_code_test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string libc = "/usr/lib/x86_64-linux-gnu/libc.so.6";

//   samples  where they land                    called by
//   30, 20   after mix's division, inlined in   first_host, second_host
//        10  the same in mix by itself
//        15  in std::count, inlined in tally
//        25  in the C library                   parse
class InlinedWork : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    NEEDS(file(libc));
    NEEDS(program(GetParam()));
    const std::string built = build_program("attribution/inlined_work.cpp", {GetParam()});
    work.emplace("inlined_work.cpp", built, "cpu-clock", true);
    const MappedBinary library = work->recording.map_binary(100, libc);
    const std::vector<u64> from_main{work->addresses_after("main", "call").front(),
                                     work->addresses_after("_start", "call").front()};
    const auto add = [&](const char* function, const char* mnemonic, int count) {
      work->recording.add({.ip = work->addresses_after(function, mnemonic).front(),
                           .callers = from_main,
                           .count = count});
    };
    add("_Z10first_hostll", "idiv", 30);
    add("_Z11second_hostll", "idiv", 20);
    add("_Z3mixll", "idiv", 10);
    add("_Z5tallyPKll", "sete", 15);
    std::vector<u64> callers = from_main;
    callers.insert(callers.begin(), work->addresses_after("_Z5parsePKc", "call").front());
    const std::string symbols = output_of({"nm", "-D", libc});
    const u64 strtol =
        *parse_hex(symbols.substr(symbols.rfind('\n', symbols.find(" strtol@")) + 1, 16));
    work->recording.add(
        {.ip = library.address_of(ElfAddress(strtol)), .callers = callers, .count = 25});
  }

  Arguments hotline(const Arguments& arguments) {
    return Arguments{hotline_program()} + arguments + work->input();
  }

  std::optional<MarkedProgram> work;
};

TEST_P(InlinedWork, AFunctionIsOneRowWhereverItWasCompiled) {
  SampleCounts rows = work->rows("function");
  EXPECT_EQ(rows["[.] mix"], 60);
  EXPECT_EQ(rows["[.] tally"], 15);
  EXPECT_EQ(rows.size(), 3);
  EXPECT_EQ(work->rows("symbol")["[.] first_host"], 30);
  EXPECT_EQ(work->rows("function,symbol")["[.] mix|[.] second_host"], 20);
}

TEST_P(InlinedWork, OwnCodeTakesTheTimeOfLibrariesAndDropsScaffolding) {
  EXPECT_EQ(work->rows("srcline", {"--own-code"}), (SampleCounts{{work->line("The division."), 60},
                                                                 {work->line("The count."), 15},
                                                                 {work->line("The call."), 25}}));
  EXPECT_EQ(output_of(hotline({"export", "--format", "folded", "--own-code"})),
            "marked;main;first_host;mix 30\n"
            "marked;main;mix 10\n"
            "marked;main;parse 25\n"
            "marked;main;second_host;mix 20\n"
            "marked;main;tally 15\n");
}

TEST_P(InlinedWork, AnnotationSumsTheCopies) {
  const auto json =
      nlohmann::json::parse(output_of(hotline({"annotate", "--format", "json", "mix"})));
  const nlohmann::json& function = json.at("functions").at(0);
  EXPECT_EQ(function["symbol"], "mix");
  int on_division = 0;
  for (const nlohmann::json& place : function["places"]) {
    EXPECT_EQ(place["function"], "mix");
    if (place.value("text", "").ends_with("The division."))
      on_division += place["costs"][0]["samples"].get<int>();
  }
  EXPECT_EQ(on_division, 60);
  EXPECT_THAT(json["notices"].dump(), HasSubstr("summed over its code in"));
}

TEST_P(InlinedWork, TheBrowserOpensOnFunctionsAndOneKeyKeepsToOwnCode) {
  const Terminal screen(hotline({"report"}));
  ASSERT_TRUE(screen.shows("Self +Children .*Function"));
  ASSERT_TRUE(screen.shows("60.00% +60.00% .* mix$"));
  ASSERT_TRUE(screen.shows("_start"));
  screen.press({"Enter"});
  ASSERT_TRUE(screen.shows("100.00 100.00 │ +7 .*return value / by"));

  screen.press({"q", "o"});
  ASSERT_TRUE(screen.shows("25.00% +25.00% .* parse$"));
  ASSERT_TRUE(screen.stops_showing("_start|strto"));
  screen.press({"c"});
  ASSERT_TRUE(screen.shows("60.00% self; cpu-clock, own code"));
  screen.press({"g"});
  ASSERT_TRUE(screen.shows("Flame graph"));
  ASSERT_TRUE(screen.shows("first_host"));
  EXPECT_THAT(screen.screen(), Not(HasSubstr("_start")));
  screen.press({"o"});
  ASSERT_TRUE(screen.shows("_start"));
}

TEST_P(InlinedWork, TablesFitATerminal) {
  const Terminal trees(hotline({"report", "--stdio", "-q"}),
                       {72, 200, {.folder = work->folder.path()}});
  ASSERT_TRUE(trees.shows("\\[exit 0\\]"));
  const std::string piped = output_of(hotline({"report", "--stdio", "-q"}));
  const std::string shown = trees.screen();
  const auto is_wide = [](std::string_view line) { return display_width(line) > 72; };
  ASSERT_TRUE(std::ranges::any_of(split(piped, '\n'), is_wide));
  // A line that wrapped would add one.
  EXPECT_EQ(split(shown, '\n').size(), split(piped, '\n').size() + 1) << shown;
}

INSTANTIATE_TEST_SUITE_P(Compilers, InlinedWork, testing::Values("g++", "clang++-19"));

// Two lambdas and two methods of one name get 1, 2, 4 and 8 samples.
struct PrivateFunctions : MarkedProgram {
  PrivateFunctions(const char* compiler, const char* debug_level)
      : MarkedProgram("private_functions.cpp", build_program("attribution/private_functions.cpp",
                                                             {compiler, {"-O2", debug_level}})) {
    for (int count = 1; const u64 address : addresses_after("host", "idiv")) {
      recording.add({.ip = address, .count = std::exchange(count, 2 * count)});
    }
  }
};

TEST(OwnCode, GccsPrivateFunctionsHaveTheirWholeNames) {
  PrivateFunctions work("g++", "-g");
  work.recording.add(
      {.ip = work.addresses_after("_ZNK12_GLOBAL__N_13Box3getEl", "idiv").front(), .count = 16});
  EXPECT_EQ(work.rows("function"), (SampleCounts{{"[.] host::{lambda}::operator() [line 19]", 1},
                                                 {"[.] host::{lambda}::operator() [line 20]", 2},
                                                 {"[.] (anonymous namespace)::Box::get", 4 + 16},
                                                 {"[.] (anonymous namespace)::Bag::get", 8}}));
  EXPECT_THAT(work.rows("function", {"-S", "get"}),
              testing::Contains(testing::Key("[.] (anonymous namespace)::Bag::get")));
}

TEST(OwnCode, LambdasOfOneLineAreApart) {
  MarkedProgram work("lambdas_on_one_line.cpp",
                     build_program("attribution/lambdas_on_one_line.cpp", {"g++", {"-O2", "-g"}}));
  for (int count = 1; const u64 address : work.addresses_after("host", "idiv")) {
    work.recording.add({.ip = address, .count = count++});
  }
  const std::string second = "host::{lambda}::operator() [column 59]";
  EXPECT_EQ(work.rows("function"), (SampleCounts{{"[.] host::{lambda}::operator() [column 24]", 1},
                                                 {"[.] " + second, 2}}));
  EXPECT_THAT(work.rows("function", {"-S", second}),
              testing::ElementsAre(testing::Pair(testing::_, 2)));
}

TEST(OwnCode, FunctionsOfOneNameAreApartWithTheLeastDebugInformation) {
  NEEDS(program("clang++-19"));
  const SampleCounts expected{{"[.] operator() [line 19]", 1},
                              {"[.] operator() [line 20]", 2},
                              {"[.] get [line 5]", 4},
                              {"[.] get [line 10]", 8}};
  EXPECT_EQ(PrivateFunctions("g++", "-g1").rows("function"), expected);
  EXPECT_EQ(PrivateFunctions("clang++-19", "-gline-tables-only").rows("function"), expected);
}

TEST(OwnCode, ARustFunctionInsideTheRuntimesScaffoldingComesFirst) {
  NEEDS(sampling());
  NEEDS(program("rustc"));
  const TempDir folder;
  const std::string program = build_program("attribution/collatz.rs", {"rustc", {"-O", "-g"}});
  output_of(
      {hotline_program(), "record", "-N", "-g", "-e", "cpu-clock", "-o", folder / "data", program});
  const Arguments input{"-i", folder / "data"};
  SampleCounts rows = count_samples(Arguments{hotline_program(), "report"} + input, "function");
  EXPECT_GT(rows["[.] collatz::collatz"], total_of(rows) * 3 / 4);
  EXPECT_THAT(output_of(Arguments{hotline_program(), "annotate", "--stdio2", "collatz"} + input),
              HasSubstr("3 * n + 1"));
  EXPECT_THAT(
      output_of(Arguments{hotline_program(), "export", "--format", "folded", "--own-code"} + input),
      ContainsRegex("collatz;collatz::main;collatz::collatz [0-9]+\n"));
}

std::string symbol_annotated_as(const std::string& recording, const std::string& name) {
  const auto json = nlohmann::json::parse(
      output_of({hotline_program(), "annotate", "--format", "json", "-i", recording, name}));
  return json["functions"][0]["symbol"];
}

TEST(OwnCode, FortranNamesWorkAsTheyAreWritten) {
  const TempDir folder;
  RecordingBuilder recording;
  const std::string program = build_program("attribution/fortran_names.c", {"", {"-g"}});
  recording.add({.ip = recording.map_binary(100, program).address_of("main")});
  const std::string path = recording.write(folder / "data");
  EXPECT_EQ(symbol_annotated_as(path, "RELAX"), "relax_");
  EXPECT_EQ(symbol_annotated_as(path, "Sweep"), "__grid_MOD_sweep");
  EXPECT_EQ(symbol_annotated_as(path, "grid::sweep"), "__grid_MOD_sweep");
}

TEST(OwnCode, GoNamesWorkAsTheyAreWritten) {
  NEEDS(sampling());
  NEEDS(program("go"));
  const TempDir folder;
  const std::string program = folder / "shapes";
  const std::string path = folder / "data";
  output_of({"go", "build", "-o", program, source_path("tests/programs/attribution/shapes.go")});
  output_of({hotline_program(), "record", "-N", "-e", "cpu-clock", "-o", path, program});
  EXPECT_EQ(symbol_annotated_as(path, "measure"), "main.measure");
  for (const char* name : {"Area", "Box.Area", "(*Box).Area"}) {
    EXPECT_EQ(symbol_annotated_as(path, name), "main.(*Box).Area");
  }
}

}  // namespace hotline::test::attribution::own_code_test
