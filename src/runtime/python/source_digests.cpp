#include "runtime/python/source_digests.h"

#include "binary/input_file.h"
#include "binary/source_digest.h"

namespace hotline::runtime::python {

ByteBuffer SourceDigests::digest_of(const std::string& path) const {
  constexpr size_t largest_source = 4 << 20;
  // The start of a process is known to a tick of the clock, and rounded down.
  constexpr i64 tick = 10'000'000;
  if (!path.starts_with('/')) return {};
  const Lookup<Descriptor> file = binary::Place{root_, path}.open();
  const Lookup<std::string> content = file ? read_file(*file, largest_source) : file.miss();
  if (!content) return {};
  // One that was written later may have been loaded before that, so nothing must match it.
  const bool may_differ = binary::FileStamp::of(*file).modified_ns > started_ns_ + tick;
  return binary::md5_of(may_differ ? "" : *content);
}

FileOffset SourceDigests::add(binary::RuntimeFunction function) {
  auto known = digests_.find(function.file);
  if (known == digests_.end()) {
    const std::string path(function.file);
    known = digests_.emplace(path, digest_of(path)).first;
    module_.note_root(path, root_);
  }
  function.file_md5 = known->second;
  return module_.add(function);
}

}  // namespace hotline::runtime::python
