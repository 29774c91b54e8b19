#pragma once

// Recordings with known counts, made up for real binaries.

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "support/objdump.h"
#include "support/recording_builder.h"
#include "support/subprocess.h"

namespace hotline::test::annotate {

// control_flow.s, without debug information.
std::string control_flow_program();

// Maps that program into process 100, and adds these samples of `event`:
//
//   walk+0a  imul   6 of period 3000     step+0  shl  10 of period 5000, called from walk+1a
//   walk+0e  add   30 of period 1000
//   walk+1f  dec    4 of period  500
MappedBinary add_walk_samples(RecordingBuilder& recording, records::EventIndex event = 0);
// Those alone, with call chains. Returns the path.
std::string walk_recording(const TempDir& folder);

// The group {cycles, instructions} with those samples for `cycles`, and one of `instructions` at
// walk+0; then `page-faults`, with one at walk+2.
std::string several_events_recording(const TempDir& folder);

// Branch records with cycles, for several overlapping blocks of walk.
std::string branch_recording(const TempDir& folder);

// For a build of ledger.cpp: 60 samples on the division in share_of, which settle inlines, and 40
// in audit, which settle calls.
std::string ledger_recording(const TempDir& folder, const std::string& program);

// The first function of `hotline annotate --format json ARGUMENTS`.
nlohmann::json annotated_function(const Arguments& arguments);

}  // namespace hotline::test::annotate
