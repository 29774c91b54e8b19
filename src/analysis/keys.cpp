#include "analysis/keys.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/names/command_lines.h"
#include "analysis/waits/wait_frames.h"
#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::analysis {
namespace {

using profile::Label;
using JsonMembers = std::vector<JsonMember>;

KeyValue thread_value(const KeySource& source) {
  return {{}, {source.task->tid, source.task->recording}};
}

std::string thread_cell(const KeySource& source, bool /*verbose*/) {
  return fmt::format("{}:{}", source.task->tid, source.task->thread_name);
}

std::string_view object_name(const KeySource& source) {
  return source.compared_object.value_or(std::string_view(source.code->module->name()));
}

// Where the code is as objdump sees it, or failing that, in its file.
u64 address_of_frame(const NamedFrame& code) {
  return code.module->address_of(code.frame.offset)
      .value_or(ElfAddress(code.frame.offset.value))
      .value;
}

// A list by function has named its code as it was written.
NamedFrame as_compiled(NamedFrame code) {
  if (code.inlined || code.source == nullptr) return code;
  code.source = nullptr;
  code.function = code.symbol != nullptr ? code.module->name_of(*code.symbol) : "";
  return code;
}

KeyValue symbol_value(const KeySource& source) {
  if (source.compared_object) return {source.code->function};
  const NamedFrame code = as_compiled(*source.code);
  const NamedFrame::Function identity = code.identity();
  const bool has_start = code.symbol != nullptr && identity.inlined_name.empty();
  const u64 start = has_start ? code.symbol->start.value : code.inlined ? ~u64{0} : identity.place;
  return {code.function,
          {static_cast<i64>(identity.module), static_cast<i64>(start),
           static_cast<i64>(code.frame.mode)}};
}

std::string symbol_label(const KeySource& source) {
  const NamedFrame code = as_compiled(*source.code);
  if (!code.function.empty()) return code.label();
  const u64 offset = code.frame.offset.value;
  return offset == 0 ? std::string(16, '0') : fmt::format("{:#018x}", offset);
}

KeyValue function_value(const KeySource& source) {
  const NamedFrame& code = *source.code;
  return {code.function,
          {static_cast<i64>(code.frame.is_signal ? binary::ModuleId{} : code.frame.module),
           static_cast<i64>(code.function.empty() ? code.frame.offset.value : 0),
           static_cast<i64>(code.frame.mode)}};
}

std::string function_label(const KeySource& source) { return source.code->readable_label(); }

template <auto label>
std::string cell_with_mode(const KeySource& source, bool verbose) {
  const std::string cell =
      fmt::format("[{}] {}", mode_letter(source.code->frame.mode), label(source));
  return verbose ? fmt::format("{:<#18x} {}", address_of_frame(*source.code), cell) : cell;
}

bool function_matches(const KeySource& source, const std::string& wanted) {
  const NamedFrame& code = *source.code;
  return wanted == code.function || answers_to(code.shown(), wanted) ||
         ((code.is_unnamed() || code.inlined) &&
          (wanted == symbol_label(source) || wanted == function_label(source)));
}

bool symbol_matches(const KeySource& source, const std::string& wanted) {
  const NamedFrame compiled = as_compiled(*source.code);
  return function_matches(source, wanted) ||
         (compiled.source != source.code->source && function_matches({.code = &compiled}, wanted));
}

std::string mode_name(const KeySource& source) {
  constexpr std::array modes{"unknown",    "kernel",       "user",
                             "hypervisor", "guest_kernel", "guest_user"};
  return modes[static_cast<size_t>(source.code->frame.mode)];
}

// Without a line, perf says where in the function, or failing that, where in the object.
enum LineKind : i64 { source_line, line_of_shared_code, offset_in_function, address_in_object };

KeyValue line_value(const KeySource& source) {
  const NamedFrame& code = *source.code;
  if (!code.file.empty() &&
      (code.line != 0 || !binary::ModuleTable::is_runtime(code.frame.module))) {
    // The debug information has the lines of only one of the functions that share some code.
    const bool is_shared = !source.compared_object && code.symbol != nullptr &&
                           !code.module->sharers_of(*code.symbol).empty();
    return {code.file_name, {is_shared ? line_of_shared_code : source_line, code.line}};
  }
  const std::optional<ElfAddress> address = code.module->address_of(code.frame.offset);
  if (code.symbol != nullptr && address && !code.inlined) {
    return {code.function, {offset_in_function, static_cast<i64>(*address - code.symbol->start)}};
  }
  return {code.module->name(), {address_in_object, static_cast<i64>(address_of_frame(code))}};
}

std::string line_label(const KeySource& source) {
  const KeyValue value = line_value(source);
  const i64 kind = value.numbers[0];
  const auto number = static_cast<u64>(value.numbers[1]);
  if (kind == offset_in_function && binary::ModuleTable::is_runtime(source.code->frame.module)) {
    return std::string(value.text);
  }
  if (kind == offset_in_function) return fmt::format("{}+{}", value.text, number);
  if (kind == address_in_object) return fmt::format("{}[{:x}]", value.text, number);
  return fmt::format("{}:{}{}", value.text, number, kind == line_of_shared_code ? " [shared]" : "");
}

// How much of a path is shown depends on the view, so any end of it will do.
bool file_matches(const KeySource& source, const std::string& wanted) {
  const std::string_view path = normal_path(*source.code->module, source.code->file);
  return path == wanted || (!wanted.empty() && path.ends_with("/" + wanted));
}

bool line_matches(const KeySource& source, const std::string& wanted) {
  const std::string label = line_label(source);
  if (source.code->file.empty()) return label == wanted;
  const std::string_view number = std::string_view(label).substr(source.code->file_name.size());
  return wanted.ends_with(number) &&
         file_matches(source, wanted.substr(0, wanted.size() - number.size()));
}

std::pair<std::string_view, std::string_view> type_and_field(const KeySource& source) {
  const auto& [split, text] = source.task->labels[Label::data];
  if (text == nullptr) return {"-", "-"};
  return {{text, static_cast<size_t>(split)}, text + split};
}

KeyValue wait_value(const KeySource& source) {
  const std::string_view wait = what_is_waited_for(source.task->labels);
  return {wait.empty() ? "-" : wait};
}

// In the order of Field. A name that is cut short means the first that it starts.
constexpr auto key_table = std::to_array<Key>({
    {.name = "pid",
     .heading = "Pid:Command",
     .noun = "thread",
     .value = thread_value,
     .cell = thread_cell,
     .json = [](const KeySource& source) -> JsonMembers {
       return {{"pid", source.task->tid}, {"thread", std::string(source.task->thread_name)}};
     },
     .is_number = true,
     .has_id_and_name = true},
    {.name = "tid",
     .heading = "Tid:Command",
     .noun = "thread",
     .option = "--tid",
     .value = thread_value,
     .cell = thread_cell,
     .json = [](const KeySource& source) -> JsonMembers {
       return {{"tid", source.task->tid}, {"thread", std::string(source.task->thread_name)}};
     },
     .is_number = true,
     .has_id_and_name = true},
    {.name = "tgid",
     .heading = "Tgid:Command",
     .noun = "process",
     .option = "--pid",
     .value = [](const KeySource& source) -> KeyValue {
       return {{}, {source.task->pid, source.task->recording}};
     },
     .cell =
         [](const KeySource& source, bool /*verbose*/) {
           return fmt::format("{}:{}", source.task->pid, source.task->process_name);
         },
     .json = [](const KeySource& source) -> JsonMembers {
       return {{"tgid", source.task->pid}, {"process", std::string(source.task->process_name)}};
     },
     .is_number = true,
     .has_id_and_name = true},
    {.name = "comm",
     .heading = "Command",
     .noun = "command",
     .option = "--comms",
     .value = [](const KeySource& source) -> KeyValue { return {source.task->comm}; }},
    {.name = "dso",
     .heading = "Shared Object",
     .noun = "object",
     .option = "--dsos",
     .scope = Key::Scope::code,
     .value = [](const KeySource& source) -> KeyValue { return {object_name(source)}; },
     .cell =
         [](const KeySource& source, bool verbose) {
           return verbose ? source.code->module->path() : std::string(object_name(source));
         },
     .matches =
         [](const KeySource& source, const std::string& wanted) {
           return wanted == object_name(source) || wanted == source.code->module->name() ||
                  wanted == source.code->module->path();
         }},
    {.name = "symbol",
     .heading = "Symbol",
     .noun = "symbol",
     .option = "--symbols",
     .scope = Key::Scope::code,
     .value = symbol_value,
     .label = symbol_label,
     .cell = cell_with_mode<symbol_label>,
     .matches = symbol_matches,
     .json = [](const KeySource& source) -> JsonMembers {
       return {{"symbol", symbol_label(source)}, {"mode", mode_name(source)}};
     },
     .is_ragged = true,
     .within = Field::dso},
    {.name = "cpu",
     .heading = "CPU",
     .noun = "CPU",
     .option = "--cpu",
     .value = [](const KeySource& source) -> KeyValue {
       return {{}, {source.task->labels[Label::cpu].number}};
     },
     .cell =
         [](const KeySource& source, bool /*verbose*/) {
           const i64 cpu = source.task->labels[Label::cpu].number;
           return fmt::format("{}{:03}", cpu < 0 ? "-" : "", std::abs(cpu));
         },
     .json =
         [](const KeySource& source) {
           const i64 cpu = source.task->labels[Label::cpu].number;
           return cpu < 0 ? JsonMembers{{"cpu", nullptr}} : JsonMembers{{"cpu", cpu}};
         },
     .is_number = true,
     .needed_label = Label::cpu},
    {.name = "srcline",
     .heading = "Source:Line",
     .noun = "line",
     .scope = Key::Scope::code,
     .value = line_value,
     .label = line_label,
     .matches = line_matches,
     .is_ragged = true,
     .needs_lines = true},
    {.name = "srcfile",
     .heading = "Source File",
     .noun = "file",
     .scope = Key::Scope::code,
     .value = [](const KeySource& source) -> KeyValue { return {source.code->file_name}; },
     .matches = file_matches,
     .is_ragged = true,
     .needs_lines = true},
    {.name = "function",
     .heading = "Function",
     .noun = "function",
     .scope = Key::Scope::code,
     .value = function_value,
     .label = function_label,
     .cell = cell_with_mode<function_label>,
     .matches = function_matches,
     .json = [](const KeySource& source) -> JsonMembers {
       return {{"function", function_label(source)}, {"mode", mode_name(source)}};
     },
     .is_ragged = true,
     .within = Field::dso},
    {.name = "core_type",
     .heading = "Core Type",
     .noun = "core type",
     .value = [](const KeySource& source) -> KeyValue {
       const char* type = source.task->labels[Label::core_type].text;
       return {type != nullptr ? type : "-"};
     },
     .needed_label = Label::core_type},
    {.name = "type",
     .heading = "Data Type",
     .noun = "type",
     .value = [](const KeySource& source) -> KeyValue { return {type_and_field(source).first}; },
     .needed_label = Label::data},
    {.name = "field",
     .heading = "Field",
     .noun = "field",
     .value = [](const KeySource& source) -> KeyValue { return {type_and_field(source).second}; },
     .is_ragged = true,
     .needed_label = Label::data},
    {.name = "state",
     .heading = "State",
     .noun = "state",
     .option = "--state",
     .value = [](const KeySource& source) -> KeyValue {
       return {name_of(profile::WaitLabel::of(source.task->labels).state)};
     },
     .needed_label = Label::wait},
    {.name = "wait",
     .heading = "Waits For",
     .noun = "wait",
     .value = wait_value,
     .is_ragged = true,
     .needed_label = Label::wait},
    {.name = "cmdline",
     .heading = "Command Line",
     .noun = "command line",
     .value = [](const KeySource& source) -> KeyValue {
       return {source.task->arguments.empty() ? source.task->comm : source.task->arguments};
     },
     .label =
         [](const KeySource& source) {
           return command_line(source.task->arguments, source.task->comm);
         },
     .cell =
         [](const KeySource& source, bool verbose) {
           return (verbose ? command_line : brief_command_line)(source.task->arguments,
                                                                source.task->comm);
         },
     .is_ragged = true},
    {.name = "time",
     .heading = "Time",
     .noun = "time",
     .value = [](const KeySource& source) -> KeyValue {
       return {{}, {source.task->labels[Label::time].number}};
     },
     .label =
         [](const KeySource& source) {
           const i64 time = std::max<i64>(source.task->labels[Label::time].number, 0);
           return fmt::format("{}.{:06}", time / 1'000'000'000, time / 1000 % 1'000'000);
         },
     .needed_label = Label::time},
});

struct Measure {
  std::string_view name;
  std::string_view heading;
};

// In the order of Field.
constexpr auto measure_table = std::to_array<Measure>({{"overhead", "Overhead"},
                                                       {"overhead_children", "Children"},
                                                       {"sample", "Samples"},
                                                       {"period", "Period"}});

constexpr const Key& entry_of(Field key) {
  return key_table[static_cast<size_t>(key) - measure_table.size()];
}
static_assert(entry_of(Field::pid).name == "pid" && entry_of(Field::time).name == "time");

Field field_named(std::string_view typed) {
  const std::string name = lower_case(typed);
  Fields fields = all_keys();
  for (size_t measure = 0; measure < measure_table.size(); ++measure)
    fields.push_back(static_cast<Field>(measure));
  std::vector<std::string_view> known;
  for (const Field field : fields) {
    if (name_of(field).starts_with(name)) return field;
    known.push_back(name_of(field));
  }
  throw Error(fmt::format("hotline has no key or field '{}'", typed),
              fmt::format("choose from {}", fmt::join(known, ", ")));
}

}  // namespace

size_t hash_value(const KeyValue& value) {
  const size_t of_text = value.text.empty() ? 0 : std::hash<std::string_view>()(value.text);
  return hash_of(of_text, value.numbers[0], value.numbers[1], value.numbers[2]);
}

const Key& key_of(Field field) { return entry_of(field); }

Fields all_keys() {
  Fields keys;
  for (size_t index = 0; index < key_table.size(); ++index)
    keys.push_back(static_cast<Field>(measure_table.size() + index));
  return keys;
}

Fields keys_to_regroup_by(std::span<const Field> chosen) {
  Fields keys = all_keys();
  if (!contains(chosen, Field::time)) std::erase(keys, Field::time);
  return keys;
}

std::string label_of(const Key& key, const KeySource& source) {
  if (key.label != nullptr) return key.label(source);
  const KeyValue value = key.value(source);
  return key.is_number ? std::to_string(value.numbers[0]) : std::string(value.text);
}

std::string cell_of(const Key& key, const KeySource& source, bool verbose) {
  return key.cell != nullptr ? key.cell(source, verbose) : label_of(key, source);
}

bool matches(const Key& key, const KeySource& source, const std::string& wanted) {
  return key.matches != nullptr ? key.matches(source, wanted) : label_of(key, source) == wanted;
}

std::vector<JsonMember> json_of(const Key& key, const KeySource& source) {
  return key.json != nullptr ? key.json(source) : JsonMembers{{key.name, label_of(key, source)}};
}

char mode_letter(records::CpuMode mode) {
  constexpr std::string_view letters = "Hk.Hgu";  // By CpuMode.
  const auto index = static_cast<size_t>(mode);
  return index < letters.size() ? letters[index] : 'H';
}

bool contains(std::span<const Field> fields, Field field) {
  return std::ranges::find(fields, field) != fields.end();
}

bool needs_lines(std::span<const Field> keys) {
  return std::ranges::any_of(keys, [](Field key) { return key_of(key).needs_lines; });
}

bool needs_data(std::span<const Field> keys) {
  return std::ranges::any_of(
      keys, [](Field field) { return is_key(field) && key_of(field).needed_label == Label::data; });
}

profile::LabelKinds labels_needed(std::span<const Field> keys) {
  profile::LabelKinds kinds;
  for (const Field key : keys) {
    if (const std::optional<Label> label = key_of(key).needed_label)
      kinds.set(static_cast<size_t>(*label));
  }
  return kinds;
}

std::string_view name_of(Field field) {
  return is_key(field) ? key_of(field).name : measure_table[static_cast<size_t>(field)].name;
}

std::string_view heading_of(Field field) {
  return is_key(field) ? key_of(field).heading : measure_table[static_cast<size_t>(field)].heading;
}

Fields parse_fields(std::string_view list) {
  Fields fields;
  for (std::string_view words : split(list, ',')) {
    while (!words.empty()) {
      const Field field = field_named(take_word(words));
      if (!contains(fields, field)) fields.push_back(field);
    }
  }
  if (fields.empty()) throw Error("the list is empty", "name a key, such as symbol");
  return fields;
}

std::pair<u32, bool> Grouping::add(std::span<const Field> keys, const KeySource& source,
                                   i64 variant) {
  profile::Fingerprint values = profile::Fingerprint().followed_by(variant, 0);
  for (const Field key : keys) {
    const auto [text, numbers] = key_of(key).value(source);
    values =
        values.followed_by(text).followed_by(numbers[0], numbers[1]).followed_by(numbers[2], 0);
  }
  u32& number = numbers_[values];
  const bool is_new = number == profile::FingerprintIndex::none;
  if (is_new) number = count_++;
  return {number, is_new};
}

}  // namespace hotline::analysis
