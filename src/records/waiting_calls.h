#pragma once

#include <optional>
#include <string_view>

#include "records/thread_state.h"

namespace hotline::records {

// What a thread waits for in the system call, or the C library's function, of this name.
std::optional<Wait> wait_in_call(std::string_view name);

}  // namespace hotline::records
