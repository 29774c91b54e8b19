#pragma once

#include <map>
#include <string>

#include "binary/place.h"
#include "binary/runtime_module.h"

namespace hotline::runtime::python {

// Adds a process's functions to the module, each with a digest of its file. So the source view can
// tell when a file is no longer the one that ran.
class SourceDigests {
 public:
  // `started_ns` is when the process began, by the clock that dates files.
  SourceDigests(const binary::RuntimeModule& module, binary::Root root, i64 started_ns)
      : module_(module), root_(std::move(root)), started_ns_(started_ns) {}

  FileOffset add(binary::RuntimeFunction function);

 private:
  ByteBuffer digest_of(const std::string& path) const;

  const binary::RuntimeModule& module_;
  binary::Root root_;
  i64 started_ns_;
  std::map<std::string, ByteBuffer, std::less<>> digests_;
};

}  // namespace hotline::runtime::python
