#pragma once

#include <optional>

#include "analysis/waits/locks.h"
#include "base/notices.h"
#include "text/styled_text.h"

namespace hotline::text {

struct LockLine {
  StyledLine text;
  const analysis::NamedFrame* code = nullptr;  // The place that it is about. It is the report's.
};

// The summary, the deadlocks, and then at most `most_locks` locks.
std::vector<LockLine> lay_out_locks(const analysis::LockReport& report, size_t most_locks);

std::string locks_json(const analysis::LockReport& report, const std::vector<Notice>& notices);

}  // namespace hotline::text
