// A real kernel, with modules, BPF programs, /proc/kcore, and another address at each boot.

#include "reports.h"
#include "support/guest.h"

namespace hotline::test::names::guest_kernel {
namespace {

constexpr const char* load_on_a_module = R"(
  echo lz4hc >/sys/block/zram0/comp_algorithm
  echo 64M >/sys/block/zram0/disksize
  (while :; do dd if=/bin/busybox of=/dev/zram0 bs=64k conv=fsync 2>/dev/null; done) &
  start_bpf() {
    rm -f ready
    bpf_spinner >ready &
    until [ -s ready ]; do sleep 1; done
  }
)";

void prepare(Guest& guest) {
  guest.add_program(build_program("capture/bpf_spinner.c"));
  guest.add_module("zram");
  guest.add_module("lz4hc");
}

TEST(SlowKernelNames, ModulesBpfHiddenAddressesAndAnotherBoot) {
  NEEDS(guest());
  Guest first;
  prepare(first);
  first.add_library("libLLVM.so.19.1");
  first.boot(std::string(load_on_a_module) + R"(
    start_bpf
    step live hotline top --stdio -F 200 -E 40 -a -- sleep 4
    kill $!
    start_bpf
    step record hotline record -N -F 200 -a -o perf.data -- sleep 4
    kill $(jobs -p)
    step same_boot hotline report --stdio -s dso,sym
    step code hotline annotate --stdio2 LZ4HC_compress_generic
    cat /proc/kallsyms >kallsyms
    echo 2 >/proc/sys/kernel/kptr_restrict
    step hidden hotline report --stdio -s dso,sym
    step hidden_live hotline top --stdio -F 200 -a -- dd if=/dev/zero of=/dev/null bs=64k count=3000
  )");
  const std::string module_row = "\\[lz4hc_compress\\] +\\[k\\] LZ4HC_compress_generic";
  const std::string bpf_row = "\\[k\\] bpf_prog_[0-9a-f]+_spinner";
  const std::string same_boot = first.step("same_boot").out;
  for (const std::string& table : {first.step("live").out, same_boot}) {
    EXPECT_THAT(table, ContainsRegex(module_row));
    EXPECT_THAT(table, ContainsRegex(bpf_row));
    EXPECT_THAT(table, ContainsRegex("\\[kernel.kallsyms\\] +\\[k\\] [a-z_]"));
    EXPECT_THAT(table,
                Not(ContainsRegex("\\[k\\] (_[se]?text|.*_text_(start|end)|init_module)\\s")));
  }
  EXPECT_THAT(first.step("code").out, ContainsRegex("push.*%r15")) << first.step("code");

  for (const Outcome& hidden : {first.step("hidden"), first.step("hidden_live")}) {
    EXPECT_THAT(hidden.out + hidden.err, HasSubstr("kernel.kptr_restrict"));
    EXPECT_THAT(hidden.out, Not(ContainsRegex("\\[kernel.kallsyms\\] +\\[k\\] [a-z_]")));
  }

  const Arguments report{"report", "--stdio", "-s", "dso,sym", "-i", first.result("perf.data")};
  EXPECT_THAT(run_hotline(report).out, Not(ContainsRegex("\\[kernel.kallsyms\\] +\\[k\\] [a-z_]")));
  EXPECT_THAT(run_hotline(report + Arguments{"--kallsyms", first.result("kallsyms")}).out,
              ContainsRegex(module_row));

  // The same kernel and modules, elsewhere in memory.
  Guest second;
  prepare(second);
  second.add_file(first.result("perf.data"), "/perf.data");
  second.boot(
      "step rebooted hotline report --stdio -f -s dso,sym -i /perf.data; head -n 2000 "
      "/proc/kallsyms >kallsyms");
  const std::string rebooted = second.step("rebooted").out;
  ASSERT_NE(second.read("kallsyms"),
            first.read("kallsyms").substr(0, second.read("kallsyms").size()));
  for (const std::string& rows :
       {module_row, std::string("\\[kernel.kallsyms\\] +\\[k\\] [a-m]")}) {
    EXPECT_EQ(share_of(rebooted, rows), share_of(same_boot, rows)) << rebooted;
  }
}

TEST(SlowKernelNames, OfAModuleLoadedDuringTheRun) {
  NEEDS(guest());
  Guest guest;
  guest.add_module("zram");
  guest.add_module("lz4hc");
  guest.boot(R"(
    rmmod lz4hc lz4hc_compress
    step record hotline record -N -F 200 -a -- sh -c '
      insmod $(find /lib -name lz4hc_compress.ko)
      insmod $(find /lib -name lz4hc.ko)
      sleep 2
      echo lz4hc >/sys/block/zram0/comp_algorithm
      echo 64M >/sys/block/zram0/disksize
      for pass in 1 2 3; do dd if=/bin/busybox of=/dev/zram0 bs=64k conv=fsync; done'
    step report hotline report --stdio -s dso,sym
  )");
  EXPECT_THAT(guest.step("report").out,
              ContainsRegex("\\[lz4hc_compress\\] +\\[k\\] LZ4HC_compress_generic"))
      << guest.step("record");
}

}  // namespace
}  // namespace hotline::test::names::guest_kernel
