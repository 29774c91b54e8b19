#include "support/guest.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "support/programs.h"

namespace hotline::test {
namespace {

struct GuestMachine {
  std::string debian_name;
  std::string triple;
  std::string qemu;
  std::string console;
  Arguments hardware;
};

// Always emulated, so that the guest is the same on every machine.
GuestMachine guest_machine(Architecture architecture) {
  if (architecture == Architecture::arm64) {
    return {
        "arm64",
        "aarch64-linux-gnu",
        "qemu-system-aarch64",
        "ttyAMA0",
        {"-M", "virt", "-cpu", "max,pauth-impdef=on", "-smp", "1", "-icount", "shift=0,sleep=off"}};
  }
  return {"amd64", "x86_64-linux-gnu", "qemu-system-x86_64", "ttyS0", {"-cpu", "max", "-smp", "2"}};
}

constexpr std::string_view guest_init = R"sh(#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin HOME=/tmp LANG=C.UTF-8 ASAN_OPTIONS=detect_leaks=0
mkdir -p /proc /sys /dev /tmp /work
chmod 755 /
chmod 777 /tmp /work
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tracefs tracefs /sys/kernel/tracing
mount -t cgroup2 cgroup2 /sys/fs/cgroup
. /etc/modules.sh

step() {
  local name=$1
  shift
  echo "$(cut -d" " -f1 /proc/uptime) s: $name" >/dev/console
  "$@" >"/work/$name.out" 2>"/work/$name.err"
  echo $? >"/work/$name.status"
}
as_nobody() { su nobody -c 'exec "$0" "$@"' -- "$@"; }
script() (cd /work && . /etc/script.sh)

step script script </dev/null
tar -cf /dev/vda -C /work .
sync
poweroff -f
)sh";

// What follows each `before` in `text`, up to `after`.
Arguments texts_between(std::string_view text, std::string_view before, char after) {
  Arguments found;
  for (size_t at = text.find(before); at != std::string_view::npos; at = text.find(before)) {
    text.remove_prefix(at + before.size());
    found.emplace_back(text.substr(0, text.find(after)));
  }
  return found;
}

}  // namespace

Lack guest(Architecture architecture) {
  for (const std::string& name : Arguments{guest_machine(architecture).qemu, "cpio", "apt-get"}) {
    if (Lack lack = program(name)) return lack;
  }
  if (architecture == Architecture::x86_64 && host_architecture() != architecture) {
    return "the guest runs this build of hotline, which is not for x86-64";
  }
  return std::nullopt;
}

Guest::Guest(GuestOptions options)
    : options_(std::move(options)),
      packages_(path_from_script(
          "fetch-guest", {guest_machine(options_.architecture).debian_name, options_.suite})) {
  add_file(packages_ + "/bin/busybox", "/bin/busybox");
  add_program(options_.hotline);
  add_module("virtio_pci");
  add_module("virtio_blk");
  folder_.write("root/etc/passwd",
                "root:x:0:0::/tmp:/bin/sh\nnobody:x:65534:65534::/tmp:/bin/sh\n");
  folder_.write("root/etc/group", "root:x:0:\nnogroup:x:65534:\n");
  std::filesystem::permissions(folder_.write("root/init", guest_init), std::filesystem::perms::all);
}

void Guest::add_file(const std::string& path, const std::string& path_in_guest) {
  const std::filesystem::path copy = folder_ / ("root" + path_in_guest);
  std::filesystem::create_directories(copy.parent_path());
  std::filesystem::copy_file(path, copy, std::filesystem::copy_options::overwrite_existing);
}

void Guest::add_program(const std::string& path) {
  add_file(path, fmt::format("/bin/{}", base_name(path)));
  add_libraries_of(path);
}

void Guest::add_library(const std::string& name) {
  if (!added_.insert(name).second) return;
  const std::string path = find_library(name);
  add_file(path, fmt::format("/lib/{}/{}", guest_machine(options_.architecture).triple, name));
  add_libraries_of(path);
}

// ldd would not do for another architecture.
void Guest::add_libraries_of(const std::string& path) {
  const std::string headers = output_of({"readelf", "--segments", "--dynamic", path});
  for (const std::string& loader : texts_between(headers, "program interpreter: ", ']')) {
    add_file(find_library(std::string(base_name(loader))), loader);
  }
  for (const std::string& name : texts_between(headers, "Shared library: [", ']')) {
    add_library(name);
  }
}

std::string Guest::find_library(const std::string& name) const {
  const std::string triple = guest_machine(options_.architecture).triple;
  for (const std::string& root : {options_.sysroot, std::string()}) {
    for (const std::string& folder :
         {"/usr/lib/" + triple, "/lib/" + triple, "/usr/" + triple + "/lib"}) {
      std::string path = fmt::format("{}{}/{}", root, folder, name);
      if (std::filesystem::exists(path)) return path;
    }
  }
  throw std::runtime_error("cannot find " + name + " for the guest");
}

void Guest::add_module(const std::string& name) {
  std::string file_name = name + ".ko";
  std::ranges::replace(file_name, '-', '_');
  if (!added_.insert(file_name).second) return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(packages_ + "/lib")) {
    std::string candidate = entry.path().filename();
    std::ranges::replace(candidate, '-', '_');
    if (candidate != file_name) continue;
    for (const std::string& list : texts_between(*read_file(entry.path()), "depends=", '\0')) {
      for (const std::string_view needed : split(list, ',')) add_module(std::string(needed));
    }
    const std::string path_in_guest = entry.path().string().substr(packages_.size());
    add_file(entry.path(), path_in_guest);
    module_loading_ += fmt::format("insmod {}\n", path_in_guest);
    return;
  }
  throw std::runtime_error("the guest's kernel has no module " + name);
}

Arguments Guest::qemu_command() const {
  const GuestMachine machine = guest_machine(options_.architecture);
  return Arguments{"setpriv", "--pdeathsig", "KILL"} +
         Arguments{machine.qemu, "-accel", "tcg", "-m", "2048", "-nic", "none", "-nodefaults"} +
         machine.hardware + Arguments{"-display", "none", "-serial", "stdio", "-no-reboot"} +
         Arguments{"-kernel", packages_ + "/vmlinuz", "-initrd", "initramfs"} +
         Arguments{"-append", fmt::format("console={} quiet panic=-1", machine.console)} +
         Arguments{"-drive", "file=disk,format=raw,if=virtio,cache=unsafe"};
}

Outcome Guest::boot(const std::string& script) {
  folder_.write("root/etc/modules.sh", module_loading_);
  folder_.write("root/etc/script.sh", script);
  const RunOptions here{.folder = folder_.path(), .timeout = options_.timeout};
  output_of({"sh", "-ec",
             "rm -rf disk results; mkdir results; truncate -s 1G disk; cd root; chmod -R a+rX .;"
             "find . | cpio --quiet -o -H newc -R 0:0 >../initramfs"},
            here);
  const std::string console = output_of(qemu_command(), here);
  run({"tar", "--no-same-owner", "-xf", "disk", "-C", "results"}, here);
  if (!std::filesystem::exists(result("script.status"))) {
    throw std::runtime_error("the guest did not finish its script:\n" + console);
  }
  return step("script");
}

Outcome Guest::step(const std::string& name) const {
  return {std::stoi(read(name + ".status")), read(name + ".out"), read(name + ".err")};
}

}  // namespace hotline::test
