#pragma once

#include <span>

#include "base/flat_map.h"
#include "binary/module_table.h"
#include "profile/sample.h"

namespace hotline::runtime::jvm {

// Knows the native frames that do nothing but start Java code. For one thread at a time.
class Scaffolding {
 public:
  // The table must outlive it.
  explicit Scaffolding(const binary::ModuleTable& modules) : modules_(modules) {}

  bool is_generated(const profile::Frame& frame) const {
    return modules_[frame.module].kind() == binary::ModuleKind::jit;
  }

  // `callers` are all the frames outside a call stub. If they only start a thread, all become
  // machinery. Otherwise those do that pass the call on, and whoever wanted it stays.
  void mark_callers_of_java(std::span<profile::SampledFrame> callers);

 private:
  enum class Part : u8 { other, c_library, launcher, vm, java_call };

  Part part_of(const profile::Frame& frame);

  const binary::ModuleTable& modules_;
  FlatMap<profile::Frame, Part> parts_;
};

}  // namespace hotline::runtime::jvm
