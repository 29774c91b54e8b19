#pragma once

#include <string>
#include <vector>

namespace hotline::capture {

// Something that this user can or cannot do on this machine.
struct Ability {
  std::string name;
  bool present = false;
  std::string detail;  // What there is, or why there is not.
  std::string remedy;
};

// "Linux 6.1.0 on x86_64, 8 CPUs; user ada; kernel.perf_event_paranoid is 2".
std::string machine_and_user();

// Each is found by trying it, on hotline's own thread and without taking a sample.
std::vector<Ability> find_abilities();

}  // namespace hotline::capture
