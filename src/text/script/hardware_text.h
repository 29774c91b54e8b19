#pragma once

// What the hardware adds to a sample, in the words of `perf script`.

#include <string>

#include "base/architecture.h"
#include "records/sample_record.h"

namespace hotline::text {

// "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A"
std::string data_source_text(u64 data_source);

// " ABI:2    AX:0x1    SP:0x7ffc0 "
std::string registers_text(const records::Registers& registers, Architecture architecture);

// What follows a branch's two ends: "/P/-/-/8/CALL ".
std::string branch_flags_text(const records::BranchEntry& branch);

// "4K", "2M" or "N/A".
std::string page_size_text(u64 size);

}  // namespace hotline::text
