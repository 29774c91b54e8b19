#pragma once

#include "session/input.h"

// Whether two recordings can be merged or compared.
namespace hotline::session {

// "a.data has samples of cycles, and b.data of page-faults".
std::string events_of_both(const Input& one, const Input& other);

// Warns if one of two events that are otherwise the same leaves out the kernel, or user code.
void check_modes(const Input& one, const records::Event& event, const Input& other,
                 const records::Event& same_event, Notices& notices);

// A copy of kallsyms does not say which kernel it is of, and would give another wrong names.
// Throws Error if one was named for recordings of several kernels. Call it when both have been run.
void check_one_kernel(const binary::SymbolOptions& symbols, const Input& one, const Input& other);

}  // namespace hotline::session
