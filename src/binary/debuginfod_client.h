#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/build_id.h"
#include "base/optional_libraries.h"
#include "base/shared_library.h"

namespace hotline::binary {

// libdebuginfod, with a short patience: a server that sends nothing for 10 seconds, or for
// DEBUGINFOD_TIMEOUT, is not asked again.
class DebuginfodClient {
 public:
  // Returns whether to go on. `total` is zero until it is known.
  using OnProgress = std::function<bool(u64 received, u64 total)>;

  // The path of the file in libdebuginfod's cache.
  Lookup<std::string> download(bool executable, const BuildId& id, const OnProgress& on_progress);

  bool has_given_up() const { return given_up_.has_value(); }

 private:
  Lookup<SharedLibrary> library_ = SharedLibrary::load(libdebuginfod.file_name);
  std::optional<Miss> given_up_;
};

}  // namespace hotline::binary
