#pragma once

#include <optional>
#include <string>

#include "base/error.h"

namespace hotline::capture {

// The file that a command names, and what about it keeps it from running. exec's errno is a poor
// guide to that: a script whose interpreter is missing is itself said not to exist.
class ProgramFile {
 public:
  // Looks `name` up as a shell does. Throws Error if that gives no file that may be executed.
  explicit ProgramFile(std::string name);

  const std::string& name() const { return name_; }
  const std::string& path() const { return path_; }

  // What follows #! in a script. Empty for any other file.
  std::string_view interpreter_line() const;

  // It is text with no #! line, which by custom goes to /bin/sh.
  bool is_bare_script() const;

  // Explains the errno value of a failed exec.
  Error why_exec_failed(int failure) const;

  // For a program that exited with `status` at once: why it never got to its work, if it did not.
  std::optional<std::string> why_start_failed(int status) const;

 private:
  bool has_dos_line_end() const;

  std::string name_;
  std::string path_;
  std::string head_;  // Its first bytes. Empty if it may not be read.
};

}  // namespace hotline::capture
