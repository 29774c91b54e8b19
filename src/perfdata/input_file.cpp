#include "perfdata/input_file.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace hotline::perfdata {
namespace {

Descriptor open_for_reading(const std::string& path) {
  if (path == "-") return Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    throw Error(
        fmt::format("cannot open {}: {}", path, errno_text(errno)),
        errno == ENOENT ? "make a recording with `hotline record`, or name one with -i" : "");
  }
  // The user named it, so waiting for its writer is what was asked for: -i <(zcat perf.data.gz).
  if (S_ISFIFO(status.st_mode)) return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  Lookup<Descriptor> file = open_regular_file(path);
  if (!file) throw Error(fmt::format("cannot open {}: {}", path, file.miss().reason));
  return std::move(*file);
}

bool is_plain_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

InputFile::InputFile(const std::string& path, bool force)
    : name_(path == "-" ? "standard input" : path), file_(open_for_reading(path)) {
  examine(force || path == "-");
}

InputFile::InputFile(const archive::Reader& archive, const std::string& member)
    : name_(archive.name()) {
  Lookup<Descriptor> file = archive.open(member);
  if (!file)
    throw Error(fmt::format("cannot read the recording in {}: {}", name_, file.miss().reason));
  file_ = std::move(*file);
  examine(true);
}

std::shared_ptr<const archive::Reader> InputFile::as_archive() && {
  return std::make_shared<const archive::Reader>(std::move(file_), *size_, name_);
}

void InputFile::examine(bool force) {
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) {
    throw Error(fmt::format("cannot open {}: {}", name_, errno_text(errno)));
  }
  if (isatty(file_.get()) != 0) {
    throw Error(fmt::format("{} is a terminal, not a recording", name_),
                "pipe one in, or name a file with -i");
  }
  modified_ = std::chrono::nanoseconds(static_cast<u64>(status.st_mtim.tv_sec) * 1'000'000'000 +
                                       status.st_mtim.tv_nsec);
  if (!S_ISREG(status.st_mode)) return;
  size_ = status.st_size;
  if (!force && status.st_uid != 0 && status.st_uid != geteuid()) {
    throw Error(fmt::format("{} belongs to another user (uid {})", name_, status.st_uid),
                "use -f to read it anyway");
  }
}

size_t InputFile::read_some(u64 offset, std::span<u8> buffer) const {
  if (size_ && offset >= *size_) return 0;
  while (true) {
    const ssize_t got = size_ ? pread(file_.get(), buffer.data(), buffer.size(), offset)
                              : ::read(file_.get(), buffer.data(), buffer.size());
    if (got >= 0) return got;
    if (errno != EINTR) throw Error(fmt::format("cannot read {}: {}", name_, errno_text(errno)));
  }
}

ByteBuffer InputFile::read(Section section) const {
  ByteBuffer bytes(section.size);
  size_t filled = 0;
  while (filled < bytes.size()) {
    const size_t got = read_some(section.offset + filled, std::span(bytes).subspan(filled));
    if (got == 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

void InputFile::spool(Bytes start) {
  const auto failure = [&](const std::string& why) {
    return Error(fmt::format("cannot copy {} to {}: {}", name_, temporary_folder(), why),
                 "set TMPDIR to a folder with room, or name the file with -i");
  };
  Lookup<Descriptor> copy = open_unnamed_file();
  if (!copy) throw failure(copy.miss().reason);

  u64 size = 0;
  ByteBuffer buffer(64 << 10);
  for (Bytes part = start; !part.empty(); part = Bytes(buffer).first(read_some(0, buffer))) {
    if (const int error_number = write_all(copy->get(), part)) {
      throw failure(errno_text(error_number));
    }
    size += part.size();
  }
  file_ = std::move(*copy);
  size_ = size;
}

std::vector<InputFile> open_recording_files(const std::string& path, bool force) {
  std::vector<InputFile> files;
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_directory(path, ignored)) {
    files.emplace_back(path, force);
    return files;
  }
  if (!is_plain_file(path + "/data")) {
    const std::string inside = (std::filesystem::path(path) / "perf.data").string();
    throw Error(fmt::format("{} is a folder, not a recording", path),
                is_plain_file(inside) ? "try -i " + inside : "name a perf.data file with -i");
  }
  files.emplace_back(path + "/data", force);
  std::vector<std::string> parts;
  for (const auto& entry : std::filesystem::directory_iterator(path, ignored)) {
    const std::string name = entry.path().filename();
    const bool numbered = name.starts_with("data.") && name.size() > 5 &&
                          name.find_first_not_of("0123456789", 5) == std::string::npos;
    if (numbered && is_plain_file(entry.path())) parts.push_back(entry.path());
    if (parts.size() > limits::folder_files) {
      throw Error(fmt::format("{} has more than {} data files, which is the limit", path,
                              limits::folder_files));
    }
  }
  std::ranges::sort(parts);
  for (const std::string& part : parts) files.emplace_back(part, force);
  return files;
}

std::vector<InputFile> open_recording_files(const archive::Reader& archive) {
  std::vector<InputFile> files;
  do {
    files.emplace_back(archive, archive::recording_part(files.size()));
  } while (archive.has(archive::recording_part(files.size())) &&
           files.size() <= limits::folder_files);
  return files;
}

}  // namespace hotline::perfdata
