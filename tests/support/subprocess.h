#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "support/paths.h"

namespace hotline {

// Joins command lines. It is in this namespace so that the tests of every folder see it.
std::vector<std::string> operator+(std::vector<std::string> first,
                                   const std::vector<std::string>& second);

}  // namespace hotline

namespace hotline::test {

using Arguments = std::vector<std::string>;

struct RunOptions {
  std::string folder;  // The working directory; by default a new, empty one.
  // NAME=VALUE. Beside these there are only PATH, LANG=C.UTF-8 and a new, empty HOME.
  Arguments environment;
  std::string input;          // A file for standard input.
  bool unprivileged = false;  // As nobody, when the tests run as root.
  std::chrono::seconds timeout{120};
};

struct Outcome {
  int status = 0;  // The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// A process in the background, killed with its children at the end of the test.
class Subprocess {
 public:
  explicit Subprocess(const Arguments& command, const RunOptions& options = {});
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  int pid() const { return pid_; }
  void signal(int number) const;

  // What it has written so far.
  std::string out() const { return scratch_.read("out"); }
  std::string err() const { return scratch_.read("err"); }

  // Throws if the timeout passes first.
  Outcome wait();

 private:
  TempDir home_;
  TempDir scratch_;
  std::chrono::seconds timeout_;
  int pid_ = 0;
  bool running_ = false;
};

Outcome run(const Arguments& command, const RunOptions& options = {});
Outcome run_hotline(const Arguments& arguments, const RunOptions& options = {});

// Returns standard output. Throws, with the command's messages, unless it succeeds.
std::string output_of(const Arguments& command, const RunOptions& options = {});

// `command` as it must be run to get the user and the environment that `options` ask for. For an
// unprivileged run, arguments that name built programs are replaced by copies in `home`.
Arguments confined(const Arguments& command, const RunOptions& options, const TempDir& home);

// Polls until `condition` holds. False if the time runs out first.
bool eventually(const std::function<bool()>& condition,
                std::chrono::seconds timeout = std::chrono::seconds(30));

}  // namespace hotline::test
