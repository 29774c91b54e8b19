#include "perfdata/output_file.h"

#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace hotline::perfdata {
namespace {

constexpr const char* choose_another_output = "choose another place with -o";

bool takes_a_stream(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

void move_out_of_the_way(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return;
  if (!S_ISREG(status.st_mode)) {
    const char* kind = S_ISLNK(status.st_mode)   ? "a symbolic link"
                       : S_ISDIR(status.st_mode) ? "a folder"
                                                 : "not a regular file";
    throw Error(fmt::format("cannot write {}: it is {}", path, kind), choose_another_output);
  }
  // An empty file is not worth the previous backup.
  const std::string backup = path + ".old";
  const int result =
      status.st_size == 0 ? unlink(path.c_str()) : std::rename(path.c_str(), backup.c_str());
  if (result != 0) {
    throw Error(fmt::format("cannot keep {} as {}: {}", path, backup, errno_text(errno)),
                choose_another_output);
  }
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  if (path == "-") {
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  } else if (takes_a_stream(path)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else {
    create(path);
  }
  if (!file_) {
    throw Error(fmt::format("cannot create {}: {}", name_, errno_text(errno)),
                choose_another_output);
  }
  if (isatty(file_.get()) != 0) {
    throw Error(fmt::format("{} is a terminal, and a recording is not text", name_),
                "pipe it into another program, or name a file with -o");
  }
}

void OutputFile::create(const std::string& path) {
  move_out_of_the_way(path);
  file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  is_pipe_ = false;
}

void OutputFile::append(Bytes bytes) {
  if (error_number_ == 0) error_number_ = write_all(file_.get(), bytes);
  check();
  size_ += bytes.size();
}

void OutputFile::overwrite_start(Bytes bytes) {
  if (error_number_ == 0 && pwrite(file_.get(), bytes.data(), bytes.size(), 0) < 0) {
    error_number_ = errno;
  }
  check();
}

void OutputFile::check() const {
  if (error_number_ == 0) return;
  const bool full = error_number_ == ENOSPC || error_number_ == EDQUOT || error_number_ == EFBIG;
  throw Error(
      fmt::format("cannot write {}: {}", name_, errno_text(error_number_)),
      full && !is_pipe_ && size_ != 0
          ? "what was written before is readable; make room, or choose another place with -o"
          : "");
}

}  // namespace hotline::perfdata
