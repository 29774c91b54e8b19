// Different code under one name, and one piece of code under several. The samples are made up, so
// the right shares are exact.

#include <nlohmann/json.hpp>

#include "analysis/names/parameter_lists.h"
#include "base/file.h"
#include "base/string_tools.h"
#include "reports.h"
#include "support/recording_builder.h"
#include "text/folded_name.h"

namespace hotline::test::names::namesakes {
namespace {

using Shares = std::map<std::string, int>;
using Samples = std::vector<std::pair<std::string, int>>;

class Namesakes : public NamesTest {
 protected:
  static std::string overloads(const Arguments& flags = {}) {
    return build_program("names/namesakes.cpp",
                         {.flags = Arguments{"-O2", "-g", "-fopenmp"} + flags});
  }

  // Each file is compiled in its own folder, as a recursive make does it.
  std::string utilities(const std::string& flags, const std::string& name = "build") const {
    shell(
        fmt::format("mkdir {0}; cd {0}; cp -r {1}/net {1}/disk .; for part in net disk; do (cd "
                    "$part; gcc -c util.c {2}); done; "
                    "echo 'int main(void) {{}}' | gcc net/util.o disk/util.o -xc - -o program",
                    name, source_path("tests/programs/names"), flags));
    return folder / (name + "/program");
  }

  // Samples at the starts of symbols. A name that is given again means the next one of that name.
  std::string sample(const std::string& program, const Samples& samples,
                     const std::string& name = "perf.data") const {
    RecordingBuilder recording;
    recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
    recording.add_thread(100, 100, "main");
    const MappedBinary binary = recording.map_binary(100, program);
    const std::string table = output_of({"nm", "-n", program});
    std::vector<std::string_view> lines = split(table, '\n');
    for (const auto& [symbol, count] : samples) {
      const auto line =
          std::ranges::find_if(lines, [&](auto text) { return text.ends_with(" " + symbol); });
      if (line == lines.end()) throw std::runtime_error("no symbol " + symbol);
      recording.add(
          {.ip = binary.address_of(ElfAddress(*parse_hex(line->substr(0, 16)))), .count = count});
      lines.erase(line);
    }
    return recording.write(folder / name);
  }

  nlohmann::json first_table(const Arguments& command) const {
    const std::string text =
        output_of(Arguments{hotline_program()} + command + Arguments{"--format", "json"}, here);
    return nlohmann::json::parse(text)["tables"][0]["rows"];
  }
  Shares rows(const std::string& key, const Arguments& options = {"--no-children"}) const {
    Shares shares;
    for (const auto& row : first_table(Arguments{"report", "-s", key} + options)) {
      const bool is_new =
          shares.emplace(row[key], (row.contains("children") ? row["children"] : row)["samples"])
              .second;
      EXPECT_TRUE(is_new) << row[key] << " is there twice";
    }
    return shares;
  }
  // The old samples times a hundred, plus the new.
  Shares changes(const std::string& key) const {
    Shares shares;
    for (const auto& row : first_table({"diff", "old.data", "new.data", "-s", key})) {
      shares[row[key]] = 100 * row["old"]["samples"].get<int>() + row["new"]["samples"].get<int>();
    }
    return shares;
  }
  Outcome annotate(const std::string& name) const {
    return run_hotline({"annotate", "--stdio2", name}, here);
  }

  const std::string outlined = "-O1 -g '-DHELPER_ATTRIBUTES=__attribute__((noinline))'";
  const Samples all_parts{{"_Z4overi", 1},
                          {"_Z4overd", 2},
                          {"_Z5parsel", 3},
                          {"_Z5parsel.cold", 4},
                          {"_ZN3sim4stepEv._omp_fn.0", 5},
                          {"_ZN3sim4stepEv._omp_fn.1", 6}};
  const Shares named_parts{
      {"over(int)", 1},  {"over(double)", 2},        {"parse", 3},
      {"parse.cold", 4}, {"sim::step._omp_fn.0", 5}, {"sim::step._omp_fn.1", 6}};
};

TEST_F(Namesakes, OverloadsRegionsAndColdPartsAreToldApartInEveryView) {
  sample(overloads(), all_parts);
  EXPECT_EQ(rows("symbol"), named_parts);
  EXPECT_EQ(rows("symbol", {"--no-children", "-g", "none"}), named_parts);
  const auto exported = [&](const std::string& format) {
    return output_of({hotline_program(), "export", "--no-inline", "--format", format}, here);
  };
  const std::string folded = exported("folded");
  const std::string firefox = exported("firefox");
  const std::string page = exported("html");
  const std::string pprof = shell(hotline_program() + " export --format pprof | gunzip | strings");
  for (const auto& [name, samples] : named_parts) {
    EXPECT_THAT(folded, HasSubstr(fmt::format("main;{} {}\n", name, samples)));
    EXPECT_THAT(firefox, HasSubstr('"' + name + '"'));
    EXPECT_THAT(page, HasSubstr('"' + name + '"'));
    EXPECT_THAT(pprof, HasSubstr(name));
    EXPECT_THAT(annotate(name).out, HasSubstr(fmt::format("Samples: {} of", samples))) << name;
    EXPECT_THAT(annotate(name).out, HasSubstr("\n" + name + "() ")) << name;
  }
}

TEST_F(Namesakes, ANameThatIsAloneInAViewStaysPlain) {
  sample(overloads(), {{"_Z4overi", 1}, {"_Z5parsel", 3}});
  EXPECT_EQ(rows("symbol"), (Shares{{"over", 1}, {"parse", 3}}));
}

TEST_F(Namesakes, FiltersTakeThePlainNameOrTheOneShown) {
  const std::string table =
      "_Z4wideRKSt3mapINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEElSt4lessIS5_"
      "ESaISt4pairIKS5_lEEE";
  sample(overloads(), {{"_Z4overi", 1}, {"_Z4overd", 2}, {table + "il", 3}, {table + "cl", 4}});
  EXPECT_EQ(rows("symbol", {"-S", "over"}), (Shares{{"over(int)", 1}, {"over(double)", 2}}));
  EXPECT_EQ(rows("symbol", {"-S", "wide(_, char, _),over(int)"}),
            (Shares{{"wide(_, char, _)", 4}, {"over(int)", 1}}));
  EXPECT_THAT(annotate("over").err, ContainsRegex("over\\(int\\)@0x.*over\\(double\\)@0x"));
}

TEST_F(Namesakes, DiffGivesEachItsOwnRow) {
  sample(overloads(), all_parts, "old.data");
  sample(overloads({"-falign-functions=64"}), all_parts, "new.data");
  Shares expected = named_parts;
  for (auto& [name, samples] : expected) samples *= 101;
  EXPECT_EQ(changes("symbol"), expected);
}

TEST_F(Namesakes, DiffDoesNotPairTwoThatAreEachAloneInTheirRecording) {
  sample(overloads(), {{"_Z4overi", 1}, {"_Z5parsel", 3}}, "old.data");
  sample(overloads({"-falign-functions=64"}), {{"_Z4overd", 2}, {"_Z5parsel.cold", 4}}, "new.data");
  EXPECT_EQ(changes("symbol"),
            (Shares{{"over(int)", 100}, {"over(double)", 2}, {"parse", 300}, {"parse.cold", 4}}));
}

TEST_F(Namesakes, StaticFunctionsAndTheirFilesAreToldApartByFolder) {
  for (const std::string version : {"4", "5"}) {
    sample(utilities(outlined + " -gdwarf-" + version, version), {{"helper", 1}, {"helper", 3}});
    EXPECT_EQ(rows("symbol"), (Shares{{"helper [net/util.c]", 1}, {"helper [disk/util.c]", 3}}));
    EXPECT_EQ(rows("srcline", {"--no-children", "-g", "none"}),
              (Shares{{"net/util.c:5", 1}, {"disk/util.c:5", 3}}));
    EXPECT_EQ(rows("srcfile"), (Shares{{"net/util.c", 1}, {"disk/util.c", 3}}));
    const std::string path = folder / (version + "/net/util.c:5");
    EXPECT_EQ(rows("srcline", {"--full-source-path"})[path], 1);
    EXPECT_THAT(shell(hotline_program() + " script -F ip,srcline --full-source-path"),
                HasSubstr(path));
    EXPECT_THAT(annotate("helper [disk/util.c]").out, HasSubstr("sink * 5"));
  }
}

TEST_F(Namesakes, SoAreStaticFunctionsThatWereInlined) {
  sample(utilities("-O2 -g -DHELPER_ATTRIBUTES="), {{"net_run", 1}, {"disk_run", 3}});
  EXPECT_EQ(rows("symbol", {"--inline", "--children"}),
            (Shares{{"net_run", 1},
                    {"helper [net/util.c] (inlined)", 1},
                    {"disk_run", 3},
                    {"helper [disk/util.c] (inlined)", 3}}));
}

TEST_F(Namesakes, WithoutDebugInformationTheyAreNumbered) {
  sample(utilities(outlined + " -g0"), {{"helper", 1}, {"helper", 3}});
  EXPECT_EQ(rows("symbol"), (Shares{{"helper [#1]", 1}, {"helper [#2]", 3}}));
  EXPECT_EQ(rows("symbol", {"-S", "helper [#2]"}), (Shares{{"helper [#2]", 3}}));
}

TEST_F(Namesakes, DiffPairsThemAcrossBuildFolders) {
  sample(utilities(outlined, "before"), {{"helper", 1}, {"helper", 3}}, "old.data");
  sample(utilities(outlined, "after"), {{"helper", 5}, {"helper", 7}}, "new.data");
  EXPECT_EQ(changes("symbol"),
            (Shares{{"helper [net/util.c]", 105}, {"helper [disk/util.c]", 307}}));
  EXPECT_EQ(changes("srcline"), (Shares{{"net/util.c:5", 105}, {"disk/util.c:5", 307}}));
}

TEST_F(Namesakes, AnObjectIsAddedOnlyWhereTheViewDoesNotShowIt) {
  shell(fmt::format("cp {} libwork.so", work("common", {"-shared", "-fPIC"})));
  RecordingBuilder recording;
  recording.add_thread(100, 100, "main");
  recording.add({.ip = recording.map_binary(100, work("common")).address_of("common")});
  recording.add(
      {.ip = recording.map_binary(100, folder / "libwork.so").address_of("common"), .count = 2});
  recording.write(folder / "perf.data");
  EXPECT_EQ(rows("symbol"), (Shares{{"common", 1}, {"common [libwork.so]", 2}}));
  EXPECT_THAT(report(), Not(HasSubstr("common [")));
  EXPECT_EQ(shell(hotline_program() + " export --format folded"),
            "main;common 1\nmain;common [libwork.so] 2\n");
}

TEST_F(Namesakes, FoldedFunctionsSayThatTheyShareCodeAndAliasesDoNot) {
  NEEDS(program("ld.lld"));
  sample(build_program(
             "names/twins.c",
             {"clang-19", {"-O1", "-g", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all"}}),
         {{"often", 9}, {"public_name", 1}});
  const std::string shared = "often [shared with rarely_called]";
  EXPECT_EQ(rows("symbol"), (Shares{{shared, 9}, {"__own_name", 1}}));
  for (const std::string name : {"often", "rarely_called"}) {
    EXPECT_EQ(rows("symbol", {"-S", name}), (Shares{{shared, 9}}));
    const Outcome listing = annotate(name);
    EXPECT_THAT(listing.out, HasSubstr(shared));
    EXPECT_THAT(listing.err, HasSubstr("folded into one"));
  }
}

TEST(ParameterLists, AreShortenedToWhereTheyDiffer) {
  const std::vector<std::optional<std::string>> whole{
      "(std::pair<int, long> const&, char)", "(std::pair<int, long> const&, char) const",
      "(std::pair<int, long> const&, char, void (*)(int, int))",
      "(std::pair<int, long> const&, float)", std::nullopt};
  auto shortened = whole;
  analysis::shorten_parameter_lists(shortened);
  EXPECT_THAT(shortened,
              testing::ElementsAre("(_, char)", "(_, char) const", "(_, char, void (*)(int, int))",
                                   "(_, float)", std::nullopt));
  EXPECT_EQ(analysis::match_parameter_list(*whole[3], "(_, float).cold"), 10U);
  EXPECT_EQ(analysis::match_parameter_list(*whole[3], "(_, char)"), 0U);
}

TEST(NarrowColumns, KeepWhatTellsANameFromOthers) {
  EXPECT_EQ(text::folded_name("outer::inner::Table<int>::find(_, char)", 24), "…::find(_, char)");
  EXPECT_EQ(text::folded_name("a_very_long_static_function [net/util.c]", 26),
            "a_very_long_… [net/util.c]");
}

}  // namespace
}  // namespace hotline::test::names::namesakes
