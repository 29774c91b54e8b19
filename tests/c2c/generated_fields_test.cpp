#include <regex>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "c2c/field_generator.h"
#include "c2c/memory_recording.h"
#include "support/requirements.h"

namespace hotline::test::c2c::generated_fields {

constexpr u64 sampled_registers = 0xff03ff;
constexpr i32 first_tid = 1000;

struct Tally {
  int found = 0;
  int all = 0;
  std::string missed;
};

// Each access becomes a timer sample in a thread of its own. Returns the case of each.
std::vector<int> record_accesses(const std::string& binary, const std::string& path) {
  RecordingBuilder recording;
  recording.add_event("cpu-clock",
                      PERF_SAMPLE_REGS_USER | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN);
  recording.run.events[0].attr.sample_regs_user = sampled_registers;
  recording.map_binary(100, binary);
  std::vector<int> cases;
  const std::string printed = output_of({binary});
  for (const std::string_view line : split(printed, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    std::vector<u64> numbers;
    for (const std::string_view word : std::span(words).subspan(1))
      numbers.push_back(*parse_hex(word));
    const std::span<const u64> registers =
        std::span(numbers).subspan(1, std::popcount(sampled_registers));
    std::vector<u64> chain{PERF_CONTEXT_USER};
    chain.insert(chain.end(), numbers.begin() + 1 + std::ssize(registers), numbers.end());
    records::SampleRecord sample;
    sample.pid = 100;
    sample.tid = first_tid + static_cast<i32>(cases.size());
    sample.mode = records::CpuMode::user;
    sample.ip = ProcessAddress(chain[1]);
    sample.data_address = ProcessAddress(numbers[0]);
    sample.user_registers = {PERF_SAMPLE_REGS_ABI_64, sampled_registers,
                             PackedArray<u64>(registers)};
    sample.callchain = PackedArray<u64>(std::span<const u64>(chain));
    recording.add_record(sample);
    cases.push_back(*parse_number<int>(words[0]));
  }
  recording.write(path);
  return cases;
}

void check_names(const Arguments& compiler, unsigned seed, Tally& tally) {
  const FieldProgram program = generate_field_program(seed, 120);
  const TempDir folder;
  replace_file(folder / "fields.cpp", program.source);
  output_of(
      compiler + Arguments{"-g", "-w", "-std=c++17", "-no-pie", "-I", source_path("tests/programs"),
                           folder / "fields.cpp", "-o", folder / "fields"},
      {.timeout = std::chrono::minutes(4)});
  const std::vector<int> cases = record_accesses(folder / "fields", folder / "perf.data");
  ASSERT_EQ(std::set(cases.begin(), cases.end()).size(), program.cases.size());

  const nlohmann::json document = nlohmann::json::parse(
      output_of({hotline_program(), "report", "-f", "-i", folder / "perf.data", "-s", "tid,field",
                 "--format", "json"}));
  const nlohmann::json& rows = document["tables"][0]["rows"];
  ASSERT_EQ(rows.size(), cases.size());
  for (const nlohmann::json& row : rows) {
    const FieldCase& wanted = program.cases[cases[row["tid"].get<int>() - first_tid]];
    const std::string field = row["field"];
    const std::string given = field.substr(0, field.find('['));
    ++tally.all;
    if (given == wanted.field) {
      ++tally.found;
      continue;
    }
    // The member's type alone is true, though it is not the name.
    const bool is_type =
        wanted.type == "std::atomic<long>"
            ? std::regex_match(given, std::regex("(__)?atomic(_base)?<long( int)?>"))
            : given == wanted.type || given == wanted.type + " int";
    EXPECT_TRUE(given.starts_with('(') || is_type)
        << "seed " << seed << ": " << field << " for " << wanted.field << " in " << wanted.code;
    tally.missed += fmt::format("seed {}: {} in {}\n", seed, field, wanted.code);
  }
}

void expect_right_names(const Arguments& compiler, unsigned first_seed, unsigned last_seed) {
  NEEDS(program(compiler.front()));
  Tally tally;
  for (unsigned seed = first_seed; seed <= last_seed; ++seed) check_names(compiler, seed, tally);
  fmt::print("{}: {} of {} accesses are named\n", fmt::join(compiler, " "), tally.found, tally.all);
  EXPECT_GE(tally.found, 0.9 * tally.all) << tally.missed;
}

const auto compilers = testing::Values(
    Arguments{"g++", "-O0"}, Arguments{"g++", "-O2"}, Arguments{"g++", "-O3"},
    Arguments{"clang++-19", "-O0"}, Arguments{"clang++-19", "-O2"}, Arguments{"clang++-19", "-O3"});

class GeneratedFields : public testing::TestWithParam<Arguments> {};

TEST_P(GeneratedFields, NoNameIsWrongAndNineInTenAreFound) { expect_right_names(GetParam(), 1, 1); }

INSTANTIATE_TEST_SUITE_P(Compilers, GeneratedFields, compilers);

class ManyGeneratedFields : public testing::TestWithParam<Arguments> {};

TEST_P(ManyGeneratedFields, NoNameIsWrongAndNineInTenAreFound) {
  expect_right_names(GetParam(), 2, 8);
}

INSTANTIATE_TEST_SUITE_P(SlowCompilers, ManyGeneratedFields, compilers);

}  // namespace hotline::test::c2c::generated_fields
