#pragma once

namespace hotline::runtime::node::agent {

// Makes the loaded file that holds `inside` call `replacement` where it called the function `name`
// of another file. No other file is affected. False if it calls no such function.
bool redirect_import(const void* inside, const char* name, void* replacement);

}  // namespace hotline::runtime::node::agent
