#include "binary/user/file_identity.h"

#include <chrono>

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

// `cp new old` keeps the inode. A date in the future comes from another clock, and says nothing.
bool was_rewritten_since(const Descriptor& file, i64 time_ns) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const i64 modified_ns = FileStamp::of(file).modified_ns;
  return time_ns != 0 && time_ns < modified_ns && modified_ns <= now.count();
}

}  // namespace

FileIdentity FileIdentity::of(const MappedFile& mapping) {
  std::string_view path = mapping.path;
  if (path.ends_with(deleted_suffix)) path.remove_suffix(deleted_suffix.size());
  if (!mapping.build_id.empty()) return {std::string(path), mapping.build_id};
  if (!mapping.content_id.empty()) return {std::string(path), {}, mapping.content_id};
  return {std::string(path), {}, {}, mapping.inode, mapping.inode_generation};
}

Objection FileIdentity::objection(i64 mapped_ns) const {
  if (!build_id.empty()) return unless_build_id_is(build_id);
  if (!content_id.empty()) return unless_fingerprint_is(content_id);
  return [inode = inode, generation = inode_generation,
          mapped_ns](const ElfFile& file) -> std::optional<std::string> {
    if (inode == 0) return std::nullopt;
    const Lookup<SharedDescriptor> descriptor = file.input().open();
    if (!descriptor || !is_inode(**descriptor, inode, generation)) {
      return "Another file than the one that ran (its inode differs)";
    }
    if (was_rewritten_since(**descriptor, mapped_ns)) return "It was rewritten after it ran";
    return std::nullopt;
  };
}

}  // namespace hotline::binary
