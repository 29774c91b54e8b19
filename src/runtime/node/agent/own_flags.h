#pragma once

namespace hotline::runtime::node::agent {

// Whether the user has given Node a flag that hotline's would override or contradict. `arguments`
// ends with a null, and `node_options` may be null.
bool has_clashing_flag(char* const* arguments, const char* node_options);

}  // namespace hotline::runtime::node::agent
