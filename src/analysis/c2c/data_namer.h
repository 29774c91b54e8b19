#pragma once

#include <map>
#include <memory>
#include <optional>

#include "analysis/c2c/pointer_tracer.h"
#include "analysis/c2c/report.h"
#include "sharing/code_reader.h"

namespace hotline::analysis::c2c {

// An access's instruction, and then its callers.
using Chain = std::vector<profile::Frame>;

// A typed object that an access fell in. Other accesses to the line may be in it too.
struct PlacedObject {
  TypedAddress address;  // Of the first byte of the line, so the offset may be negative.
  bool global = false;

  // Nothing if the byte is not in the object, or is padding.
  std::optional<DataName> name_at(u32 offset) const;
};

// Names the bytes of lines. For one thread.
class DataNamer {
 public:
  explicit DataNamer(const binary::ModuleTable& modules) : modules_(modules), code_(modules) {}

  // By its symbol, if the byte is in a global.
  std::optional<DataName> global_name(const sharing::Line& line, u32 offset, const Chain& chain);

  // By the type of the pointer that the code used.
  std::optional<PlacedObject> pointed_object(sharing::ByteRange bytes, const Chain& chain);

 private:
  struct Traced {
    std::optional<TypedAddress> address;
    u8 size = 0;
  };

  Traced trace(const Chain& chain);
  binary::Variables* variables_of(const binary::Module& module);

  const binary::ModuleTable& modules_;
  sharing::CodeReader code_;
  std::map<binary::ModuleId, std::unique_ptr<binary::Variables>> variables_;
  FlatMap<Chain, Traced> traces_;
};

}  // namespace hotline::analysis::c2c
