#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace hotline {

// A problem that ends the work at hand. Both parts are lower-case phrases for the user, with no
// full stop: what went wrong, and what to do about it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, std::string remedy = {})
      : std::runtime_error(cause), remedy_(std::move(remedy)) {}

  const std::string& remedy() const { return remedy_; }

  // "cause; remedy", for a notice or a status line.
  std::string message() const { return remedy_.empty() ? what() : what() + ("; " + remedy_); }

 private:
  std::string remedy_;
};

// Bytes that break the rules of their format. Parsers throw it; the caller that knows what the
// bytes were for decides how much is lost.
class Malformed : public Error {
 public:
  using Error::Error;
};

// The C library's words for an errno value.
std::string errno_text(int error_number);

// A command line that cannot be understood.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace hotline
