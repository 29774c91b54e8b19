// One small program, built in every way, must give the same function, line and inline chain.

#include <dwarf.h>
#include <fmt/ranges.h>

#include "binary/debug_info.h"
#include "modules_fixture.h"

namespace hotline::binary::matrix {
namespace {

struct Recipe {
  std::string name;
  std::string script;  // Leaves ./chain. $S is the source; $G and $C compile it.
  std::string tool = "gcc";
  bool libdw_reads_it = true;
};

std::ostream& operator<<(std::ostream& stream, const Recipe& recipe) {
  return stream << recipe.name;
}

std::string build(const TempDir& folder, const std::string& script) {
  const std::string flags = "-O2 -g -fno-exceptions -Wl,--build-id -o chain $S";
  shell(folder, fmt::format(R"(S={}; G="gcc {}"; C="clang-19 {}"; {})", program_source("chain.cpp"),
                            flags, flags, script));
  return folder / "chain";
}

std::vector<std::string> whole_chain() {
  return {"shop::inner " + line_with_comment("chain.cpp", "inner's line"),
          "shop::middle<long> " + line_with_comment("chain.cpp", "middle's line"),
          "shop::outer " + line_with_comment("chain.cpp", "outer's line")};
}

const std::string split_off = "objcopy --only-keep-debug chain chain.debug; strip chain; ";
const std::string link_debug_file = "objcopy --add-gnu-debuglink=chain.debug chain";
const std::string drop_unused = " -ffunction-sections -Wl,--gc-sections";

const std::vector<Recipe> recipes{
    {"Bfd", "$G -fuse-ld=bfd" + drop_unused},
    {"Gold", "$G -fuse-ld=gold" + drop_unused, "ld.gold"},
    {"Lld", "$G -fuse-ld=lld" + drop_unused, "ld.lld"},
    {"Mold", "$G -fuse-ld=mold" + drop_unused, "mold"},
    {"NotPie", "$G -fno-pie -no-pie"},
    {"Static", "$G -static"},
    {"StaticPie", "$G -static-pie"},
    {"Shared", "$G -shared -fPIC"},
    {"NonZeroBase", "$G -shared -fPIC -Wl,-Ttext-segment=0x7000000"},
    {"SeveralCodeSegments",
     "$G '-DPLACEMENT=[[gnu::section(\"far\")]]' -Wl,--section-start=far=0x900000"},
    {"ThirtyTwoBit", "$G -m32"},
    {"ThirtyTwoBitCompressedDwarf4", "$G -m32 -gdwarf-4 -gz" + drop_unused},
    {"Arm64", "aarch64-linux-gnu-gcc -xc++ -O2 -g -o chain $S", "aarch64-linux-gnu-g++"},
    {"Dwarf2", "$G -gdwarf-2"},
    {"Dwarf4", "$G -gdwarf-4" + drop_unused},
    {"Dwarf64", "$C -gdwarf64", "clang-19"},
    {"ClangDwarf4", "$C -gdwarf-4" + drop_unused, "clang-19"},
    {"ClangDwarf5", "$C -gdwarf-5" + drop_unused, "clang-19"},
    {"GccLto", "$G -flto"},
    {"ClangLto", "$C -flto=thin -fuse-ld=lld", "clang-19"},
    {"NoAranges", "$G; objcopy -R .debug_aranges chain"},
    {"Zlib", "$G -gz=zlib"},
    {"OldZlib", "$G; objcopy --compress-debug-sections=zlib-gnu chain"},
    {"Zstd", "$G; objcopy --compress-debug-sections=zstd chain"},
    {"DebugLink", "$G; " + split_off + link_debug_file},
    {"DebugLinkByChecksum", "$G -Wl,--build-id=none; " + split_off + link_debug_file +
                                "; mkdir .debug; mv chain.debug .debug"},
    {"Dwz", "$G; cp chain twin; mkdir dwz; dwz -m dwz/common -r chain twin", "dwz"},
    {"DwzDwarf5", "$G; cp chain twin; dwz -5 -m common -M $PWD/common chain twin", "dwz", false},
    {"SplitDwarf4", "$G -gdwarf-4 -gsplit-dwarf" + drop_unused},
    {"SplitDwarf5", "$G -gdwarf-5 -gsplit-dwarf" + drop_unused},
    {"ClangSplitDwarf5", "$C -gsplit-dwarf" + drop_unused, "clang-19"},
    {"PackageOfDwarf4", "$G -gdwarf-4 -gsplit-dwarf; llvm-dwp-19 -e chain -o chain.dwp; rm *.dwo",
     "llvm-dwp-19", false},
    {"PackageOfDwarf5", "$C -gsplit-dwarf; llvm-dwp-19 -e chain -o chain.dwp; rm *.dwo",
     "llvm-dwp-19", false},
};

class BuildMatrix : public testing::TestWithParam<Recipe> {};

TEST_P(BuildMatrix, GivesTheFunctionTheLineAndTheInlineChain) {
  NEEDS(program(GetParam().tool));
  const TempDir folder;
  const std::string path = build(folder, GetParam().script);
  TestModules modules;
  const Module& module = modules.map(path);
  const FileOffset mark = offset_of_mark(path);
  EXPECT_EQ(name_at(module, mark), "shop::outer");
  ASSERT_EQ(chain_at(module, mark), whole_chain());

  const ElfAddress address = *module.address_of(mark);
  EXPECT_EQ(module.offset_of(address), mark);
  EXPECT_EQ(text_of(*module.read_code(address, 8)), "HOTLINE!");
  EXPECT_EQ(module.source_at(address).front().file, program_source("chain.cpp"));
  EXPECT_EQ(module.line_at(address)->line, module.source_at(address).front().line);

  if (!GetParam().libdw_reads_it) return;
  std::vector<Dwarf_Die> scopes = module.debug_info()->session().scopes_at(address);
  ASSERT_EQ(scopes.size(), 3);
  EXPECT_STREQ(dwarf_diename(&scopes.front()), "inner");
  EXPECT_EQ(dwarf_tag(&scopes.back()), DW_TAG_subprogram);
}

INSTANTIATE_TEST_SUITE_P(, BuildMatrix, testing::ValuesIn(recipes),
                         testing::PrintToStringParamName());

TEST(DebugFiles, AreFoundByBuildIdUnderSymfs) {
  const TempDir folder;
  const std::string path = build(folder, "$G; " + split_off);
  const std::string id = build_id_of(path).hex();
  shell(folder, fmt::format("install -D chain.debug usr/lib/debug/.build-id/{}/{}.debug",
                            id.substr(0, 2), id.substr(2)));
  TestModules modules({.symfs = folder.path()});
  EXPECT_EQ(chain_at(modules.map("/chain", build_id_of(path)), offset_of_mark(path)),
            whole_chain());
}

TEST(DebugFiles, OfAnotherBuildAreNotUsed) {
  for (const std::string flags : {"", " -Wl,--build-id=none"}) {
    const TempDir folder;
    const std::string path = build(folder, "$G" + flags + "; " + split_off + link_debug_file +
                                               "; $G -O1 -o chain.debug" + flags);
    TestModules modules;
    const Module& module = modules.map(path);
    EXPECT_THAT(chain_at(module, offset_of_mark(path)), IsEmpty());
    EXPECT_THAT(module.why_no_lines()->searched, Contains(HasSubstr("chain.debug: Another build")));
  }
}

TEST(DebugFiles, AFifoInPlaceOfACompanionCostsOnlyTheInlinedNames) {
  NEEDS(program("dwz"));
  for (const std::string script :
       {"$G -gsplit-dwarf; dwo=$(ls *.dwo); rm $dwo; mkfifo $dwo",
        "$G; cp chain twin; dwz -m common -M $PWD/common chain twin; rm common; mkfifo common"}) {
    const TempDir folder;
    const std::string path = build(folder, script);
    TestModules modules;
    const Module& module = modules.map(path);
    EXPECT_EQ(chain_at(module, offset_of_mark(path)).front(),
              " " + line_with_comment("chain.cpp", "inner's line"));
    module.debug_info()->session().units();
    EXPECT_THAT(modules.notice_text(), HasSubstr("Not a regular file"));
  }
}

TEST(DebugFiles, MiniDebugInfoNamesPrivateFunctions) {
  NEEDS(program("xz"));
  const TempDir folder;
  const std::string path = build(folder, "$G; " + split_off +
                                             "objcopy -g chain.debug mini; xz mini; "
                                             "objcopy --add-section .gnu_debugdata=mini.xz chain");
  EXPECT_EQ(name_at(TestModules().map(path), offset_of_mark(path)), "shop::outer");
}

TEST(DebugFiles, ClangsChecksumOfTheSourceIsPassedOn) {
  NEEDS(program("clang-19"));
  const TempDir folder;
  const std::string path = build(folder, "$C");
  TestModules modules;
  const Module& module = modules.map(path);
  const Bytes md5 = module.source_at(*module.address_of(offset_of_mark(path))).front().file_md5;
  EXPECT_EQ(fmt::format("{:02x}", fmt::join(md5, "")),
            output_of({"md5sum", program_source("chain.cpp")}).substr(0, 32));
}

TEST(Languages, NamesStayMangledOnRequest) {
  const TempDir folder;
  const std::string path = build(folder, "$G");
  TestModules modules({.demangle = false});
  EXPECT_EQ(name_at(modules.map(path), offset_of_mark(path)), "_ZN4shop5outerEi");
  EXPECT_THAT(chain_at(modules.map(path), offset_of_mark(path)).front(),
              HasSubstr("_ZN4shop5innerEi"));
}

TEST(Languages, RustInBothManglings) {
  NEEDS(program("rustc"));
  const auto chain_with = [](const Arguments& flags) {
    const std::string path =
        build_program("names/modules.rs", {.flags = Arguments{"-O", "-g"} + flags});
    TestModules modules;
    return std::pair(name_at(modules.map(path), offset_of_mark(path)),
                     chain_at(modules.map(path), offset_of_mark(path)).front());
  };
  EXPECT_EQ(chain_with({"-Csymbol-mangling-version=v0"}).first,
            "<modules::engine::Wheel<usize>>::turn");
  const auto [name, frame] = chain_with({});
  EXPECT_THAT(name, testing::AnyOf("modules::engine::Wheel<T>::turn",
                                   "<modules::engine::Wheel<usize>>::turn"));
  EXPECT_EQ(frame, name + " " + line_with_comment("modules.rs", "turn's line"));
}

TEST(SlowLanguages, GoWithAndWithoutItsSymbolTable) {
  NEEDS(program("go"));
  const TempDir folder;
  shell(folder, fmt::format("go build -o whole {0}; go build -ldflags='-s -w' -o stripped {0}",
                            program_source("gopher.go")));
  TestModules modules;
  for (const std::string& path : {folder / "whole", folder / "stripped"}) {
    EXPECT_EQ(name_at(modules.map(path), offset_of_mark(path)), "main.(*Burrow).Dig");
  }
  EXPECT_THAT(chain_at(modules.map(folder / "whole"), offset_of_mark(folder / "whole")),
              ElementsAre("main.(*Burrow).Dig " + line_with_comment("gopher.go", "Dig's line")));
}

}  // namespace
}  // namespace hotline::binary::matrix
