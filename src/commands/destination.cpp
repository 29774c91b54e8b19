#include "commands/destination.h"

#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "commands/console.h"

namespace hotline::commands {
namespace {

[[noreturn]] void refuse_destination(const std::string& path, std::string_view reason) {
  throw Error(fmt::format("cannot write {}: {}", path, reason), "choose another place with -o");
}

bool is_pipe_or_device(const std::string& path) {
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(path, missing);
  return is_fifo(status) || is_character_file(status);
}

}  // namespace

Destination::Destination(std::string path, const std::vector<std::string>& inputs)
    : path_(path == "-" || path == "/dev/stdout" ? "" : std::move(path)) {
  namespace fs = std::filesystem;
  if (path_.empty() || is_pipe_or_device(path_)) return;
  std::error_code missing;
  for (const std::string& input : inputs) {
    if (fs::equivalent(input == "-" ? "/dev/stdin" : input, path_, missing)) {
      refuse_destination(path_, "it is the recording that is being read");
    }
  }
  // As `record` does. To follow a link is unsafe in a shared folder, and to replace it a surprise.
  const fs::file_status status = fs::symlink_status(path_, missing);
  if (is_symlink(status)) refuse_destination(path_, "it is a symbolic link");
  if (is_directory(status)) refuse_destination(path_, "it is a folder");
  if (exists(status) && !is_regular_file(status)) refuse_destination(path_, "it is not a file");
  const fs::path folder = fs::path(path_).replace_filename(".");
  if (access(folder.c_str(), W_OK) != 0 || (exists(status) && access(path_.c_str(), W_OK) != 0)) {
    refuse_destination(path_, errno_text(errno));
  }
}

bool Destination::is_terminal() const { return path_.empty() && isatty(STDOUT_FILENO) != 0; }

void Destination::write(std::string_view content) const {
  if (path_.empty()) return print(content);
  if (!is_pipe_or_device(path_)) return replace_file(path_, content);
  const Descriptor stream(open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  const int failure = stream ? write_all(stream.get(), bytes_of(content)) : errno;
  if (failure == EPIPE) throw OutputClosed{};
  if (failure != 0) refuse_destination(path_, errno_text(failure));
}

}  // namespace hotline::commands
