#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/missing_names.h"
#include "base/flat_map.h"
#include "binary/module_table.h"
#include "profile/sample.h"
#include "text/script/fields.h"

namespace hotline::text {

// What `script` prints for the frames of one event. Each distinct frame is named once.
class ScriptFrames {
 public:
  ScriptFrames(const binary::ModuleTable& modules, ScriptFields fields, bool inlined,
               bool full_paths)
      : modules_(modules), fields_(fields), inlined_(inlined), full_paths_(full_paths) {}

  // For a sample that is shown without its stack: "           401018 main+0x18 (/bin/x)".
  const std::string& lone_text(const profile::SampledFrame& sampled);

  // The lines of a frame in a stack. For a frame that was `unwound` from a copy of the stack, perf
  // gives the address before the return address.
  const std::string& stack_lines(const profile::SampledFrame& sampled, bool unwound);

  // "main+0x18" or "[unknown]", for code or data that is in no stack.
  std::string symbol_at(binary::Location location, bool with_offset) const;
  // "(/bin/x)"
  std::string object_at(binary::Location location) const;

  // The objects in which something that was printed has no name or no line, by kind and path.
  std::vector<analysis::Missing> gaps() const;

 private:
  struct Key {
    profile::Frame frame;
    u64 shown_address;

    bool operator==(const Key&) const = default;
    friend size_t hash_value(const Key& key) {
      return hash_of(key.frame.module, key.frame.offset.value, key.shown_address);
    }
  };

  // One text for each function there, innermost first.
  std::vector<std::string> describe(const profile::Frame& frame, FileOffset shown, bool inlined);
  void note_gap(const binary::Module& module, bool of_lines);

  const binary::ModuleTable& modules_;
  ScriptFields fields_;
  bool inlined_;
  bool full_paths_;
  FlatMap<profile::Frame, std::string> suffixes_;
  FlatMap<Key, std::string> lone_texts_;
  FlatMap<Key, std::string> stack_lines_;
  std::set<std::pair<binary::ModuleId, bool>> noted_gaps_;
  std::vector<analysis::Missing> gaps_;
};

}  // namespace hotline::text
