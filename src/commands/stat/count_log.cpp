#include "commands/stat/count_log.h"

#include <cerrno>
#include <tuple>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "commands/console.h"

namespace hotline::commands {

CountLog::CountLog(const StatOptions& options) : name_(options.output) {
  // Opened anew, these would be emptied under the command's own output.
  const bool is_standard_output = name_ == "/dev/stdout";
  const bool is_file =
      !name_.empty() && name_ != "-" && name_ != "/dev/stderr" && !is_standard_output;
  is_to_be_emptied_ = is_file && !options.appends;
  if (is_file) {
    file_ =
        Descriptor(open(name_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666));
  } else {
    const int number =
        options.log_descriptor.value_or(is_standard_output ? STDOUT_FILENO : STDERR_FILENO);
    name_ = fmt::format("descriptor {}", number);
    file_ = Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }
  if (!file_)
    throw Error(fmt::format("cannot write {}: {}", name_, errno_text(errno)),
                "choose another place with -o");
}

void CountLog::write(std::string_view text) {
  if (std::exchange(is_to_be_emptied_, false)) std::ignore = ftruncate(file_.get(), 0);
  const int failure = write_all(file_.get(), bytes_of(text));
  if (failure == EPIPE) throw OutputClosed{};
  if (failure != 0)
    throw Error(fmt::format("cannot write {}: {}", name_, errno_text(failure)),
                "choose another place with -o");
}

}  // namespace hotline::commands
