#include <algorithm>

#include "base/error.h"
#include "base/string_tools.h"
#include "binary/kernel/kallsyms.h"
#include "binary/kernel/kallsyms_index.h"
#include "binary/kernel/running_kernel.h"
#include "modules_fixture.h"

namespace hotline::binary::kernel {
namespace {

constexpr u64 listed_text = 0xffffffff81000000;
constexpr u64 listed_module = 0xffffffffc0000000;
constexpr std::string_view kallsyms =
    "0000000000000000 A fixed_percpu_data\n"
    "ffffffff81000000 T _stext\n"
    "ffffffff81000000 T _text\n"
    "ffffffff81000000 t startup\n"
    "ffffffff81000100 T __sched_text_start\n"
    "ffffffff81000100 t schedule\n"
    "ffffffff81000200 T __sched_text_end\n"
    "ffffffff81000300 t __do_sys_getpid\n"
    "ffffffff81000300 T __ia32_sys_getpid\n"
    "ffffffff81000300 T __x64_sys_getpid\n"
    "ffffffff81000400 T _etext\n"
    "ffffffff81000800 D jiffies\n"
    "ffffffffc0000080 T cleanup_module\t[nvme_core]\n"
    "ffffffffc0000080 t nvme_exit\t[nvme_core]\n"
    "ffffffffc0000000 t nvme_submit\t[nvme_core]\n";

const Module& map_kernel(TestModules& modules, u64 text, const BuildId& id = {}) {
  const MappedFile mapping{.start = ProcessAddress(text),
                           .offset = FileOffset(text),
                           .path = "[kernel.kallsyms]_text",
                           .build_id = id};
  return modules.table[modules.table.add_kernel_mapping(mapping, false).module];
}

const Module& map_module(TestModules& modules, u64 start, std::string_view path,
                         const BuildId& id = {}) {
  const MappedFile mapping{.start = ProcessAddress(start), .path = path, .build_id = id};
  return modules.table[modules.table.add_kernel_mapping(mapping, false).module];
}

std::string as_saved_on_windows(std::string_view text) {
  std::string saved = "\xef\xbb\xbf";
  for (const std::string_view line : split(text, '\n')) {
    std::string address(line.substr(0, 16));
    std::ranges::transform(address, address.begin(), toupper);
    saved += fmt::format("{}{}\r\n\r\n", address, line.substr(16));
  }
  return saved;
}

TEST(KernelNames, FollowARelocatedKernelAndAreNeverMarkers) {
  const TempDir folder;
  for (const std::string& text : {std::string(kallsyms), as_saved_on_windows(kallsyms)}) {
    TestModules modules({.kallsyms = folder.write("kallsyms", text)});
    const FileOffset moved(listed_text + 0x1e00000);
    const Module& kernel = map_kernel(modules, moved.value);
    EXPECT_EQ(kernel.name(), "[kernel.kallsyms]");
    EXPECT_EQ(name_at(kernel, moved), "startup");
    EXPECT_EQ(name_at(kernel, moved + 0x1ff), "schedule");
    EXPECT_EQ(name_at(kernel, moved + 0x200), "?");
    EXPECT_EQ(name_at(kernel, moved + 0x3ff), "__x64_sys_getpid");
    EXPECT_EQ(name_at(kernel, moved + 0x400), "?");
    EXPECT_EQ(name_at(kernel, moved + 0x800), "?");
  }
}

TEST(KernelNames, OfAModuleAreUsedOnlyWhereItWasListed) {
  const TempDir folder;
  TestModules modules({.kallsyms = folder.write("kallsyms", kallsyms)});
  map_kernel(modules, listed_text);
  const Module& module = map_module(modules, listed_module, "/lib/modules/6.1/nvme-core.ko.xz");
  EXPECT_EQ(module.name(), "[nvme_core]");
  EXPECT_EQ(name_at(module, FileOffset(listed_module + 0x7f)), "nvme_submit");
  EXPECT_EQ(name_at(module, FileOffset(listed_module + 0x80)), "nvme_exit");
  EXPECT_EQ(name_at(module, FileOffset(listed_module + 0x1000)), "?");
  EXPECT_EQ(name_at(map_module(modules, listed_module, "[ext4]"), FileOffset(listed_module)), "?");
  const u64 elsewhere = listed_module - 0x1000;
  EXPECT_EQ(name_at(map_module(modules, elsewhere, "[nvme_core]"), FileOffset(listed_module)), "?");
}

TEST(KernelNames, OfAGuestNeedItsOwnList) {
  const TempDir folder;
  TestModules given({.guest_kallsyms = folder.write("kallsyms", kallsyms)}, {.live = true});
  const Module& guest = given.table[given.table.guest_kernel()];
  EXPECT_EQ(name_at(guest, FileOffset(listed_text + 0x100)), "schedule");
  EXPECT_EQ(name_at(guest, FileOffset(listed_module)), "nvme_submit");

  TestModules without({}, {.live = true});
  const Module& unnamed = without.table[without.table.guest_kernel()];
  EXPECT_EQ(name_at(unnamed, FileOffset(listed_text + 0x100)), "?");
  EXPECT_THAT(unnamed.why_no_names()->remedy, HasSubstr("--guestkallsyms"));
}

TEST(KernelNames, ComeFromTheRunningKernelOnlyIfItIsTheSameBuild) {
  const Lookup<std::string> list = read_file(running_kallsyms);
  const auto text = Kallsyms(list ? list->substr(0, 1 << 16) : "").address_of_anchor("_text");
  if (!text || running_kernel_build_id().empty()) {
    GTEST_SKIP() << "skipped because the kernel hides its addresses";
  }
  TestModules same;
  const u64 moved = *text + 0x200000;
  const Module& rebooted = map_kernel(same, moved, running_kernel_build_id());
  ASSERT_THAT(rebooted.functions(), testing::SizeIs(testing::Gt(1000)));
  const Symbol& function = *rebooted.functions()[500];
  EXPECT_THAT(*list, HasSubstr(fmt::format("{:016x} ", function.start.value)));
  EXPECT_EQ(rebooted.function_at_offset(FileOffset(function.start.value + 0x200000)), &function);
  EXPECT_THAT(rebooted.read_code(function.start, 1).miss().reason, HasSubstr("another boot"));

  TestModules other({}, {.os_release = "6.1.0-other"});
  const Module& foreign = map_kernel(other, *text, BuildId(bytes_of("another kernel")));
  EXPECT_THAT(foreign.functions(), IsEmpty());
  EXPECT_THAT(foreign.why_no_names()->searched,
              Contains(HasSubstr("/usr/lib/debug/boot/vmlinux-6.1.0-other")));
  EXPECT_THAT(map_kernel(other, moved).functions(), IsEmpty());
}

TEST(KernelNames, ACachedListOfAnotherBootIsMovedToo) {
  const BuildId id(bytes_of("a kernel"));
  TestModules modules;
  shell(modules.cache, fmt::format("mkdir -p .build-id/61/{}", id.hex().substr(2)));
  modules.cache.write(fmt::format(".build-id/61/{}/kallsyms", id.hex().substr(2)), kallsyms);
  const u64 moved = listed_text + 0x400000;
  EXPECT_EQ(name_at(map_kernel(modules, moved, id), FileOffset(moved + 0x100)), "schedule");
  EXPECT_THAT(map_kernel(modules, 0, id).functions(), IsEmpty());
}

TEST(KernelNames, AreTheSameWhereverTheListIsCutIntoPieces) {
  const ByteBuffer whole = encode_kallsyms_index(Kallsyms(kallsyms));
  ASSERT_FALSE(whole.empty());
  for (const size_t size : {1, 7, 40}) {
    std::string_view rest = kallsyms;
    const Kallsyms list([&] {
      const std::string_view piece = rest.substr(0, size);
      rest.remove_prefix(piece.size());
      return piece;
    });
    EXPECT_EQ(encode_kallsyms_index(list), whole) << size;
  }
}

TEST(KernelNames, ComeFromACachedIndexUnlessItIsDamaged) {
  const BuildId id(bytes_of("a kernel"));
  const u64 moved = listed_text + 0x400000;
  const auto name_by = [&](const ByteBuffer& index) {
    TestModules modules;
    shell(modules.cache, fmt::format("mkdir -p .build-id/61/{}", id.hex().substr(2)));
    modules.cache.write(fmt::format(".build-id/61/{}/kallsyms-index", id.hex().substr(2)),
                        text_of(index));
    return std::string(name_at(map_kernel(modules, moved, id), FileOffset(moved + 0x100)));
  };
  ByteBuffer index = encode_kallsyms_index(Kallsyms(kallsyms));
  EXPECT_EQ(name_by(index), "schedule");
  const std::string nameless = name_by({});
  EXPECT_NE(nameless, "schedule");
  index.back() ^= 1;
  EXPECT_EQ(name_by(index), nameless);
}

// chain.cpp stands in for the kernel's source.
class KernelFiles : public testing::Test {
 protected:
  std::string build(const std::string& name, const std::string& flags) {
    shell(folder, fmt::format("mkdir -p boot; gcc -O2 -g -nostdlib -fno-pie -mcmodel=kernel "
                              "-Dgetpid=counter_of_main -Wl,--build-id -o {} {} {}",
                              name, program_source("chain.cpp"), flags));
    return folder / name;
  }

  const TempDir folder;
};

TEST_F(KernelFiles, VmlinuxIsFoundByBuildIdAndRelocated) {
  const std::string vmlinux =
      build("boot/vmlinux-6.1.0-test",
            "-static -Wl,-Ttext-segment=0xffffffff81000000,--defsym=_text=0xffffffff81000000,"
            "--defsym=counter_of_main=main,-e,main");
  const u64 moved = listed_text + 0x5000000;
  const FileOffset sampled(moved + offset_of_mark(vmlinux).value);
  for (const SymbolOptions& options :
       {SymbolOptions{.symfs = folder.path()}, SymbolOptions{.vmlinux = vmlinux}}) {
    TestModules modules(options, {.os_release = "6.1.0-test"});
    const Module& kernel = map_kernel(modules, moved, build_id_of(vmlinux));
    EXPECT_EQ(name_at(kernel, sampled), "shop::outer");
    EXPECT_EQ(chain_at(kernel, sampled).size(), 3);
    EXPECT_EQ(text_of(*kernel.read_code(*kernel.address_of(sampled), 8)), "HOTLINE!");
  }

  TestModules modules({.vmlinux = vmlinux});
  EXPECT_EQ(name_at(map_kernel(modules, moved, BuildId(bytes_of("another"))), sampled), "?");
  EXPECT_THAT(modules.notice_text(), HasSubstr("Another build"));
}

TEST_F(KernelFiles, AModulesFileGivesNamesLinesAndCode) {
  const std::string file = build("shop.ko", "-r");
  shell(folder, "objcopy -O binary -j .text shop.ko text");
  const FileOffset sampled(listed_module + offset_of_mark(folder / "text").value);
  TestModules modules;
  const Module& module = map_module(modules, listed_module, file, build_id_of(file));
  EXPECT_EQ(name_at(module, sampled), "shop::outer");
  EXPECT_THAT(chain_at(module, sampled),
              Contains("shop::inner " + line_with_comment("chain.cpp", "inner's line")));
  EXPECT_EQ(text_of(*module.read_code(*module.address_of(sampled), 8)), "HOTLINE!");
}

TEST_F(KernelFiles, AModuleThatHasNoPathKeepsItsNameInMessages) {
  const std::string file = build("shop.ko", "-r -gsplit-dwarf");
  const std::string id = build_id_of(file).hex();
  TestModules modules;
  const std::string entry = modules.cache / fmt::format(".build-id/{:.2}/{}", id, id.substr(2));
  shell(folder, fmt::format("rm *.dwo; mkdir -p {0}; cp shop.ko {0}/elf", entry));
  const Module& module = map_module(modules, listed_module, "[shop]", build_id_of(file));
  ASSERT_THAT(module.functions(), testing::Not(IsEmpty()));
  module.source_at(module.functions().front()->start);
  EXPECT_THAT(modules.notice_text(), HasSubstr("in [shop], a .dwo file was not found"));
}

TEST_F(KernelFiles, UnusableOnesAreErrorsThatSayWhy) {
  const auto refusal = [](const SymbolOptions& options) -> std::string {
    try {
      const TestModules modules(options);
    } catch (const Error& error) {
      return error.message();
    }
    return "accepted";
  };
  EXPECT_THAT(refusal({.vmlinux = folder / "absent"}), HasSubstr("No such file"));
  EXPECT_THAT(refusal({.vmlinux = folder.write("vmlinuz", "MZ, and then a compressed kernel")}),
              HasSubstr("uncompressed"));
  EXPECT_THAT(refusal({.vmlinux = "/bin/sh"}), HasSubstr("no symbol table"));
  EXPECT_THAT(refusal({.kallsyms = folder.write("hidden", "0000000000000000 T _text\n")}),
              HasSubstr("all zero"));
  EXPECT_THAT(refusal({.guest_kallsyms = folder.write("prose", "Dear reader\n")}),
              HasSubstr("no functions"));
}

}  // namespace
}  // namespace hotline::binary::kernel
