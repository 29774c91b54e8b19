#pragma once

#include <optional>

#include "capture/request.h"

namespace hotline::session {

enum class TargetRuntime { python, java, node };

// What a command or a process is known to run in, before it is sampled. It goes by names, so a
// wrong guess must do no harm.
std::optional<TargetRuntime> runtime_of(const capture::Target& target);

}  // namespace hotline::session
