#pragma once

// What hotline adds to the call chains that it stores, in ways that perf accepts.
//
// A chain that stops short of its root ends with `truncated_address`. A signal frame follows a
// context marker that changes nothing, and the frame after it is no return address:
//
//   USER  handler+9  USER  __restore_rt  work+4  main+20  _start+33
//
// The number of markers just before `truncated_address` is the cause, as Truncations numbers them.
//
// All are part of the file format, and can never change.

#include "base/integers.h"

namespace hotline::ingest {

// "truncate" in ASCII. No architecture can map it.
constexpr u64 truncated_address = 0x7472'756e'6361'7465;
// "unseen" in ASCII, and then a records::ThreadState. It is the only address of a wall-clock sample
// that has no stack.
constexpr u64 first_unseen_address = 0x756e'7365'656e'0000;

}  // namespace hotline::ingest
