#pragma once

#include "records/event.h"

namespace hotline::records {

// The `sample_max_stack` of an event whose chains were unwound, not cut at the kernel's limit.
constexpr u16 unlimited_chain = 0xffff;

// Its samples have callers, by whatever means.
inline bool has_stacks(const Event& event) {
  return event.has(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER) ||
         (event.attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
}

// Its stacks are unwound by DWARF: when they are read, or before they were stored.
inline bool has_dwarf_stacks(const Event& event) {
  return event.has(PERF_SAMPLE_STACK_USER) || event.attr.sample_max_stack == unlimited_chain;
}

}  // namespace hotline::records
