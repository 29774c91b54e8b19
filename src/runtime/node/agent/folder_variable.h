#pragma once

namespace hotline::runtime::node::agent {

// The environment variable that names the folder for jitdumps.
constexpr const char* folder_variable = "HOTLINE_JITDUMPS";

}  // namespace hotline::runtime::node::agent
