#pragma once

#include <optional>
#include <string>

#include "text/tracepoint/field.h"

namespace hotline::text::tracepoint {

// The kernel's printf gives meanings to the letters after %p: "I6c" prints the address that the
// pointer leads to, "M" a MAC address, "U" a UUID, "h" bytes in hex. Nothing for any others, and
// where `pointee` is too short.
std::optional<std::string> pointee_text(std::string_view letters, const Payload& pointee);

}  // namespace hotline::text::tracepoint
