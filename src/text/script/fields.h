#pragma once

#include <array>
#include <bitset>
#include <string_view>
#include <vector>

#include "records/run_description.h"

namespace hotline::text {

// The fields of `script -F`.
enum class ScriptField : u8 {
  comm,
  pid,
  tid,
  cpu,
  misc,
  tod,
  time,
  period,
  event,
  trace,
  addr,
  data_src,
  weight,
  ins_lat,
  ip,
  sym,
  symoff,
  dso,
  dsoff,
  srcline,
  iregs,
  uregs,
  brstack,
  brstacksym,
  brstackoff,
  phys_addr,
  data_page_size,
  code_page_size,
  count,
};

class ScriptFields {
 public:
  ScriptFields() = default;
  ScriptFields(std::initializer_list<ScriptField> fields) {
    for (const ScriptField field : fields) set(field, true);
  }

  bool has(ScriptField field) const { return bits_[static_cast<size_t>(field)]; }
  void set(ScriptField field, bool shown) { bits_[static_cast<size_t>(field)] = shown; }
  bool empty() const { return bits_.none(); }

  ScriptFields operator|(ScriptFields other) const {
    other.bits_ |= bits_;
    return other;
  }
  ScriptFields without(ScriptFields other) const {
    other.bits_ = bits_ & ~other.bits_;
    return other;
  }

 private:
  std::bitset<static_cast<size_t>(ScriptField::count)> bits_;
};

// What the user asked for with -F, for each kind of event.
class ScriptFieldChoice {
 public:
  // One -F: "comm,tid", "+pid,-period", "trace:time,trace" or "sw:". Throws Error.
  void apply(std::string_view request);

  // For each event of `run`. A field that an event did not record is left out; if it was asked for
  // by name and no event has it, that throws Error.
  std::vector<ScriptFields> resolve(const records::RunDescription& run) const;

 private:
  struct Changes {
    bool replaces_defaults = false;
    ScriptFields added;
    ScriptFields removed;
  };

  std::array<Changes, 5> changes_;  // By kind of event.
};

}  // namespace hotline::text
