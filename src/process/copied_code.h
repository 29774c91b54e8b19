#pragma once

#include <vector>

#include "binary/module_table.h"
#include "process/thread.h"

namespace hotline::process {

// Whole pages of a process's memory that hold, byte for byte, what a file has for their addresses.
struct CopiedCode {
  ProcessAddress start;
  u64 size = 0;
  binary::Location original;
};

// Helpers that put a program on huge pages copy its code to anonymous memory, at the address where
// it was. This finds such copies in a range, by comparing it with the files that are or were mapped
// around it. The process must be running, and ours to read.
std::vector<CopiedCode> find_copied_code(i32 pid, const Process& process, ProcessAddress start,
                                         ProcessAddress end, const binary::ModuleTable& modules);

}  // namespace hotline::process
