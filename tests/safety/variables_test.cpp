// What c2c reads through libdw, from files that libdw should not be left alone with.

#include "binary/types/variables.h"

#include <filesystem>

#include <gmock/gmock.h>

#include "base/file.h"
#include "binary/elf_file.h"
#include "binary/module_table.h"
#include "binary/types/parts.h"
#include "support/subprocess.h"

namespace hotline::binary::variables_test {
namespace {

class ForeignVariables : public testing::Test {
 protected:
  const Module& build(const std::string& source, const test::Arguments& flags) {
    test::output_of(test::Arguments{"gcc", "-g", "-shared", "-nostdlib", "-o", "library",
                                    folder.write("a.c", source)} +
                        flags,
                    {.folder = folder.path()});
    return modules[modules.add_user_mapping({.path = folder / "library"}).module];
  }

  test::TempDir folder;
  Notices notices;
  ModuleTable modules{{}, {}, notices};
};

TEST_F(ForeignVariables, OutliveASplitFileThatShrinks) {
  const Module& module =
      build("struct { long hits, misses; } counts = {1}; void work(void) {}", {"-gsplit-dwarf"});
  Variables variables(module);
  const Type* type =
      variables.global_at(module.elf_file()->find_section(".data")->address, std::nullopt);
  ASSERT_TRUE(type);
  std::filesystem::resize_file(folder / "library-a.dwo", 0);
  EXPECT_EQ(part_at(*type, 8).value().path, ".misses");
}

TEST_F(ForeignVariables, DoNotUseCfiThatWouldTakeGigabytes) {
  // It saves register 100,000,000.
  const Module& module =
      build(R"(void work(int local) { asm(".cfi_escape 5,0x80,0xc2,0xd7,0x2f,1"); })", {});
  const Symbol& work = *module.functions().at(0);
  EXPECT_THAT(Variables(module).locals_at(work.start + work.size - 1), testing::IsEmpty());
  EXPECT_THAT(module.elf_file()->damage(),
              testing::Optional(testing::HasSubstr("number is too high")));
}

}  // namespace
}  // namespace hotline::binary::variables_test
