#include <filesystem>
#include <fstream>
#include <random>

#include <unistd.h>

#include "binary/build_id_cache.h"
#include "binary/jit/address_layers.h"
#include "modules_fixture.h"

namespace hotline::binary::jit {
namespace {

template <typename... Fields>
std::string packed(const Fields&... fields) {
  ByteBuffer bytes;
  (append(bytes, fields), ...);
  return std::string(text_of(bytes));
}

std::string dump_record(u32 type, u64 time, const std::string& body) {
  return packed(type, static_cast<u32>(16 + body.size()), time) + body;
}

std::string dump_load(u64 time, u64 address, const std::string& name, const std::string& code) {
  return dump_record(
      0, time, packed(u64{0}, address, address, u64{code.size()}, u64{0}) + name + '\0' + code);
}

const std::string dump_header = packed(0x4a695444, 1, 40, 62, 0, 0, u64{0}, u64{0});

// A process with anonymous code, whose /tmp is in a folder of the test's unless it is live.
class JitNames : public testing::Test {
 protected:
  JitNames() { std::filesystem::create_directory(root / "tmp"); }
  ~JitNames() override { unlink(live_map.c_str()); }

  void start(const SampledMachine& machine = {}, SymbolOptions options = {}) {
    pid = machine.live ? getpid() : TestModules::absent_pid;
    if (!machine.live) options.symfs = root.path();
    options.cache_folder = root / "cache";
    modules.emplace(options, machine);
    code = modules->map({.pid = pid, .path = "//anon", .executable = true}).id();
  }
  std::string write_map(const std::string& text) const {
    return root.write(fmt::format("tmp/perf-{}.map", TestModules::absent_pid), text);
  }
  void announce_dump(const std::string& content) {
    root.write("tmp/jit-7.dump", content);
    modules->map({.pid = pid, .path = "/tmp/jit-7.dump", .executable = true});
  }
  const Module& module_at(u64 address, u64 time = 1) {
    return modules->table[modules->table.locate_jit_code({code, FileOffset(address)}, time).module];
  }
  std::string sample(u64 address, u64 time = 1) {
    return name_at(module_at(address, time), FileOffset(address));
  }

  const TempDir root;
  const std::string live_map = fmt::format("/tmp/perf-{}.map", getpid());
  std::optional<TestModules> modules;
  i32 pid = 0;
  ModuleId code{};
};

TEST_F(JitNames, AMapIsReadAsPeopleSaveIt) {
  write_map(
      "\xef\xbb\xbf"
      "1A00 10 LazyCompile:*area shapes.js:3\r\n\r\nnonsense\r\n0x1b00 0x20 last line");
  start();
  EXPECT_EQ(sample(0x1a0f), "LazyCompile:*area shapes.js:3");
  EXPECT_EQ(sample(0x1a10), "?");
  EXPECT_EQ(sample(0x1b1f), "last line");
  EXPECT_EQ(module_at(0x1a00).name(), fmt::format("[JIT] tid {}", pid));
}

TEST_F(JitNames, JavaScriptIsOneModuleEvenWhereItsAddressesAreReused) {
  start({.monotonic_clock = true});
  announce_dump(dump_header + dump_load(10, 0x1000, "JS:^area /a.js:3:1", "base") +
                dump_load(20, 0x1002, "JS:*size /a.js:9:1", "other") +
                dump_load(30, 0x2000, "JS:*area /a.js:3:1", "best"));
  const auto locate = [&](u64 address, u64 time) {
    return modules->table.locate_jit_code({code, FileOffset(address)}, time);
  };
  const std::array places{locate(0x1003, 15), locate(0x1003, 25), locate(0x2000, 35)};
  const Module& module = modules->table[places[0].module];
  std::vector<const SourceFunction*> functions;
  for (const Location& place : places) {
    ASSERT_EQ(place.module, module.id());
    functions.push_back(module.script_function_of(*module.function_at_offset(place.offset)));
  }
  EXPECT_EQ(functions[0]->name, "area");
  EXPECT_EQ(functions[1]->name, "size");
  EXPECT_EQ(functions[2], functions[0]);
  EXPECT_EQ(text_of(*module.read_code(*module.address_of(places[1].offset), 4)), "ther");
}

TEST_F(JitNames, OverlapsInARecordingAreAmbiguous) {
  write_map("1000 100 old\n1080 100 new\n2000 10 same\n2000 20 same\n");
  start();
  EXPECT_EQ(sample(0x107f), "old");
  EXPECT_EQ(sample(0x1080), "[ambiguous] old or new");
  EXPECT_EQ(sample(0x1100), "new");
  EXPECT_EQ(sample(0x2000), "same");
}

TEST_F(JitNames, ALiveMapIsReadAsItGrowsAndWhenItIsRewritten) {
  start({.live = true});
  EXPECT_EQ(sample(0x1000), "?");
  const auto after_writing = [&](std::ios::openmode mode, const char* text, u64 address) {
    const u64 version = modules->table.names_version();
    std::ofstream(live_map, mode) << text;
    EXPECT_GT(modules->table.names_version(), version);
    return sample(address);
  };
  EXPECT_EQ(after_writing(std::ios::app, "1000 10 first\n2000 10 sec", 0x2000), "?");
  EXPECT_EQ(after_writing(std::ios::app, "ond\n", 0x2000), "second");
  EXPECT_EQ(after_writing(std::ios::app, "1000 10 third\n", 0x1000), "third");
  EXPECT_EQ(after_writing(std::ios::trunc,
                          "3000 10 a longer map that replaces all of the old one\n", 0x2000),
            "?");
  EXPECT_THAT(sample(0x3000), HasSubstr("longer"));
}

TEST_F(JitNames, AMapFromBeforeTheProcessIsIgnored) {
  std::ofstream(live_map) << "1000 10 stale\n";
  output_of({"touch", "-d", "yesterday", live_map});
  start({.live = true});
  EXPECT_EQ(sample(0x1000), "?");
  EXPECT_THAT(module_at(0x1000).why_no_names()->reason, HasSubstr("earlier process"));
}

TEST_F(JitNames, AStrangersMapNeedsForce) {
  NEEDS(root());
  ASSERT_EQ(chown(write_map("1000 10 planted\n").c_str(), 65534, 65534), 0);
  start();
  EXPECT_EQ(sample(0x1000), "?");
  EXPECT_THAT(module_at(0x1000).why_no_names()->reason, HasSubstr("belongs to user 65534"));
  start({}, {.force = true});
  EXPECT_EQ(sample(0x1000), "planted");
}

TEST_F(JitNames, OnlyWhatWasSampledOutlivesTheProcess) {
  std::ofstream(live_map) << "1000 10 sampled\n9000 10 idle\n";
  start({.live = true});
  const Module& module = module_at(0x1000);
  modules->table.end_process(pid);
  unlink(live_map.c_str());
  EXPECT_EQ(name_at(module, FileOffset(0x1000)), "sampled");
  EXPECT_EQ(name_at(module, FileOffset(0x9000)), "?");
  keep_in_cache(module, {.cache_folder = root / "cache"}, modules->notices);
  EXPECT_EQ(shell(root, "cat cache/tmp/*/*/jit-map"), "1000 10 sampled\n");
}

TEST_F(JitNames, AJitdumpResolvesReusedAddressesByTime) {
  const std::string lines = packed(u64{0x1000}, u64{2}, u64{0x1000}, 7, 0) + "app.js" + '\0' +
                            packed(u64{0x1002}, 9, 0) + "\xff" + '\0';
  const std::string dump =
      dump_header + dump_load(100, 0x1000, "old", "AAAA") + dump_record(2, 200, lines) +
      dump_load(200, 0x1000, "new", "BBBB") +
      dump_record(1, 300, packed(u64{0}, u64{0}, u64{0x1000}, u64{0x5000}, u64{4}, u64{0}));
  start({.monotonic_clock = true});
  announce_dump(dump);
  EXPECT_EQ(sample(0x1003, 150), "old");
  EXPECT_EQ(text_of(*module_at(0x1003, 150).read_code(ElfAddress(0x1001), 99)), "AAA");
  EXPECT_THAT(chain_at(module_at(0x1001, 250), FileOffset(0x1001)), ElementsAre("new app.js:7"));
  EXPECT_THAT(chain_at(module_at(0x5002, 350), FileOffset(0x5002)), ElementsAre("new app.js:9"));

  start({.monotonic_clock = false});
  announce_dump(dump);
  EXPECT_EQ(sample(0x1003, 150), "[ambiguous] old or new");
}

TEST_F(JitNames, V8sShiftedLinesAndGarbledFileNamesAreMended) {
  const std::string header = packed(0x4a695444, 1, 40, 62, 0xdeadbeef, 0, u64{0}, u64{0});
  const auto entry = [](u64 offset, u32 line, const std::string& file) {
    return packed(0x1040 + offset, line, 0) + file + '\0';
  };
  // As Node 18 and 20 write it: the allocator's two words, and then the rest of the name.
  const auto garbled = [](const std::string& file) {
    return packed(u64{0x12cc23c3}, u64{0x7a566656cc0a95ca}) + file.substr(16);
  };
  const std::string own = "/home/ada/my work/app.js";
  const std::string inlined = "/home/ada/my work/library.js";
  const std::string lines = packed(u64{0x1000}, u64{6}) + entry(0, 3, garbled(own)) +
                            entry(1, 8, "node:path") + entry(2, 70, garbled(inlined)) +
                            entry(3, 9, garbled("/home/ada/never announced.js")) +
                            entry(4, 4, garbled(own)) + entry(5, 6, "\xff") + std::string(3, '\0');
  start({.monotonic_clock = true});
  announce_dump(header + dump_load(1, 0x2000, "JS:~g " + inlined + ":69:1", "B") +
                dump_record(2, 1, lines) +
                dump_load(1, 0x1000, "JS:*get f " + own + ":2:19", "AAAAAA"));
  const auto place = [&](u64 address) {
    const auto line = module_at(address).line_at(ElfAddress(address));
    return line ? fmt::format("{}:{}", line->file, line->line) : "none";
  };
  EXPECT_EQ(place(0x1000), own + ":3");
  EXPECT_EQ(place(0x1001), "node:path:8");
  EXPECT_EQ(place(0x1002), inlined + ":70");
  EXPECT_EQ(place(0x1003), "none");
  EXPECT_EQ(place(0x1004), own + ":4");
  EXPECT_EQ(place(0x1005), own + ":6");
}

TEST_F(JitNames, AJitdumpThatIsCutOrDamagedKeepsItsEarlierRecords) {
  const std::string good = dump_header + dump_load(1, 0x1000, "good", "AAAA");
  const std::string next = dump_load(2, 0x2000, "next", "BBBB");
  for (size_t size = 0; size < next.size(); ++size) {
    start();
    announce_dump(good + next.substr(0, size));
    EXPECT_EQ(sample(0x1000), "good");
    EXPECT_EQ(sample(0x2000), "?");
  }
  start();
  announce_dump(good + std::string(64, '\0'));
  EXPECT_EQ(sample(0x1000), "good");
  EXPECT_THAT(module_at(0x2000).why_no_names()->reason, HasSubstr("damaged"));
}

TEST(AddressLayers, AgreeWithAnArray) {
  std::mt19937 random(2);
  AddressLayers<int> layers;
  std::vector<int> model(100);
  for (int value = 1; value < 300; ++value) {
    const u64 start = random() % 80;
    const u64 end = start + 1 + random() % 20;
    std::vector<int> covered(model.size());
    layers.lay(start, end, value,
               [&](u64 from, u64 to, int old) { std::fill_n(&covered[from], to - from, old); });
    for (u64 address = 0; address < model.size(); ++address) {
      const bool inside = address >= start && address < end;
      ASSERT_EQ(covered[address], inside ? std::exchange(model[address], value) : 0);
      ASSERT_EQ(layers.at(address) != nullptr ? *layers.at(address) : 0, model[address]);
    }
  }
}

}  // namespace
}  // namespace hotline::binary::jit
