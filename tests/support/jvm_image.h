#pragma once

#include <algorithm>
#include <array>

#include "runtime/jvm/vm_tables.h"

namespace hotline::test {

// Bytes that stand for the memory of a JVM. They start with libjvm's exported variables, and go on
// with the registers of some threads.
class JvmImage final : public runtime::RemoteMemory {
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
  explicit JvmImage(Bytes bytes) : bytes_(bytes) {}

  static runtime::jvm::ByName<u64> symbols() {
    runtime::jvm::ByName<u64> addresses;
    for (const char* name : variables) addresses.emplace(name, start + 8 * addresses.size());
    return addresses;
  }

  Bytes from(u64 address) const {
    return address - start < bytes_.size() ? bytes_.subspan(address - start) : Bytes();
  }
  void end_process() { bytes_ = {}; }

  size_t read_pieces(std::span<const Piece> pieces) const override {
    size_t total = 0;
    for (const auto& [address, bytes] : pieces) {
      const size_t count = std::min(bytes.size(), from(address).size());
      std::ranges::copy(from(address).first(count), bytes.begin());
      total += count;
      if (count < bytes.size()) break;
    }
    return total;
  }

 private:
  Bytes bytes_;
};

}  // namespace hotline::test
