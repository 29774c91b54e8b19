#pragma once

// All generated code lies in a few heaps of blobs. A heap is cut into segments, and its map has a
// byte for each, which says how many segments to go back towards the start of the blob.

#include <map>
#include <memory>

#include "base/flat_map.h"
#include "runtime/jvm/compiled_method.h"
#include "runtime/jvm/unloadings.h"
#include "runtime/jvm/witness.h"

namespace hotline::runtime::jvm {

struct Blob {
  // What has been worked out for one address.
  struct Site {
    std::optional<WayOut> way_out;
    u32 meaning = 0;
  };

  u64 start = 0;
  u64 end = 0;
  u64 code_start = 0;
  i64 frame_size = 0;  // Zero if it has none, or none that is fixed.
  std::string name;
  std::optional<CompiledMethod> compiled;
  FlatMap<std::pair<u64, bool>, Site> sites;  // By address, and whether that is returned to.
};

// For one thread at a time.
class CodeCache {
 public:
  // The arguments must outlive it.
  CodeCache(const RemoteMemory& memory, const Layout& layout, Unloadings& unloadings)
      : memory_(memory), layout_(layout), unloadings_(unloadings) {}

  // False until the JVM has made its heaps.
  bool find_heaps();
  bool holds(u64 address) const { return address >= low_ && address < high_; }

  // The one that was there at that time. Null if that is not known.
  std::shared_ptr<Blob> blob_at(u64 address, u64 time);
  // Of the one that is there now. Empty if there is none.
  std::string name_at(u64 address) const;

 private:
  struct Heap {
    u64 low = 0;
    u64 segment_map = 0;
    u64 segment_shift = 0;
  };
  struct Known {
    std::shared_ptr<Blob> blob;
    Witness witness;
    u64 doubted_until = 0;  // Earlier samples may be of the code that it has replaced.
  };

  std::optional<u64> find_block(u64 address) const;
  std::optional<Known> read_blob(u64 address) const;
  const Known& keep(Known known, u64 time);

  const RemoteMemory& memory_;
  const Layout& layout_;
  Unloadings& unloadings_;
  u64 low_ = 0;
  u64 high_ = 0;
  std::vector<Heap> heaps_;     // Descending.
  std::map<u64, Known> known_;  // By where they end. None overlap.
  size_t bytes_read_ = 0;
};

}  // namespace hotline::runtime::jvm
