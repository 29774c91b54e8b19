#include "perfdata/output_file.h"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/sendfile.h>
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

bool is_file_at(const Descriptor& file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

Error cannot_create(const std::string& path) {
  return Error(fmt::format("cannot create {}: {}", path, errno_text(errno)), choose_another_output);
}

// A file system without locks refuses with another errno, and is written to all the same.
void lock_or_refuse(const Descriptor& file, int kind, const std::string& path) {
  if (flock(file.get(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  throw Error(fmt::format("another recorder is writing {}", path),
              "wait for it, or choose another place with -o");
}

std::string staging_path_for(const std::string& path) {
  constexpr size_t longest_stem = NAME_MAX - 32;
  const size_t folder_size = path.size() - base_name(path).size();
  return path.substr(0, folder_size + longest_stem) + ".hotline-new";
}

// Only the holder of a file's lock may remove it. One that nobody holds was left by a killed run.
Descriptor create_locked(const std::string& staging_path, const std::string& path) {
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  for (;;) {
    Descriptor file(open(staging_path.c_str(), flags | O_CREAT | O_EXCL, 0600));
    const bool is_new = static_cast<bool>(file);
    if (!is_new) {
      if (errno != EEXIST) throw cannot_create(path);
      file = Descriptor(open(staging_path.c_str(), flags));
      if (!file && errno == ENOENT) continue;
      if (!file) throw cannot_create(staging_path);
    }
    lock_or_refuse(file, LOCK_EX, path);
    if (!is_file_at(file, staging_path)) continue;
    if (is_new) return file;
    if (unlink(staging_path.c_str()) != 0) throw cannot_create(staging_path);
  }
}

void require_regular_or_absent(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) throw cannot_create(path);
  } else if (!S_ISREG(status.st_mode)) {
    const char* kind = S_ISLNK(status.st_mode)   ? "a symbolic link"
                       : S_ISDIR(status.st_mode) ? "a folder"
                                                 : "not a regular file";
    throw Error(fmt::format("cannot write {}: it is {}", path, kind), choose_another_output);
  }
}

// An empty file is not worth the previous backup.
bool deserves_a_backup(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && status.st_size != 0;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  if (path == "-") {
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  } else if (takes_a_stream(path)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else {
    create();
  }
  if (!file_) throw cannot_create(name_);
  if (isatty(file_.get()) != 0) {
    throw Error(fmt::format("{} is a terminal, and a recording is not text", name_),
                "pipe it into another program, or name a file with -o");
  }
}

OutputFile::~OutputFile() {
  if (!is_staged_) return;
  if (due_) {
    take_path();
  } else {
    unlink(staging_path_.c_str());
  }
}

// A recorder keeps its lock as it moves from the staging name to the path, so one of the two shows
// it.
void OutputFile::create() {
  require_regular_or_absent(name_);
  staging_path_ = staging_path_for(name_);
  file_ = create_locked(staging_path_, name_);
  try {
    if (const Lookup<Descriptor> earlier = open_regular_file(name_)) {
      lock_or_refuse(*earlier, LOCK_SH, name_);
    }
  } catch (const Error&) {
    unlink(staging_path_.c_str());
    throw;
  }
  is_pipe_ = false;
  is_staged_ = true;
}

void OutputFile::begin(std::chrono::milliseconds trial) {
  due_ = std::chrono::steady_clock::now() + trial;
  if (trial.count() == 0 || !deserves_a_backup(name_)) take_path();
}

void OutputFile::take_path_if_due() {
  if (is_staged_ && due_ && std::chrono::steady_clock::now() >= *due_) take_path();
}

// If this fails, the run goes on under the staging name, and finish() finds it another.
void OutputFile::take_path() {
  if (!std::exchange(is_staged_, false)) return;
  const bool is_free =
      !deserves_a_backup(name_) || std::rename(name_.c_str(), (name_ + ".old").c_str()) == 0;
  if (!is_free || std::rename(staging_path_.c_str(), name_.c_str()) != 0) {
    why_displaced_ = fmt::format("cannot keep {0} as {0}.old: {1}", name_, errno_text(errno));
  }
}

std::string OutputFile::finish() {
  if (is_pipe_ || is_abandoned()) return {};
  take_path();
  if (is_file_at(file_, name_)) return {};
  const std::string why = why_displaced_.value_or(
      fmt::format("another program moved or removed {} during the run", name_));
  name_ = rescue();
  return fmt::format("{}; this recording is in {}", why, name_);
}

// Returns a path that leads to the recording. A file that has lost its name can still be copied.
std::string OutputFile::rescue() {
  std::error_code unknown;
  std::string present =
      std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", file_.get()), unknown);
  const bool has_staging_name = is_file_at(file_, staging_path_);
  if (!has_staging_name && is_file_at(file_, present)) return present;

  std::string spare = name_ + ".XXXXXX";
  const Descriptor copy(mkostemp(spare.data(), O_CLOEXEC));
  if (!copy) throw cannot_create(name_);
  if (has_staging_name && std::rename(staging_path_.c_str(), spare.c_str()) == 0) return spare;
  for (off_t done = 0; std::cmp_less(done, size_);) {
    if (sendfile(copy.get(), file_.get(), &done, size_ - done) <= 0) throw cannot_create(spare);
  }
  return spare;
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
