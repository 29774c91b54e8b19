#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "base/notices.h"
#include "capture/opening/permissions.h"
#include "capture/request.h"

namespace hotline::capture {

// A target, checked against this machine and this user's rights.
struct Scope {
  enum class Kind { cpus, processes, user, command };

  Kind kind = Kind::cpus;
  std::string name;
  std::vector<u32> cpus;
  bool chose_cpus = false;  // Otherwise any that comes online belongs to it too.
  Descriptor cgroup;
  std::vector<i32> pids;  // All their threads.
  std::vector<i32> tids;  // These threads alone.
  u32 user = 0;
  bool tree = false;  // The descendants of `pids` too.

  bool attaches() const { return kind == Kind::processes || kind == Kind::user; }

  // The processes that samples can come from, as of now.
  std::vector<i32> processes() const;
  // The threads to sample, as of now.
  std::vector<i32> threads() const;
};

// Throws Error. For a command, the caller adds its pid.
Scope resolve_target(const Target& target, const Permissions& permissions, Notices& notices);

}  // namespace hotline::capture
