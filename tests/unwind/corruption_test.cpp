#include <random>

#include <sys/resource.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "support/frames_fixture.h"
#include "support/requirements.h"

namespace hotline::test::corruption_test {

class UnwindCorruption : public FramesFixture {
 protected:
  void SetUp() override { NEEDS(program("clang-19")); }

  // Runs nm, so it is for the sound file: its damaged copies have their code in the same place.
  void find_code(const std::string& machine, const std::string& path) {
    load(machine, path);
    code_start_ = at("_start");
    code_size_ = at("restorer") + 8 - code_start_;
  }

  // Samples all over the code, whose stacks and registers are a jumble of code addresses, stack
  // addresses and noise. Each must still give a stack in which every frame is code.
  void expect_jumbles_to_unwind(const std::string& machine, const std::string& path, int count) {
    load(machine, path);
    const auto word = [&]() -> u64 {
      const u64 kind = random_() % 8;
      if (kind < 4) return code_start_ + random_() % (kind == 0 ? code_size_ : 48);
      return kind < 7 ? slot(random_() % 100) : random_();
    };
    RecordingBuilder recording = empty_;
    for (int sample = 0; sample < count; ++sample) {
      MadeUpThread thread{code_start_ + sample % code_size_, std::vector<u64>(random_() % 100),
                          word()};
      thread.by_frame_pointers.resize(4);
      std::ranges::generate(thread.stack, word);
      std::ranges::generate(thread.by_frame_pointers, word);
      for (const unsigned number : {1, 5, 30}) thread.registers[number] = word();
      add_stack_copy(recording, thread);
    }
    const ReadStacks read = read_stacks(recording.write(folder_ / "perf.data"));
    ASSERT_EQ(read.stacks.size(), count);
    for (const std::string& stack : read.stacks) ASSERT_LE(split(stack, ';').size(), 110) << stack;
  }

  std::pair<u64, u64> place_of(const std::string& path, const std::string& section) {
    const std::string table = output_of({"readelf", "--wide", "--sections", path});
    std::string_view line = std::string_view(table).substr(table.find(" " + section + " "));
    for (int column = 0; column < 3; ++column) take_word(line);
    const u64 offset = *parse_hex(take_word(line));
    return {offset, *parse_hex(take_word(line))};
  }

  void damage_tables(int rounds) {
    const std::tuple<std::string, std::string, std::string> targets[] = {
        {"x86_64", frames_program("x86_64"), ".eh_frame"},
        {"x86_64", frames_program("x86_64"), ".eh_frame_hdr"},
        {"x86_64", frames_program("x86_64", {"-Wl,--no-eh-frame-hdr"}), ".eh_frame"},
        {"x86_64", frames_program("x86_64", {"-DONLY_DEBUG_FRAME"}), ".debug_frame"},
        {"aarch64", frames_program("arm64"), ".eh_frame"}};
    for (const auto& [machine, path, section] : targets) {
      find_code(machine, path);
      const auto [offset, size] = place_of(path, section);
      for (int round = 0; round < rounds; ++round) {
        std::string bytes = *read_file(path);
        for (u64 damage = 1 + random_() % 6; damage > 0; --damage) {
          bytes[offset + random_() % size] = static_cast<char>(random_());
        }
        expect_jumbles_to_unwind(machine, folder_.write("damaged", bytes), 64);
      }
    }
  }

  u64 code_start_ = 0;
  u64 code_size_ = 0;
  std::mt19937_64 random_{1};
};

TEST_F(UnwindCorruption, SurvivesAnyStack) {
  for (const auto& [machine, program] : {std::pair("x86_64", "x86_64"), {"aarch64", "arm64"}}) {
    find_code(machine, frames_program(program));
    expect_jumbles_to_unwind(machine, frames_program(program), 3000);
  }
}

TEST_F(UnwindCorruption, SurvivesDamagedTables) { damage_tables(20); }

using SlowUnwindCorruption = UnwindCorruption;

TEST_F(SlowUnwindCorruption, SurvivesManyDamagedTables) { damage_tables(150); }

TEST_F(UnwindCorruption, RefusesRulesThatWouldTakeGigabytes) {
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  load("x86_64", frames_program("x86_64", {"-DGREEDY"}));
  const long before = peak_kilobytes();
  EXPECT_EQ(stack_of({at("greedy_rule") + 1, {at("_start.back")}}), "[truncated];greedy_rule");
  EXPECT_LT(peak_kilobytes() - before, 100'000);
}

}  // namespace hotline::test::corruption_test
