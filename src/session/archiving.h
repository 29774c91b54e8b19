#pragma once

#include <optional>

#include "analysis/annotation/source_file.h"
#include "archive/writer.h"
#include "session/input.h"

namespace hotline::session {

struct ArchiveContents {
  u64 objects = 0;  // Programs, libraries, kernels and JIT maps.
  u64 sources = 0;
};

// Writes the recording and what names its samples. With `sources`, it adds the source files that
// its stacks pass through. What cannot be found is named in the input's notices. Throws Error.
ArchiveContents write_archive(Input& input, const std::optional<analysis::SourcePaths>& sources,
                              archive::Writer& archive);

}  // namespace hotline::session
