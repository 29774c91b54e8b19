// Small files that ask for gigabytes or hours, each given to the program under caps on both.

#include <filesystem>

#include <dwarf.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/file.h"
#include "perfdata/format.h"
#include "safety/capped.h"
#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/requirements.h"

namespace hotline::test::limits {
namespace {

using testing::HasSubstr;

template <typename... Fields>
std::string packed(const Fields&... fields) {
  ByteBuffer bytes;
  (append(bytes, fields), ...);
  return std::string(text_of(bytes));
}

std::string repeated(std::string_view text, size_t times) {
  std::string result;
  for (; times > 0; --times) result += text;
  return result;
}

class Limits : public testing::Test {
 protected:
  static constexpr u64 jit_code = 0x1000'0000;

  // What it prints, and then its messages.
  std::string outcome_of(const Arguments& command, int status = 0, u64 megabytes = 600) {
    const std::string path = recording.write(folder / "perf.data");
    const Outcome outcome =
        run_capped(command + Arguments{"-i", path, "--symfs", folder.path()}, megabytes);
    EXPECT_EQ(outcome.status, status) << outcome.err.substr(0, 1000);
    return outcome.out + outcome.err;
  }
  std::string report(const Arguments& options = {}) {
    return outcome_of(Arguments{"report", "--stdio", "-v"} + options);
  }

  void sample_jit_code() {
    recording.map(100, jit_code, 0x1000, "//anon");
    recording.add({.ip = jit_code});
  }

  // A library of the function `work`, with these instructions and sections, and one sample in it.
  void sample_library(const std::string& assembly,
                      const std::map<std::string, std::string>& sections = {}) {
    std::string source =
        ".text\n.type work,@function\nwork: .Lwork: nop\nret\n.size work,2\n" + assembly;
    for (const auto& [name, content] : sections) {
      source += fmt::format("\n.section {}\n.incbin \"{}\"\n", name, folder.write(name, content));
    }
    const std::string path = folder / "library";
    output_of(
        {"gcc", "-shared", "-nostdlib", "-o", path, folder.write("library.s", source + "\n")});
    folder.write(path.substr(1), *read_file(path));
    library.emplace(recording.map_binary(100, path));
    recording.add({.ip = library->address_of("work")});
  }

  // A line table of DWARF 5 for `work`, with these tables of folders and files.
  static std::string line_table(const std::string& tables) {
    return fmt::format(R"(
      .section .debug_line
      .long 3f-1f; 1: .short 5; .byte 8,0; .long 2f-0f
      0: .byte 1,1,1,0,1,1
      {}
      2: .byte 0,9,2; .quad .Lwork; .byte 1,3,0,1,1; 3:)",
                       tables);
  }
  static constexpr const char* one_file =
      R"(.byte 1,1,8,1; .asciz "/"; .byte 1,1,8,2; .asciz "a.c","a.c")";

  TempDir folder;
  RecordingBuilder recording;
  std::optional<MappedBinary> library;
};

TEST_F(Limits, ASizeInTheHeaderIsNotAllocated) {
  std::string bytes = *read_file(recording.write(folder / "whole"));
  bytes.replace(offsetof(perfdata::StoredHeader, attributes) + 8, 8, packed(u64{1} << 40));
  const Outcome outcome = run_capped({"report", "-i", folder.write("large", bytes)}, 100);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the limit is 16384"));
}

TEST_F(Limits, CompressedRecordsDoNotGrowWithoutEnd) {
  // Run-length blocks, in which 4 bytes stand for 128 KiB. They expand to records of no known type.
  const std::string frame =
      std::string("\x28\xb5\x2f\xfd\x00\x58", 6) + repeated({"\x02\x00\x10\x3e", 4}, 16'000);
  const std::string pipe = *read_file(source_path("tests/perfdata/fixtures/v1-pipe.data")) +
                           packed(u32{81}, u16{0}, static_cast<u16>(8 + frame.size())) + frame;
  const Outcome outcome = run_capped({"report", "--stdio", "-i", folder.write("bomb", pipe)}, 200);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("is damaged at byte"));
}

TEST_F(Limits, TheKernelIsNotLoadedOverAndOver) {
  for (u64 boot = 0; boot < 1000; ++boot) {
    recording.map_kernel(0xffffffff81000000 + boot * 4096);
    recording.add({.ip = 0xffffffff82000000 - 1});
  }
  EXPECT_THAT(report(), HasSubstr("the kernel is mapped more than 16 times"));
}

TEST_F(Limits, ForksShareTheMappingsOfTheirParent) {
  for (u64 page = 1; page <= 20'000; ++page) recording.map(100, page * 8192, 4096, "/lib");
  for (i32 child = 101; child < 20'000; ++child) {
    recording.encoder().fork({child, 100, child, 100}, recording.next_id(child, child));
  }
  recording.add({.pid = 19'999, .ip = 20'000 * 8192});
  EXPECT_THAT(report(), testing::ContainsRegex("100.00% .* /lib "));
}

// The kernel hands out addresses from the top down, which is the worst order for a sorted array.
TEST_F(Limits, AMillionMappingsAreRead) {
  NEEDS(no_sanitizer());
  for (u64 page = 1'000'000; page > 1; --page) recording.map(100, page * 8192, 4096, "/lib");
  recording.map(100, 8192, 4096, "/last");
  recording.add({.ip = 8192});
  EXPECT_THAT(report(), testing::ContainsRegex("100.00% .* /last "));
}

TEST_F(Limits, TheDeepestStackThatFitsARecordIsShownInEveryWay) {
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  TestSample sample{.ip = 1};
  for (u64 caller = 2; caller < 8100; ++caller) sample.callers.push_back(caller % 2 + 2);
  recording.add(sample);
  sample.callers.front() = 7;
  recording.add(sample);
  for (const char* style : {"graph,0,caller", "fractal,0,callee", "folded,0", "flat,0"}) {
    EXPECT_THAT(report({"-g", style}), HasSubstr("100.00%")) << style;
  }
}

TEST_F(Limits, NamesThatWouldTakeHoursToDemangleStayMangled) {
  // A search for a parameter pack, through a type that doubles 35 times.
  std::string doubling = "Pi";
  for (int level = 0; level < 35; ++level) {
    doubling = fmt::format("F{}S{}_E", doubling, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[level]);
  }
  const std::vector<std::string> names{
      "_Z1fIDp" + doubling + "Evv", "_RNvMINvC1a1bFGzzzzzzzzzz_EuEh1f",
      "_Z1fI" + repeated("RT_", 600) + repeated("1aIiE", 400) + "Evv"};
  std::string map;
  sample_jit_code();
  for (size_t index = 0; index < names.size(); ++index) {
    map += fmt::format("{:x} 1 {}\n", jit_code + index, names[index]);
    recording.add({.ip = jit_code + index});
  }
  folder.write("tmp/perf-100.map", map);
  const std::string text = outcome_of({"script"});
  for (const std::string& name : names) EXPECT_THAT(text, HasSubstr(name));
}

TEST_F(Limits, AJitdumpCannotCopyItsCodeWithoutEnd) {
  const std::string code(1 << 20, '\x90');
  std::string dump = packed(0x4a695444, 1, 40, 62, 0, 0, u64{0}, u64{0});
  dump += packed(0, static_cast<u32>(58 + code.size()), u64{0}, u64{0}, u64{0}, u64{1},
                 u64{code.size()}, u64{0}, 'f', '\0') +
          code;
  dump += repeated(packed(1, 64, u64{0}, u64{0}, u64{0}, u64{1}, u64{1}, u64{0}, u64{0}), 10'000);
  folder.write("jit-100.dump", dump);
  recording.map(100, 0x1000, 0x1000, "/jit-100.dump");
  sample_jit_code();
  EXPECT_THAT(report(), HasSubstr("the copies are over the limit"));
}

TEST_F(Limits, AJitMapOfOverAGigabyteIsNotRead) {
  std::filesystem::resize_file(folder.write("tmp/perf-100.map", ""), u64{2} << 30);
  sample_jit_code();
  EXPECT_THAT(report(), HasSubstr("larger than 1 GiB"));
}

using SlowLimits = Limits;
TEST_F(SlowLimits, AJitMapOfMillionsOfTinyEntriesIsDropped) {
  folder.write("tmp/perf-100.map", repeated("1 1 f\n", 30'000'000));
  sample_jit_code();
  EXPECT_THAT(outcome_of({"report", "--stdio", "-v"}, 0, 1500),
              HasSubstr("more than 4194304 entries"));
}

TEST_F(Limits, StubsCannotCopyOneNameWithoutEnd) {
  const std::string name(60'000, 'n');
  sample_library(fmt::format(R"(
    .data; .Lslot: .quad {0}
    .section .iplt,"ax"; stubs: .rept 100000; jmp *.Lslot(%rip); nop; nop; .endr)",
                             name));
  recording.add({.ip = library->address_of("stubs") + 700'000});
  EXPECT_THAT(report(), HasSubstr("names of its stubs are over the limit"));
}

TEST_F(Limits, ALineTableCannotRepeatOnePathWithoutEnd) {
  // A million files, each of two bytes, in a folder of four thousand.
  sample_library(line_table(R"(
    .byte 1,1,8,1; .fill 4000,1,47; .byte 0
    .byte 1,1,8; .uleb128 1000000; .fill 1000000,2,97)"));
  EXPECT_THAT(report({"-s", "srcline"}), HasSubstr("paths of a line table are over the limit"));
}

TEST_F(Limits, UnitsCannotRereadOneTableWithoutEnd) {
  NEEDS(no_thread_sanitizer());
  // Each unit's root has the table's last abbreviation.
  const std::string table = repeated(packed(u8{1}, u8{DW_TAG_base_type}, u8{0}, u16{0}), 200'000) +
                            packed(u8{2}, u8{DW_TAG_compile_unit}, u8{0}, u16{0});
  const std::string unit = packed(8, u16{4}, 0, u8{8}, u8{2});
  sample_library(line_table(one_file),
                 {{".debug_abbrev", table}, {".debug_info", repeated(unit, 50'000)}});
  EXPECT_THAT(outcome_of({"annotate", "--stdio", "work"}),
              HasSubstr("over and over, past the limit"));
}

TEST_F(Limits, EntriesCannotNestWithoutEnd) {
  const std::string table = packed(u8{1}, u8{DW_TAG_compile_unit}, u8{1}, u8{DW_AT_stmt_list},
                                   u8{DW_FORM_flag_present}, u16{0});
  const std::string unit = packed(1'000'007, u16{4}, 0, u8{8}) + std::string(1'000'000, '\1');
  sample_library(line_table(one_file), {{".debug_abbrev", table}, {".debug_info", unit}});
  EXPECT_THAT(outcome_of({"annotate", "--stdio", "work"}), HasSubstr("nest more than 1024 deep"));
}

}  // namespace
}  // namespace hotline::test::limits
