#include "install/other_root.h"

#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/file.h"
#include "support/programs.h"

namespace hotline::test {
namespace {

constexpr std::string_view enter_script = R"sh(set -e
root=$1 checkout=$2
shift 2
for folder in /proc /sys /dev /tmp "$checkout"; do
  mkdir -p "$root$folder"
  mount --rbind "$folder" "$root$folder"
done
mount -o remount,bind,ro "$root$checkout"
exec unshare --root "$root" --wd "$PWD" "$@"
)sh";

}  // namespace

Lack other_roots() {
  if (Lack lack = namespaces()) return lack;
  return program("debootstrap");
}

OtherRoot::OtherRoot() {
  std::filesystem::create_directory(root_);
  folder_.write("enter", enter_script);
}

void OtherRoot::install_debian(const std::string& suite, const std::string& packages) const {
  output_of({"unshare", "--mount", "debootstrap", "--variant=minbase", "--include=apt," + packages,
             suite, root_, path_from_script("debian-mirror")},
            as_the_user());
  add_file("/etc/hosts", "/etc/hosts");
}

void OtherRoot::add_file(const std::string& path, const std::string& path_inside) const {
  output_of({"install", "-D", path, root_ + path_inside});
}

std::string OtherRoot::entrance_to(const std::string& path_inside, const Arguments& launcher,
                                   int uid) const {
  const std::string entrance = folder_.write(
      base_name(path_inside),
      fmt::format("#!/bin/sh\nexec {} unshare --mount sh {} {} '{}' --setuid {} {} \"$@\"\n",
                  fmt::join(launcher, " "), folder_ / "enter", root_, source_path(""), uid,
                  path_inside));
  std::filesystem::permissions(entrance, std::filesystem::perms::owner_all);
  return entrance;
}

Outcome OtherRoot::shell(const std::string& script) const {
  return run({entrance_to("/bin/bash"), "-ec", "cd /root; " + script},
             {.environment = {"HOME=/root", "DEBIAN_FRONTEND=noninteractive"},
              .timeout = std::chrono::minutes(25)});
}

}  // namespace hotline::test
