#pragma once

#include <span>
#include <vector>

#include "binary/same_builds.h"
#include "profile/snapshot.h"

namespace hotline::profile {

// The modules that any of the snapshots has a frame in, by id.
std::vector<binary::ModuleId> modules_in(std::span<const Snapshot> snapshots);

// The same frame, in the module that stands for its build.
Frame in_picked_build(Frame frame, const binary::SameBuilds& builds);

// Adds up snapshots that have the same events and table of modules, and no thread in common.
Snapshot merge(std::span<const Snapshot> snapshots, const binary::SameBuilds& builds);

}  // namespace hotline::profile
