#pragma once

// The kernel takes tens of milliseconds to print kallsyms. `record` keeps the part that is the same
// at every boot, its own functions, in a form that needs no parsing.

#include <memory>

#include "binary/kernel/kallsyms.h"

namespace hotline::binary {

// Empty if the list has no functions of the kernel's own.
ByteBuffer encode_kallsyms_index(const Kallsyms& list);
// Null if it is damaged, or of another version.
std::shared_ptr<const Kallsyms> decode_kallsyms_index(Blob index);

}  // namespace hotline::binary
