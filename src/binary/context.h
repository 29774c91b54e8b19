#pragma once

#include <atomic>
#include <string>

#include "base/notices.h"
#include "binary/downloads.h"
#include "binary/module_table.h"
#include "binary/place.h"

namespace hotline::binary {

// What all the modules of a run share.
class Context {
 public:
  // Throws Error if --symfs is no folder.
  Context(SymbolOptions chosen, SampledMachine sampled, Notices& sink);

  const SymbolOptions options;
  const SampledMachine machine;
  Notices& notices;
  mutable std::atomic<u64> names_version = 0;
  const Downloads downloads{options, notices, names_version};

  bool waits_for_downloads() const { return !machine.live && !options.interactive; }
  // Where the recording's paths are sought: under --symfs, in its archive, or else under our own
  // root.
  Root files_root() const;
  // The recording's archive if that has the source file, and otherwise our own root.
  Root source_root(std::string_view file) const;
  // An entry of the build-id cache, or the archive's copy of it.
  Place cached_file(const BuildId& id, std::string_view entry) const;
  // The samples come from a kernel of this machine's release and architecture.
  bool has_local_release() const;

 private:
  SharedDescriptor symfs_;
};

}  // namespace hotline::binary
