#pragma once

// libjvm describes its own structures to debuggers, in arrays that it exports: gHotSpotVMStructs
// has fields, gHotSpotVMTypes sizes, and gHotSpotVMIntConstants constants. They are complete only
// once the library's initialisers have run, so they are read from the process and not the file.

#include <map>
#include <string>

#include "base/lookup.h"
#include "runtime/remote_memory.h"

namespace hotline::runtime::jvm {

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

// An integer or a pointer in a structure.
struct Field {
  u32 offset = 0;
  u8 size = 0;  // Zero if this JVM has no such field.
  bool is_signed = false;

  explicit operator bool() const { return size != 0; }
  // Zero if the bytes do not hold it.
  u64 in(Bytes structure) const;
  std::optional<u64> at(const RemoteMemory& memory, u64 structure) const;
};

struct VmTables {
  ByName<Field> fields;  // As "Method::_constMethod".
  ByName<u64> statics;   // Their addresses.
  ByName<u64> sizes;
  ByName<i32> constants;
};

// `symbols` has the addresses of libjvm's variables in the process.
Lookup<VmTables> read_vm_tables(const RemoteMemory& memory, const ByName<u64>& symbols);

// Empty if it cannot be read, or is longer than any name that the JVM gives.
std::string read_c_text(const RemoteMemory& memory, u64 address);
// Empty unless all of them can be read.
ByteBuffer read_bytes(const RemoteMemory& memory, u64 address, size_t size);

}  // namespace hotline::runtime::jvm
