#include "capture/system/process_snapshot.h"

#include <climits>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "capture/system/elf_build_id.h"
#include "capture/system/program_arguments.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

std::optional<std::pair<u64, u64>> parse_hex_pair(std::string_view text, char separator) {
  const std::vector<std::string_view> parts = split(text, separator);
  if (parts.size() != 2) return std::nullopt;
  const std::optional<u64> first = parse_hex(parts[0]);
  const std::optional<u64> second = parse_hex(parts[1]);
  if (!first || !second) return std::nullopt;
  return std::pair(*first, *second);
}

bool has_inode(const Lookup<Descriptor>& file, u64 inode) {
  struct stat status{};
  return file && fstat(file->get(), &status) == 0 && status.st_ino == inode;
}

// The very file behind a mapping. Its path may lead to a newer one by now, or to none.
Lookup<Descriptor> open_mapped_file(i32 tid, const records::MmapRecord& mapping) {
  Lookup<Descriptor> file =
      open_regular_file(fmt::format("/proc/{}/map_files/{:x}-{:x}", tid, mapping.start.value,
                                    mapping.start.value + mapping.size));
  if (file) return file;
  const Descriptor root(open(fmt::format("/proc/{}/root", tid).c_str(), O_PATH | O_CLOEXEC));
  file = open_regular_file_in(root, std::string(mapping.path));
  if (has_inode(file, mapping.inode)) return file;
  file = open_regular_file(fmt::format("/proc/{}/exe", tid));
  if (has_inode(file, mapping.inode)) return file;
  return Miss{};
}

}  // namespace

std::optional<records::MmapRecord> parse_maps_line(std::string_view line) {
  const auto range = parse_hex_pair(take_word(line), '-');
  const std::string_view access = take_word(line);
  const std::optional<u64> offset = parse_hex(take_word(line));
  const auto device = parse_hex_pair(take_word(line), ':');
  const std::optional<u64> inode = parse_number<u64>(take_word(line));
  if (!range || range->second <= range->first || access.size() != 4 || !offset || !device ||
      !inode || line.size() > 2 * PATH_MAX) {
    return std::nullopt;
  }
  const int protection = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
                         (access[2] == 'x' ? PROT_EXEC : 0);
  return records::MmapRecord{.start = ProcessAddress(range->first),
                             .size = range->second - range->first,
                             .offset = FileOffset(*offset),
                             .device_major = static_cast<u32>(device->first),
                             .device_minor = static_cast<u32>(device->second),
                             .inode = *inode,
                             .protection = static_cast<u32>(protection),
                             .flags = static_cast<u32>(access[3] == 's' ? MAP_SHARED : MAP_PRIVATE),
                             .path = line.empty() || line.starts_with("[anon:") ? "//anon" : line};
}

bool ProcessSnapshot::describe(i32 pid) {
  const std::vector<i32> threads = threads_of(pid);
  for (const i32 tid : threads) {
    const std::string name = thread_name(pid, tid);
    const std::string arguments = tid == pid ? arguments_of(pid, name) : "";
    if (!name.empty()) output_.comm({pid, tid, false, name, arguments}, id_);
  }
  // A main thread that has exited shows no mappings, while the others still use them.
  for (const i32 tid : threads) {
    const std::string path = fmt::format("/proc/{}/task/{}/maps", pid, tid);
    const Lookup<std::string> maps = read_file(path);
    if (!maps && access(path.c_str(), F_OK) == 0) return false;
    if (!maps || maps->empty()) continue;
    describe_mappings(pid, tid, *maps);
    break;
  }
  return true;
}

void ProcessSnapshot::describe_mappings(i32 pid, i32 tid, std::string_view maps) {
  const auto is_code = [](const records::MmapRecord& one) {
    return (one.protection & PROT_EXEC) != 0;
  };
  const auto write = [&](records::MmapRecord mapping) {
    mapping.pid = mapping.tid = pid;
    // A build id takes the inode's place, and shared memory is known by its inode.
    if (mapping.inode != 0 && (is_code(mapping) || mapping.flags == MAP_PRIVATE)) {
      mapping.build_id = build_id_of(tid, mapping);
    }
    output_.mmap(mapping, id_);
  };
  std::vector<records::MmapRecord> mappings;
  while (!maps.empty()) {
    if (const auto mapping = parse_maps_line(take_line(maps))) mappings.push_back(*mapping);
  }
  for (size_t index = 0; index < mappings.size(); ++index) {
    const records::MmapRecord& mapping = mappings[index];
    // Code with no file of its own may be a copy, in the midst of its file's other segments.
    if (is_code(mapping) && (mapping.inode == 0 || mapping.path.ends_with(" (deleted)"))) {
      for (const size_t beside : {index - 1, index + 1}) {
        if (beside < mappings.size() && mappings[beside].inode != 0) write(mappings[beside]);
      }
    }
    if (is_code(mapping) || data_mappings_) write(mapping);
  }
}

BuildId ProcessSnapshot::build_id_of(i32 tid, const records::MmapRecord& mapping) {
  const FileIdentity identity(mapping.device_major, mapping.device_minor, mapping.inode);
  if (const auto known = build_ids_.find(identity); known != build_ids_.end()) return known->second;
  const Lookup<Descriptor> file = open_mapped_file(tid, mapping);
  if (!file) return {};
  return build_ids_[identity] = read_elf_build_id(*file);
}

}  // namespace hotline::capture
