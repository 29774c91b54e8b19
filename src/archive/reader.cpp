#include "archive/reader.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <zstd.h>

#include "base/byte_cursor.h"
#include "base/error.h"
#include "base/units.h"

namespace hotline::archive {
namespace {

constexpr const char* damaged_index = "the archive's index is damaged";

void set_date(const Descriptor& file, i64 modified_ns) {
  const u64 time = std::max<i64>(modified_ns, 0);
  const timespec date{static_cast<time_t>(time / one_second), static_cast<long>(time % one_second)};
  futimens(file.get(), std::array{date, date}.data());
}

}  // namespace

Reader::Reader(Descriptor file, u64 size, std::string name)
    : file_(std::move(file)), name_(std::move(name)) {
  std::array<u8, sizeof(u64) + magic.size()> end{};
  if (size < magic.size() + end.size() || read_at(file_, size - end.size(), end) != end.size() ||
      !text_of(end).ends_with(magic)) {
    throw Malformed("the archive is cut short");
  }
  const u64 index_offset = load<u64>(end.data());
  const u64 index_end = size - end.size();
  if (index_offset < magic.size() || index_offset > index_end ||
      index_end - index_offset > largest_index) {
    throw Malformed(damaged_index);
  }
  read_index(index_offset, index_end - index_offset);
  // Each member that is used keeps a descriptor.
  raise_descriptor_limit();
}

void Reader::read_index(u64 offset, u64 size) {
  ByteBuffer index(size);
  index.resize(read_at(file_, offset, index));
  u64 next = magic.size();
  for (ByteCursor cursor(index); !cursor.at_end();) {
    const auto entry = cursor.read<IndexEntry>();
    const auto [member, is_new] =
        members_.try_emplace(std::string(text_of(cursor.take(entry.name_size))));
    if (!is_new || entry.stored_size > offset - next) throw Malformed(damaged_index);
    if (members_.size() > most_members) {
      throw Malformed(
          fmt::format("the archive has more than {} files, which is the limit", most_members));
    }
    if (entry.size / greatest_expansion > entry.stored_size) {
      throw Malformed(
          fmt::format("a file in the archive would unpack to over {} times its size, "
                      "which is the limit",
                      greatest_expansion));
    }
    member->second.offset = next;
    member->second.entry = entry;
    next += entry.stored_size;
  }
  if (next != offset) throw Malformed(damaged_index);
}

std::vector<std::string_view> Reader::names_in(std::string_view section) const {
  std::vector<std::string_view> names;
  for (const auto& [name, member] : members_) {
    if (name.starts_with(section)) names.push_back(std::string_view(name).substr(section.size()));
  }
  return names;
}

Lookup<Descriptor> Reader::open(std::string_view member) const {
  const auto found = members_.find(member);
  if (found == members_.end()) return Miss{"Not in the archive"};
  const Lookup<Descriptor>& file =
      found->second.unpacked.get([&] { return unpack(found->second); });
  if (!file) return file.miss();
  Descriptor copy(fcntl(file->get(), F_DUPFD_CLOEXEC, 0));
  if (!copy) return Miss{errno_text(errno)};
  return copy;
}

Lookup<Descriptor> Reader::unpack(const Member& member) const {
  const Miss damaged{"The archive is damaged there"};
  const auto no_room = [](const std::string& why) {
    return Miss{fmt::format("It cannot be unpacked in {} ({}); set TMPDIR to a folder with room",
                            temporary_folder(), why)};
  };
  Lookup<Descriptor> file = open_unnamed_file();
  if (!file) return no_room(file.miss().reason);
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();

  ByteBuffer packed(ZSTD_DStreamInSize());
  ByteBuffer plain(ZSTD_DStreamOutSize());
  ZSTD_inBuffer input{packed.data(), 0, 0};
  u64 taken = 0;
  u64 size = 0;
  for (size_t left = 1; left != 0;) {
    if (input.pos == input.size) {
      const size_t wanted = std::min<u64>(packed.size(), member.entry.stored_size - taken);
      input = {packed.data(),
               read_at(file_, member.offset + taken, std::span(packed).first(wanted)), 0};
      taken += input.size;
    }
    ZSTD_outBuffer output{plain.data(), plain.size(), 0};
    left = ZSTD_decompressStream(context.get(), &output, &input);
    size += output.pos;
    const bool is_starved = left != 0 && input.size == 0 && output.pos == 0;
    if (ZSTD_isError(left) != 0 || is_starved || size > member.entry.size) return damaged;
    if (const int failure = write_all(file->get(), Bytes(plain).first(output.pos))) {
      return no_room(errno_text(failure));
    }
  }
  if (size != member.entry.size) return damaged;
  set_date(*file, member.entry.modified_ns);
  return file;
}

}  // namespace hotline::archive
