#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include "base/file.h"
#include "support/subprocess.h"

namespace hotline::test::faults {

// A command on a bare pseudo-terminal. Unlike tmux it keeps no screen, but it is quick, takes any
// bytes and any size, and can hang up.
class Emulator {
 public:
  explicit Emulator(const Arguments& command, RunOptions options = {});

  Subprocess& process() { return *process_; }
  bool is_running() const;

  // Returns once the command has read them, or has ended.
  void send(std::string_view bytes) const;
  void resize(int columns, int rows) const;
  void hang_up();

  // All that the command has written, escape sequences included.
  std::string output() const;
  // Waits for it. Only changes are drawn, so meanwhile the command is made to repaint.
  testing::AssertionResult writes(const std::string& text) const;

 private:
  void drain(const std::stop_token& stop);

  Descriptor near_end_;
  Descriptor far_end_;
  mutable std::mutex mutex_;
  std::string output_;
  std::jthread drainer_;
  std::optional<Subprocess> process_;
};

}  // namespace hotline::test::faults
