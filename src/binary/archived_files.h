#pragma once

#include "archive/writer.h"
#include "binary/module.h"

namespace hotline::binary {

// Adds the files that name a recording's module and give its code and lines, under the names by
// which a Context seeks them in an archive. Returns whether the module had any. Throws Error.
bool add_to_archive(const Module& module, archive::Writer& archive);

}  // namespace hotline::binary
