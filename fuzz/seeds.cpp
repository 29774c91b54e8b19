// hotline_seeds FOLDER: writes sound inputs for each fuzz target to FOLDER/TARGET/, with the same
// builders and programs as the tests use.

#include <filesystem>

#include <dwarf.h>
#include <fmt/format.h>

#include "archive/writer.h"
#include "base/file.h"
#include "binary/jit/jitdump.h"
#include "capture/events/tracepoints.h"
#include "support/frames_fixture.h"
#include "support/made_up_jvm.h"
#include "support/made_up_python.h"

namespace hotline::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::string_view seed_format = R"(name: switch
ID: 300
format:
	field:unsigned short common_type;	offset:0;	size:2;	signed:0;

	field:char comm[8];	offset:8;	size:8;	signed:0;
	field:long state;	offset:16;	size:8;	signed:1;
	field:__data_loc char[] path;	offset:24;	size:4;	signed:0;

print fmt: "%s %-8s %ps %*d %s %s %s %pI4 %c", REC->comm, __get_str(path), (void *)REC->state, 4, REC->comm[1] / (1 << 2), REC->state & 3 ? __print_flags(REC->state, "|", { 1, "S" }, { 2, "D" }) : "R", __print_symbolic(-REC->state, { 0, "none" }), __print_hex(REC->comm, sizeof(int)), REC->comm, 'x'
)";

class Seeds {
 public:
  explicit Seeds(fs::path folder) : folder_(std::move(folder)) {}

  std::string next_path(const std::string& target) {
    fs::create_directories(folder_ / target);
    return folder_ / target / fmt::format("seed-{}", ++count_);
  }
  void add(const std::string& target, std::string_view content) {
    replace_file(next_path(target), content);
  }
  void add_file(const std::string& target, const std::string& path) {
    add(target, *read_file(path));
  }

 private:
  fs::path folder_;
  int count_ = 0;
};

void add_processes(RecordingBuilder& recording) {
  recording.run.numa_nodes = {{.number = 0, .cpus = "0-7"}};
  recording.run.memory_ranges = {{0, 1 << 30, 0}};
  recording.run.clock_reference = {1, 2, 3};
  recording.map_kernel();
  recording.add_thread(100, 100, "worker");
  recording.map(100, 0x400000, 0x10000, "/opt/app");
  recording.map(100, 0x1000'0000, 0x1000, "//anon");
  recording.encoder().fork({101, 100, 101, 100}, recording.next_id(101, 101));
  recording.encoder().ksymbol(
      {.start = ProcessAddress(0xffffffffc0000000), .size = 64, .name = "bpf"},
      recording.next_id(0, 0));
  recording.encoder().lost({.count = 3}, recording.next_id(0, 0));
  recording.encoder().exit({101, 100, 101, 100}, recording.next_id(101, 101));
}

RecordingBuilder call_chains() {
  RecordingBuilder recording;
  recording.add_event("cycles", PERF_SAMPLE_CALLCHAIN);
  add_processes(recording);
  recording.add({.ip = 0xffffffff81000110, .callers = {0x400100, 0x1000'0500}, .count = 2});
  recording.add({.ip = 0x400200, .callers = {records::deferred_context_marker, 7}});
  return recording;
}

RecordingBuilder stack_copies() {
  RecordingBuilder recording;
  add_stack_copy_event(recording);
  add_processes(recording);
  add_stack_copy(
      recording,
      {0x1000'0010, {MadeUpThread::slot(2), 0x1000'0600, 0, 0x400100}, MadeUpThread::slot(0)});
  return recording;
}

RecordingBuilder hardware_fields() {
  RecordingBuilder recording;
  for (const char* name : {"cycles", "mem-loads"}) {
    const records::EventIndex index = recording.add_event(
        name, PERF_SAMPLE_READ | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_ADDR |
                  PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_PAGE_SIZE);
    records::Event& event = recording.run.events[index];
    event.group_leader = 0;
    event.attr.read_format |= PERF_FORMAT_GROUP;
    event.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
  }
  add_processes(recording);
  const std::array<u64, 5> counters{2, 50, 1000, 60, 1001};
  const std::array<records::BranchEntry, 2> branches{
      {{0x400120, 0x400200, 0x52}, {1, 0x400100, 1}}};
  records::SampleRecord sample{{.pid = 100, .tid = 100}};
  sample.mode = records::CpuMode::user;
  sample.counter_values = PackedArray<u64>(std::span<const u64>(counters)).bytes();
  sample.branches = PackedArray(std::span<const records::BranchEntry>(branches));
  sample.data_source = 0x268100142;
  recording.add_record(sample);
  return recording;
}

RecordingBuilder tracepoint_fields() {
  const TempDir tracefs;
  tracefs.write("events/sched/switch/id", "300");
  tracefs.write("events/sched/switch/format", seed_format);
  tracefs.write("printk_formats", "0x3 : \"three\"\n");
  const capture::Tracepoints tracepoints(tracefs.path());
  const capture::EventSpec spec = tracepoints.spec_of("sched:switch");

  RecordingBuilder recording;
  recording.add_event("sched:switch", PERF_SAMPLE_RAW);
  recording.run.events[0].attr.type = PERF_TYPE_TRACEPOINT;
  recording.run.events[0].attr.config = 300;
  recording.run.tracing_data = tracepoints.tracing_data({&spec, 1});
  records::SampleRecord sample;
  sample.raw = bytes_of("\x2c\1\0\0\0\0\0\0worker\0\0\3\0\0\0\0\0\0\0\x1c\0\3\0/a\0"sv);
  recording.add_record(sample);
  return recording;
}

void add_recordings(Seeds& seeds) {
  for (RecordingBuilder recording :
       {call_chains(), stack_copies(), hardware_fields(), tracepoint_fields()}) {
    const std::string path = seeds.next_path("recording");
    fs::remove(path);
    recording.write(path);
  }
  for (const fs::path& fixture : fs::directory_iterator(source_path("tests/perfdata/fixtures"))) {
    seeds.add_file("recording", fixture);
  }
  std::string archived;
  archive::Writer archive([&](Bytes bytes) { archived += text_of(bytes); });
  const TempDir folder;
  const std::string recording = *read_file(call_chains().write(folder / "perf.data"));
  archive.add(archive::recording_part(0), 0,
              [&](const auto& output) { output(bytes_of(recording)); });
  archive.finish();
  seeds.add("recording", archived);
  // A big-endian pipe: its header, an event that samples addresses, and one sample.
  std::string pipe("2ELIFREP\0\0\0\0\0\0\0\x10\0\0\0\x40\0\0\0\x48\0\0\0\1\0\0\0\x40"sv);
  pipe.resize(88);
  pipe[55] = PERF_SAMPLE_IP;
  seeds.add("recording", pipe.append("\0\0\0\x09\0\2\0\x10\0\0\0\0\0\x40\0\0"sv));
}

std::string small_library(const std::string& compiler, const Arguments& flags) {
  return build_program("names/seed.cpp",
                       {compiler, Arguments{"-O2", "-shared", "-fPIC", "-nostdlib",
                                            "-Wl,--build-id,-z,noseparate-code,-z,norelro"} +
                                      flags});
}

// `script` changes the file "seed".
void add_changed_file(Seeds& seeds, const std::string& target, const std::string& path,
                      const std::string& script, std::string_view extra = {}) {
  const TempDir folder;
  folder.write("seed", *read_file(path));
  folder.write("extra", extra);
  output_of({"sh", "-ec", script}, {.folder = folder.path()});
  seeds.add_file(target, folder / "seed");
}

ByteBuffer go_function_table() {
  ByteBuffer table;
  append(table, std::array<u32, 2>{0xfffffff1, 8 << 24});
  append(table, std::array<u64, 8>{1, 0, 0x1000, 96, 0, 0, 0, 72});
  append(table, std::array<u32, 6>{0, 16, 8, 0, 0, 0});
  append_bytes(table, bytes_of("main.main\0"sv));
  return table;
}

void add_elf_files(Seeds& seeds) {
  const std::string plain = small_library("g++", {});
  seeds.add_file("elf", plain);
  seeds.add_file("elf", small_library("g++", {"-m32", "-s", "-fcf-protection"}));
  seeds.add_file("elf", small_library("g++", {"-g1", "-gz"}));
  seeds.add_file("elf", small_library("clang-19", {"-g1", "-gz=zstd", "-fuse-ld=lld-19"}));
  for (const char* target : {"--target=aarch64-linux-gnu", "--target=riscv64-linux-gnu"}) {
    seeds.add_file("elf", small_library("clang-19", {target, "-fuse-ld=lld-19"}));
  }
  add_changed_file(seeds, "elf", plain, "objcopy -S --add-section .gopclntab=extra seed",
                   text_of(go_function_table()));
  add_changed_file(seeds, "elf", plain,
                   "xz -0k seed; objcopy -S --add-section .gnu_debugdata=seed.xz "
                   "--add-gnu-debuglink=extra seed");
  const std::string relocatable = build_program("names/seed.cpp", {.flags = {"-O2", "-g", "-c"}});
  seeds.add_file("elf", relocatable);
  seeds.add_file("dwarf", relocatable);

  for (const char* compiler : {"g++", "clang-19"}) {
    for (const char* version : {"-gdwarf-4", "-gdwarf-5"}) {
      seeds.add_file("dwarf", small_library(compiler, {version, "-ffunction-sections"}));
    }
  }
  seeds.add_file("dwarf", small_library("g++", {"-gdwarf-4", "-fdebug-types-section"}));
  // The target takes the input for its own .dwp package.
  add_changed_file(seeds, "dwarf", small_library("g++", {"-g", "-gsplit-dwarf"}), R"(
    llvm-dwp-19 -e seed -o package
    for name in $(readelf -SW package | grep -o '\.debug_[a-z_.]*'); do
      objcopy --dump-section $name=part package unused
      objcopy --add-section $name=part seed
    done)");
}

struct FramePrograms : FramesFixture {
  using FramesFixture::frames_program;
};

void add_frame_tables(Seeds& seeds) {
  seeds.add_file("cfi", FramePrograms::frames_program("x86_64"));
  seeds.add_file("cfi", FramePrograms::frames_program("x86_64", {"-Wl,--no-eh-frame-hdr"}));
  seeds.add_file("cfi", FramePrograms::frames_program("x86_64", {"-DONLY_DEBUG_FRAME"}));
  seeds.add_file("cfi", FramePrograms::frames_program("arm64"));
  seeds.add_file("cfi", small_library("g++", {"-m32"}));
  const ByteBuffer expression{DW_OP_breg7, 8, 0, DW_OP_deref, 0, 0, DW_OP_lit3, 0, 0,
                              DW_OP_div,   0, 0, DW_OP_dup,   0, 0, DW_OP_bra,  3, 0};
  seeds.add("cfi", text_of(expression));
}

void add_jit_files(Seeds& seeds) {
  seeds.add("jit",
            "\xef\xbb\xbf"
            "7f00 40 LazyCompile:*main a.js:1\r\n\n0x7F20 0X80 later\n");
  for (const char* name :
       {"_ZNSt6vectorISt4pairIiPFvRKS_IcSaIcEEEESaIS7_EE12emplace_backIJiDnEEERS7_DpOT_.cold",
        "_ZZN4shop3runIJilEEEDTcl1fspfp_EEDpT_ENKUlvE0_clEv@GLIBC_2.2",
        "_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE",
        "_RINvNtCs1a_4core3mem4swapFG_RL0_hEuDNtB2_3AnyEL_Kj8_EB4_"}) {
    seeds.add("jit", fmt::format("1000 10 {}\n", name));
  }

  const auto code = std::make_shared<binary::JitCode>(0x7f00, 4, "JS:main a.js:1:2");
  code->instructions = {0x90, 0x90, 0x90, 0xc3};
  code->files = {"a.js", "b"};
  code->lines = {{0, 1, 0}, {2, 7, 1}};
  ByteBuffer dump;
  append_bytes(dump, bytes_of(format_jitdump(std::vector<binary::SharedJitCode>{code}, false)));
  // A MOVE record, which hotline never writes.
  append(dump, std::array<u64, 8>{1 | u64{64} << 32, 9, 0, 0, 0x7f00, 0x7f02, 4, 1});
  seeds.add("jit", text_of(dump));
}

void add_python_memory(Seeds& seeds) {
  MadeUpPython python;
  for (const char* name : {"<module>", "main", "parse"}) python.push(python.add_code(name, 7));
  seeds.add("python", text_of(python.bytes));
  // A layout as Python 3.13 describes one.
  std::array<u64, 80> description{};
  description.fill(64);
  description[5] = python.layout.runtime.interpreters;
  description[32] = description[43] = 128;
  seeds.add("python",
            "xdebugpy" + std::string(text_of({reinterpret_cast<const u8*>(&description[1]), 632})));
}

void add_jvms(Seeds& seeds) {
  for (const i32 version : {17, 25}) seeds.add("jvm", text_of(MadeUpJvm(version).bytes));
}

void add_texts(Seeds& seeds) {
  seeds.add("tracepoint", seed_format);
  seeds.add(
      "tracepoint",
      "field:__rel_loc u32[] a;offset:9;size:4;\nfield:u8 b[28];offset:0;size:28;\nprint fmt: "
      "\"%s%s %pISpc%pI6c%pUl%pMR%*phC %#.3hx\", __print_array(__get_rel_dynamic_array(a), 2, 4), "
      "__get_bitmask(b), REC->b, REC->b, REC->b, REC->b, __get_dynamic_array_len(a), REC->b, "
      "!~((u16 *)REC->b)[1] >= (s8)1 % NAME");
  for (const char* list : {"cycles:upp,r01c2", "name{cpu-clock/period=1000/,sched:sched_*}:SW",
                           "cpu_core/event=0x3c,name='a,b',config2=7/k", "mem:0x1000/8:w:u",
                           "cpu_atom/mem-loads,ldlat=30/P,L1-dcache-load-misses:GH"}) {
    seeds.add("events", list);
  }
  seeds.add("listings",
            "0000000000000000 A cpu_number\nffffffff81000000 T _text\nffffffff81000000 T start\r\n"
            "FFFFFFFF81000100 W weak\nffffffffc0a01000 t init_module\t[ext4]\n");
  seeds.add("listings",
            "55d0c000-55d0e000 r-xp 00002000 fd:01 1312   /opt/caf\xc3\xa9 (deleted)\n"
            "7f000000-7f001000 rw-s 00000000 00:00 0 [anon:name]\n");
}

}  // namespace
}  // namespace hotline::test

int main(int argc, char** argv) try {
  using namespace hotline::test;
  if (argc != 2) throw std::runtime_error("name one folder");
  Seeds seeds(argv[1]);
  add_recordings(seeds);
  add_elf_files(seeds);
  add_frame_tables(seeds);
  add_jit_files(seeds);
  add_python_memory(seeds);
  add_jvms(seeds);
  add_texts(seeds);
} catch (const std::exception& problem) {
  fmt::print(stderr, "hotline_seeds: {}\n", problem.what());
  return 1;
}
