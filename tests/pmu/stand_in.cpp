#include "pmu/stand_in.h"

#include <stdexcept>
#include <thread>

#include "support/programs.h"

namespace hotline::test::pmu {

StandIn::StandIn(std::string machine, bool unprivileged)
    : machine_(std::move(machine)), unprivileged_(unprivileged) {
  const std::string all = "0-" + std::to_string(std::thread::hardware_concurrency() - 1);
  const std::string others = "1" + all.substr(1);
  write("software/type", "1");
  write("breakpoint/type", "5");
  if (machine_.starts_with("zen4")) {
    add_zen4();
  } else if (machine_ == "hybrid") {
    add_intel_core("cpu_core", 4);
    add_intel_core("cpu_atom", 10);
    write("cpu_core/cpus", "0");
    write("cpu_atom/cpus", others);
  } else if (machine_.ends_with("big_little")) {
    add_arm_core("armv8_cortex_a53", 4, "0");
    add_arm_core("armv8_cortex_a72", 10, others);
  } else if (machine_ == "arm64") {
    add_arm_core("armv8_pmuv3_0", 4, all);
  } else {
    add_intel_core("cpu", 4);
  }
  std::filesystem::copy_file(
      build_program("capture/pmu_stand_in.c", {.flags = {"-O1", "-shared", "-fPIC"}}),
      folder_ / "stand_in.so");
}

void StandIn::write(const std::string& pmu_file, const std::string& content) const {
  folder_.write("pmus/" + pmu_file, content + "\n");
}

void StandIn::add_intel_core(const std::string& name, int type) const {
  write(name + "/type", std::to_string(type));
  write(name + "/caps/max_precise", "3");
  write(name + "/format/event", "config:0-7");
  write(name + "/format/umask", "config:8-15");
  write(name + "/format/ldlat", "config1:0-15");
  write(name + "/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
  write(name + "/events/mem-stores", "event=0xd0,umask=0x82");
}

void StandIn::add_arm_core(const std::string& name, int type, const std::string& cpus) const {
  write(name + "/type", std::to_string(type));
  write(name + "/cpus", cpus);
  write(name + "/format/event", "config:0-15");
}

void StandIn::add_zen4() const {
  write("cpu/type", "4");
  write("cpu/caps/max_precise", "0");
  write("cpu/format/event", "config:0-7,32-35");
  write("cpu/format/umask", "config:8-15");
  write("ibs_op/type", "11");
  write("ibs_op/caps/zen4_ibs_extensions", "1");
  if (machine_ == "zen4_linux_6_14") write("ibs_op/format/swfilt", "config2:0");
}

Outcome StandIn::hotline(const Arguments& arguments) const {
  std::filesystem::permissions(folder_.write("log", ""), std::filesystem::perms::all);
  const RunOptions options{
      .folder = folder_.path(),
      .environment = {"LD_PRELOAD=" + folder_ / "stand_in.so", "PMU_MACHINE=" + machine_,
                      "PMU_LOG=" + folder_ / "log", "ASAN_OPTIONS=verify_asan_link_order=0"},
      .unprivileged = unprivileged_};
  return run(Arguments{"unshare", "--mount", "sh", "-ec",
                       R"(mount --bind "$0" /sys/bus/event_source/devices; exec "$@")",
                       folder_ / "pmus"} +
             confined(Arguments{hotline_program()} + arguments, options, folder_));
}

std::string StandIn::output(const Arguments& arguments) const {
  const Outcome outcome = hotline(arguments);
  if (outcome.status != 0) throw std::runtime_error(arguments.front() + ": " + outcome.err);
  return outcome.out;
}

}  // namespace hotline::test::pmu
