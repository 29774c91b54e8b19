#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "analysis/calls/frame_names.h"

namespace hotline::analysis {

// The keys that samples are grouped, printed, filtered and zoomed by. Each is one entry of the
// table in keys.cpp, and a new key needs nothing else.

// A column of a list: a measure, or the number of a key in the table. A key needs a name here only
// if other code has to mention it.
enum class Field : u8 {
  overhead,
  children,
  sample,
  period,
  // As in perf, `pid` is a thread and `tgid` a process.
  pid,
  tid,
  tgid,
  comm,
  dso,
  symbol,
  cpu,
  srcline,
  srcfile,
  function,
  core_type,
  type,
  field,
  state,
  wait,
  cmdline,
  time,
};

using Fields = std::vector<Field>;

constexpr bool is_key(Field field) { return field > Field::period; }
constexpr bool names_function(Field field) {
  return field == Field::symbol || field == Field::function;
}

// Who was running: a thread, with the labels of its sample.
struct Task {
  std::string_view comm;
  i32 pid = 0;
  i32 tid = 0;
  u32 recording = 0;  // As in ThreadLabel.
  profile::LabelSet labels;
  // These two are known only for the rows of a list.
  std::string_view thread_name;  // The last comm that the thread had.
  std::string_view process_name;
  bool is_parked = false;
  std::string_view arguments;  // As in ThreadLabel.

  static Task of(const process::ThreadLabel& thread, const profile::LabelSet& labels) {
    return {thread.comm,
            thread.pid,
            thread.tid,
            thread.recording,
            labels,
            {},
            {},
            thread.is_parked,
            thread.arguments ? std::string_view(*thread.arguments) : ""};
  }
};

// What a key reads: the task or the code, as its scope says.
struct KeySource {
  const Task* task = nullptr;
  const NamedFrame* code = nullptr;
  // Where two builds are compared, code is known by its names alone, and this is its object's.
  std::optional<std::string_view> compared_object;
};

// Equal for the samples of one group. Its text belongs to the snapshot or its modules.
struct KeyValue {
  std::string_view text;
  std::array<i64, 3> numbers{};

  bool operator==(const KeyValue&) const = default;
  friend size_t hash_value(const KeyValue& value);
};

struct JsonMember {
  std::string_view name;
  std::variant<std::nullptr_t, i64, std::string> value;
};

struct Key {
  enum class Scope { task, code };

  std::string_view name;     // As --sort takes it.
  std::string_view heading;  // As perf heads its column.
  std::string_view noun;     // For saying what a filter keeps: "thread 4711".
  std::string_view option;   // The one that filters by it, if any does.
  Scope scope = Scope::task;
  KeyValue (*value)(const KeySource&) = nullptr;

  // The rest may be left out. Use these four through the functions below, which have the defaults.
  std::string (*label)(const KeySource&) = nullptr;
  std::string (*cell)(const KeySource&, bool verbose) = nullptr;
  bool (*matches)(const KeySource&, const std::string& wanted) = nullptr;
  std::vector<JsonMember> (*json)(const KeySource&) = nullptr;

  bool is_number = false;                      // Its value is the first of the numbers.
  bool has_id_and_name = false;                // Its cell is like "4711:worker".
  bool is_ragged = false;                      // Cells may be very long.
  bool needs_lines = false;                    // It reads debug information.
  std::optional<profile::Label> needed_label;  // The profile must have kept it.
  std::optional<Field> within;                 // A zoom into it also zooms into this key.
};

// `field` must be a key.
const Key& key_of(Field field);
Fields all_keys();
// All but `time`, which multiplies the counts, unless it is among `chosen`.
Fields keys_to_regroup_by(std::span<const Field> chosen);

// The value as a filter takes it: "main", "4711". By default its text or its number. Raw.
std::string label_of(const Key& key, const KeySource& source);
// As perf's column has it, without padding: "[.] main", "4711:worker". By default the label. Raw.
std::string cell_of(const Key& key, const KeySource& source, bool verbose = false);
// By default, whether `wanted` is the label.
bool matches(const Key& key, const KeySource& source, const std::string& wanted);
// By default the label, under the key's name.
std::vector<JsonMember> json_of(const Key& key, const KeySource& source);

// perf's letter for who was running: '.', 'k', 'g', 'u' or 'H'.
char mode_letter(records::CpuMode mode);

bool contains(std::span<const Field> fields, Field field);
bool needs_lines(std::span<const Field> keys);
// Only a c2c recording can say what data its samples were waiting for.
bool needs_data(std::span<const Field> keys);
profile::LabelKinds labels_needed(std::span<const Field> keys);

std::string_view name_of(Field field);
std::string_view heading_of(Field field);

// "comm,dso,sym", in any letter case and without repeats. A name may be cut short, as in perf.
// Throws Error.
Fields parse_fields(std::string_view list);

// Numbers the distinct combinations of some keys' values, in the order in which they are first met.
class Grouping {
 public:
  // `variant` keeps apart what the keys alone would not. Returns the number, and whether it is new.
  std::pair<u32, bool> add(std::span<const Field> keys, const KeySource& source, i64 variant = 0);

 private:
  profile::FingerprintIndex numbers_;
  u32 count_ = 0;
};

}  // namespace hotline::analysis
