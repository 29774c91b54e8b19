#pragma once

#include <memory>
#include <vector>

#include "base/flat_map.h"
#include "binary/runtime_module.h"
#include "runtime/jvm/unloadings.h"
#include "runtime/jvm/witness.h"

namespace hotline::runtime::jvm {

struct Method {
  FileOffset function;  // In the module of Java's functions.
  u64 bytecodes = 0;    // Their address.
  u32 size = 0;         // Of the bytecodes. A native method has none.
  // Where each line starts among the bytecodes, ascending.
  std::vector<std::pair<u32, u32>> lines;

  bool holds(u64 address) const { return address - bytecodes < size; }
  // Zero if it is not known.
  u32 line_at(u32 bytecode_index) const;
};

// As Java's stack traces have it: "java.util.HashMap.get". `holder` is as the JVM has it.
std::string method_name(std::string_view holder, std::string_view name);
// Below a root of sources: "java/util/HashMap.java". Empty if `file` is.
std::string source_path(std::string_view holder, std::string_view file);

// Names the JVM's Method structures. For one thread at a time.
class Methods {
 public:
  // The arguments must outlive it.
  Methods(const RemoteMemory& memory, const Layout& layout, Unloadings& unloadings,
          const binary::RuntimeModule& module)
      : memory_(memory), layout_(layout), unloadings_(unloadings), module_(module) {}

  // The one that was there at that time. Null if none is known to have been. It is valid until the
  // next call.
  const Method* at(u64 address, u64 time);

 private:
  struct Known {
    Method method;
    Witness witness;
    // Until then it may be one of several that take turns there, and that look alike each time.
    u64 settled_time = 0;
  };

  std::optional<Known> read(u64 address) const;
  std::string read_symbol(u64 pointer, Witness& witness) const;
  void read_lines(u64 start, u64 end, Method& method) const;

  const RemoteMemory& memory_;
  const Layout& layout_;
  Unloadings& unloadings_;
  const binary::RuntimeModule& module_;
  FlatMap<u64, Known> known_;
};

}  // namespace hotline::runtime::jvm
