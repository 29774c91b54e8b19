#pragma once

#include <map>
#include <memory>
#include <optional>

#include "analysis/annotation/address_namer.h"
#include "analysis/c2c/pointer_tracer.h"
#include "analysis/c2c/report.h"
#include "sharing/code_reader.h"

namespace hotline::analysis::c2c {

// An access's instruction, and then its callers.
using Chain = std::vector<profile::Frame>;

// What the byte at `distance` from a placed address is called. `offset` is where that byte is in
// its line. Nothing if it is not in the object, or is padding.
std::optional<DataName> name_near(const Placement& placement, i64 distance, u32 offset);

// A byte of a global.
struct GlobalByte {
  std::string name;
  u64 offset = 0;
  std::optional<Placement> placement;  // If the global has a type.
};

// Finds the objects that accesses are in. For one thread.
class DataNamer {
 public:
  explicit DataNamer(const binary::ModuleTable& modules) : modules_(modules), code_(modules) {}

  // By its symbol, if the byte that far past the anchor's line is in a global.
  std::optional<GlobalByte> global_at(const std::optional<sharing::ImageAnchor>& anchor, u32 offset,
                                      const Chain& chain);

  // The access's first byte, by the type of the pointer that the code used. `witness` may be null.
  std::optional<Placement> pointed_to(const Chain& chain, const sharing::Witness* witness);

  // All that an argument may point to. The chain starts with the call, and is always asked about
  // the same argument.
  std::vector<Placement> passed_in(isa::x86::Register argument, const Chain& chain);

  // The function that the call before a return address goes to. Empty if that is not known.
  std::string_view callee_at(const profile::Frame& frame);
  // The same for a call or a jump.
  std::string_view callee_of(const binary::Module& module, const isa::x86::Step& step);

  // Zero if the instruction cannot be read.
  u8 size_of_access(const profile::Frame& code) { return traced({code}).access.size; }

 private:
  struct Traced {
    std::vector<TypedAddress> addresses;
    isa::x86::MemoryOperand access;
  };

  const Traced& traced(const Chain& chain, isa::x86::Register argument = isa::x86::no_register);
  Traced trace(const Chain& chain, isa::x86::Register argument);
  binary::Variables* variables_of(const binary::Module& module);

  const binary::ModuleTable& modules_;
  sharing::CodeReader code_;
  std::map<binary::ModuleId, std::unique_ptr<binary::Variables>> variables_;
  std::map<binary::ModuleId, AddressNamer> addresses_;
  FlatMap<Chain, Traced> traces_;
};

}  // namespace hotline::analysis::c2c
