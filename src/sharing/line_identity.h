#pragma once

#include <optional>

#include "process/thread.h"
#include "sharing/snapshot.h"

namespace hotline::sharing {

bool is_kernel_address(ProcessAddress address);

// The line that starts at `start` for `process`. `mapping` is the one that holds it, or null.
LineId line_at(const process::Process& process, const process::Mapping* mapping,
               ProcessAddress start);

// The other way: where `process` has the line, if it has it at all.
std::optional<ProcessAddress> address_in(const process::Process& process, const LineId& line);

std::optional<ImageAnchor> anchor_in(const process::AddressSpace& memory, ProcessAddress start);

}  // namespace hotline::sharing
