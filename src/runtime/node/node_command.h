#pragma once

#include <span>
#include <string>

namespace hotline::runtime::node {

// Whether a command seems to run Node: one of its words names Node or a package manager, or is a
// script that does. `program` is the file that its first word stands for.
bool starts_node(std::span<const std::string> command, const std::string& program);

}  // namespace hotline::runtime::node
