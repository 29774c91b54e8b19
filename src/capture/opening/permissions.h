#pragma once

#include <string>

namespace hotline::capture {

// What the kernel lets this user do, and what it is new enough for. Found by trying, because
// capabilities, security modules and distributions' patches all have a say.
struct Permissions {
  bool kernel = false;        // Sample kernel code.
  bool whole_system = false;  // Sample CPUs, whoever runs on them.
  bool counts_losses = false;
  bool reports_build_ids = false;
  bool reports_bpf_programs = false;
  bool packs_weights = false;

  // Throws Error, with the cause and the remedy, if nothing at all may be sampled.
  static Permissions probe();
};

// "run as root, or ...", for something that the paranoid level must be at most `level` for.
std::string remedy_for_paranoid_level(int level);

// "kernel.perf_event_paranoid is 2".
std::string paranoid_level_text();

}  // namespace hotline::capture
