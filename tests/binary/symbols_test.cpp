#include <algorithm>
#include <filesystem>
#include <random>

#include <sys/auxv.h>

#include "base/string_tools.h"
#include "binary/display_names.h"
#include "binary/elf_file.h"
#include "modules_fixture.h"

namespace hotline::binary::symbols {
namespace {

std::string build_symbols(const TempDir& folder, const std::string& more = "") {
  shell(folder, fmt::format("gcc -O1 -fno-toplevel-reorder -shared -fPIC -o lib.so {} {}",
                            program_source("symbols.c"), more));
  return folder / "lib.so";
}

// Where calls_out() calls to, in order, by objdump.
std::vector<ElfAddress> call_targets(const std::string& objdump, const std::string& path) {
  const std::string listing =
      output_of({objdump, "--disassemble=calls_out", "--no-show-raw-insn", path});
  std::vector<ElfAddress> targets;
  for (std::string_view line : split(listing, '\n')) {
    take_word(line);
    const std::string_view mnemonic = take_word(line);
    const bool is_call = mnemonic == "call" || mnemonic == "bl" || mnemonic == "jal";
    if (!is_call || line.find("get_pc_thunk") != std::string_view::npos) continue;
    targets.emplace_back(*parse_hex(split(take_word(line), ',').back()));
  }
  return targets;
}

void expect_stubs_named(const std::string& prefix, const std::string& flags) {
  SCOPED_TRACE(prefix + flags);
  const TempDir folder;
  shell(folder, fmt::format("{}gcc -O1 -shared -fPIC {} -o lib.so {}; {}strip -o bare.so lib.so",
                            prefix, flags, program_source("stubs.c"), prefix));
  TestModules modules;
  for (const std::string& path : {folder / "lib.so", folder / "bare.so"}) {
    const Module& module = modules.map(path);
    std::vector<std::string> names;
    for (const ElfAddress target : call_targets(prefix + "objdump", folder / "lib.so")) {
      names.push_back(name_at(module, *module.offset_of(target + 5)));
    }
    EXPECT_THAT(names, ElementsAre("getppid@plt", "getuid@plt", "getpid@plt", "getgid@plt"));
  }
}

TEST(PltStubs, AreNamedForEveryLinker) {
  NEEDS(program("ld.lld"));
  NEEDS(program("mold"));
  for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
    expect_stubs_named("", "-fuse-ld=" + linker);
    expect_stubs_named("", "-m32 -fuse-ld=" + linker);
  }
  expect_stubs_named("", "-Wl,-z,now");
  expect_stubs_named("", "-fcf-protection -Wl,-z,ibtplt");
  expect_stubs_named("", "-fcf-protection -fuse-ld=lld -Wl,-z,force-ibt");
}

TEST(PltStubs, AreNamedOnOtherArchitectures) {
  NEEDS(program("aarch64-linux-gnu-gcc"));
  NEEDS(program("riscv64-linux-gnu-gcc"));
  expect_stubs_named("aarch64-linux-gnu-", "");
  expect_stubs_named("aarch64-linux-gnu-",
                     "-mbranch-protection=standard -Wl,-z,force-bti,-z,pac-plt");
  expect_stubs_named("riscv64-linux-gnu-", "");
}

TEST(PltStubs, OfAStaticProgramAreNamedAfterTheirIndirectFunctions) {
  TestModules modules;
  const Module& module = modules.map(build_program("names/work.c", {.flags = {"-static"}}));
  std::vector<std::string_view> names;
  for (const Symbol* function : module.functions()) names.push_back(function->linkage_name);
  EXPECT_THAT(names, testing::IsSupersetOf({"strlen@plt", "memset@plt"}));
  EXPECT_TRUE(std::ranges::is_sorted(module.functions(), {}, &Symbol::start));
}

TEST(Symbols, OfAwkwardKinds) {
  const TempDir folder;
  const std::string path = build_symbols(folder);
  TestModules modules;
  const Module& module = modules.map(path);
  EXPECT_EQ(name_at(module, offset_of_mark(path, "HIDDEN#1")), "hidden");
  EXPECT_EQ(name_at(module, offset_of_mark(path, "ALIASED!")), "public_name");
  EXPECT_EQ(name_at(module, offset_of_mark(path, "SIZELESS") + 7), "sizeless");
  EXPECT_EQ(name_at(module, offset_of_mark(path, "PADDING!")), "?");

  const ElfAddress table(*parse_hex(shell(folder, "nm lib.so | grep ' table$'").substr(0, 16)));
  EXPECT_EQ(module.variable_at(table + 799)->linkage_name, "table");
  EXPECT_EQ(module.variable_at(table + 800), nullptr);
}

TEST(Symbols, FoldedFunctionsGetBothNamesFromEveryLinker) {
  NEEDS(program("ld.lld"));
  for (const std::string linker : {"gold", "lld"}) {
    const TempDir folder;
    const std::string path = build_symbols(
        folder, "-fvisibility=hidden -ffunction-sections -Wl,--icf=all -fuse-ld=" + linker);
    const FileOffset mark = offset_of_mark(path, "FOLDED!!");
    ASSERT_EQ(read_file(path)->rfind("FOLDED!!"), mark.value);
    EXPECT_EQ(name_at(TestModules().map(path), mark), "folded_a [shared with folded_b]");
  }
}

TEST(Symbols, AStrippedFileGroupsByFunctionAndBorrowsNoName) {
  const TempDir folder;
  const std::string path = build_symbols(folder, "; nm lib.so >symbols; strip lib.so");
  TestModules modules;
  const Module& module = modules.map(path);
  EXPECT_EQ(name_at(module, offset_of_mark(path, "EXPORTED")), "exported");
  const std::string hidden = "0x" + shell(folder, "grep ' hidden$' symbols").substr(0, 16);
  EXPECT_EQ(name_at(module, offset_of_mark(path, "HIDDEN#1")), hidden);
  EXPECT_EQ(name_at(module, offset_of_mark(path, "HIDDEN#2")), hidden);
  EXPECT_NE(name_at(module, offset_of_mark(path, "HIDDEN#3")), hidden);
  EXPECT_EQ(name_at(module, offset_of_mark(path, "PADDING!")), "?");
  EXPECT_THAT(module.why_no_names()->reason, HasSubstr("stripped"));
  EXPECT_THAT(module.why_no_names()->searched, Contains(HasSubstr("/usr/lib/debug/.build-id/")));
}

TEST(Symbols, OurOwnVdsoServesOnlyTheSameKernel) {
  const MappedFile mapping{.start = ProcessAddress(getauxval(AT_SYSINFO_EHDR)), .path = "[vdso]"};
  TestModules live({}, {.live = true});
  const Module& vdso = live.map(mapping);
  EXPECT_THAT(vdso.functions(),
              Contains(testing::Field(&Symbol::linkage_name, HasSubstr("clock_gettime"))));
  EXPECT_EQ(vdso.read_code(vdso.functions().front()->start, 4)->size(), 4);
  EXPECT_THAT(TestModules({}, {.os_release = "3.4.0"}).map(mapping).functions(), IsEmpty());
}

TEST(Demangling, DropsParametersAndHashesAndKeepsSuffixes) {
  EXPECT_EQ(demangle("_ZNSt6vectorIiSaIiEE9push_backERKi"),
            "std::vector<int, std::allocator<int> >::push_back");
  EXPECT_EQ(demangle("_Znwm@plt"), "operator new@plt");
  EXPECT_EQ(demangle("_ZN4core3ptr13drop_in_place17h0123456789abcdefE"),
            "core::ptr::drop_in_place");
  EXPECT_EQ(demangle("_RNvNtCs1234_7mycrate3foo3bar"), "mycrate::foo::bar");
  EXPECT_EQ(demangle("_Zebra"), "_Zebra");
}

TEST(Demangling, RefusesNamesThatWouldExplodeOrNestTooDeep) {
  // Each template argument is a pair of the one before it.
  std::string bomb = "_Z1fI1pIiiE";
  for (const char previous : std::string_view("123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    bomb += fmt::format("S0_IS{0}_S{0}_E", previous);
  }
  ASSERT_EQ(demangle(bomb.substr(0, 22) + "Evv"), "f<p<int, int>, p<p<int, int>, p<int, int> > >");
  for (const std::string& name : {bomb + "Evv", "_Z1fI" + std::string(8000, 'P') + "iEvv",
                                  "_Z1fI" + std::string(1'000'000, 'P') + "iEvv"}) {
    EXPECT_EQ(demangle(name), name);
  }
}

TEST(Demangling, DoesNotTakeAnIdentifierForAHugeBinder) {
  EXPECT_EQ(demangle("_RNvNtC1a7CFGuard6new_in"), "a::CFGuard::new_in");
}

TEST(DamagedFiles, CostOnlyTheirOwnNames) {
  const TempDir folder;
  const std::string original = build_program(
      "names/chain.cpp", {"gcc", {"-O2", "-g", "-Wl,--gc-sections", "-ffunction-sections"}});
  const std::string whole = *read_file(original);
  const FileOffset mark = offset_of_mark(original);
  std::mt19937 random(1);
  int named = 0;
  int explained = 0;
  constexpr int rounds = 600;
  for (int round = 0; round < rounds; ++round) {
    std::string damaged = round % 10 == 0 ? whole.substr(0, 1 + random() % whole.size()) : whole;
    for (int flips = 0; flips < 40; ++flips)
      damaged[random() % damaged.size()] = static_cast<char>(random());
    TestModules modules;
    const Module& module = modules.map(folder.write("damaged", damaged));
    named += name_at(module, mark) == "shop::outer" ? 1 : 0;
    chain_at(module, mark);
    module.functions();
    explained += module.why_no_lines()->reason.starts_with("cannot read") ? 1 : 0;
  }
  EXPECT_GT(named, rounds / 3);
  EXPECT_GT(explained, rounds / 10);
}

TEST(DamagedFiles, AFileThatShrinksInUseIsSaidToHaveChanged) {
  const TempDir folder;
  const std::string path = build_symbols(folder, "-g");
  const FileOffset mark = offset_of_mark(path, "EXPORTED");
  TestModules modules;
  const Module& module = modules.map(path);
  ASSERT_EQ(name_at(module, mark), "exported");
  std::filesystem::resize_file(path, 100);
  EXPECT_EQ(name_at(module, mark), "exported");
  EXPECT_THAT(chain_at(module, mark), IsEmpty());
  EXPECT_THAT(module.read_code(*module.address_of(mark), 8).miss().reason, HasSubstr("changed"));
  EXPECT_THAT(module.why_no_lines()->reason, HasSubstr("changed while it was in use"));
}

TEST(DamagedFiles, ASectionThatClaimsToInflateHugelyIsRefused) {
  const TempDir folder;
  const std::string path = build_symbols(folder, "-g -gz");
  std::string content = *read_file(path);
  const u64 header = TestModules().map(path).elf_file()->find_section(".debug_info")->offset.value;
  content[header + 11] = 0x7f;  // The fourth byte of its size.
  TestModules modules;
  const Module& module = modules.map(folder.write("bomb.so", content));
  chain_at(module, offset_of_mark(path, "EXPORTED"));
  EXPECT_THAT(module.why_no_lines()->reason, HasSubstr("inflate past the limit"));
}

}  // namespace
}  // namespace hotline::binary::symbols
