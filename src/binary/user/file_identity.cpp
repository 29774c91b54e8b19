#include "binary/user/file_identity.h"

#include <linux/fs.h>
#include <sys/ioctl.h>

namespace hotline::binary {
namespace {

constexpr std::string_view deleted_suffix = " (deleted)";

// The device is left out, because overlayfs and btrfs tell stat() another than they tell perf.
// A rebuilt file often gets its predecessor's inode number, but never its generation.
bool is_inode(const Descriptor& file, u64 inode, u64 generation) {
  if (FileStamp::of(file).inode != inode) return false;
  long actual = 0;
  return generation == 0 || ioctl(file.get(), FS_IOC_GETVERSION, &actual) != 0 ||
         static_cast<u32>(actual) == static_cast<u32>(generation);
}

}  // namespace

FileIdentity FileIdentity::of(const MappedFile& mapping) {
  std::string_view path = mapping.path;
  if (path.ends_with(deleted_suffix)) path.remove_suffix(deleted_suffix.size());
  if (!mapping.build_id.empty()) return {std::string(path), mapping.build_id};
  return {std::string(path), {}, mapping.inode, mapping.inode_generation};
}

Objection FileIdentity::objection() const {
  if (!build_id.empty()) return unless_build_id_is(build_id);
  return [inode = inode,
          generation = inode_generation](const ElfFile& file) -> std::optional<std::string> {
    const Lookup<SharedDescriptor> descriptor = file.input().open();
    if (inode == 0 || (descriptor && is_inode(**descriptor, inode, generation))) {
      return std::nullopt;
    }
    return "Another file than the one that ran (its inode differs)";
  };
}

}  // namespace hotline::binary
