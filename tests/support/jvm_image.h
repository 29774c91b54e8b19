#pragma once

#include <array>

#include "memory_in_bytes.h"
#include "runtime/jvm/vm_tables.h"

namespace hotline::test {

// Bytes that stand for the memory of a JVM. They start with libjvm's exported variables, and go on
// with the registers of some threads.
class JvmImage final : public MemoryInBytes {
 public:
  struct Thread {
    u64 rip, rsp, rbp, rax, rbx, r13;
  };

  static constexpr u64 start = 0x10000;
  static constexpr std::array variables{"gHotSpotVMStructs",
                                        "gHotSpotVMStructEntryArrayStride",
                                        "gHotSpotVMStructEntryTypeNameOffset",
                                        "gHotSpotVMStructEntryFieldNameOffset",
                                        "gHotSpotVMStructEntryTypeStringOffset",
                                        "gHotSpotVMStructEntryIsStaticOffset",
                                        "gHotSpotVMStructEntryOffsetOffset",
                                        "gHotSpotVMStructEntryAddressOffset",
                                        "gHotSpotVMTypes",
                                        "gHotSpotVMTypeEntryArrayStride",
                                        "gHotSpotVMTypeEntryTypeNameOffset",
                                        "gHotSpotVMTypeEntrySizeOffset",
                                        "gHotSpotVMIntConstants",
                                        "gHotSpotVMIntConstantEntryArrayStride",
                                        "gHotSpotVMIntConstantEntryNameOffset",
                                        "gHotSpotVMIntConstantEntryValueOffset",
                                        "_ZN12StubCodeDesc5_listE"};
  static constexpr u64 threads = start + variables.size() * sizeof(u64);
  static constexpr size_t thread_count = 4;

  // The bytes must outlive it, and may change.
  explicit JvmImage(Bytes bytes) : MemoryInBytes(start, bytes) {}

  static runtime::jvm::ByName<u64> symbols() {
    runtime::jvm::ByName<u64> addresses;
    for (const char* name : variables) addresses.emplace(name, start + 8 * addresses.size());
    return addresses;
  }
};

}  // namespace hotline::test
