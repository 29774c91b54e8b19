#include "binary/go/go_table.h"

#include <algorithm>
#include <ranges>

#include "base/byte_cursor.h"
#include "base/error.h"

namespace hotline::binary {
namespace {

constexpr u32 go_1_18_magic = 0xfffffff0;
constexpr u32 go_1_20_magic = 0xfffffff1;
constexpr u8 go_top_frame_flag = 1;
constexpr u8 go_writes_stack_pointer_flag = 2;
constexpr u32 go_inlined_indexes_table = 2;
constexpr u32 go_inlined_calls_data = 3;
constexpr size_t deepest_go_inlining = 256;

bool starts_go_table(Bytes bytes) {
  if (bytes.size() < 8) return false;
  const u32 magic = load<u32>(bytes.data());
  return (magic == go_1_18_magic || magic == go_1_20_magic) && bytes[4] == 0 && bytes[5] == 0 &&
         (bytes[6] == 1 || bytes[6] == 2 || bytes[6] == 4) && (bytes[7] == 4 || bytes[7] == 8);
}

}  // namespace

std::unique_ptr<GoTable> GoTable::open(const ElfFile& file) {
  const Section* section = file.find_section(".gopclntab");
  if (section == nullptr) section = file.find_section(".data.rel.ro.gopclntab");
  // A C linker merges that one with its neighbours.
  if (section == nullptr && file.find_section(".go.buildinfo") != nullptr) {
    section = file.find_section(".data.rel.ro");
  }
  if (section == nullptr) return nullptr;
  const Bytes bytes = file.bytes_of(*section);
  for (size_t start = 0; start < bytes.size(); start += 8) {
    if (!starts_go_table(bytes.subspan(start))) continue;
    try {
      return std::unique_ptr<GoTable>(
          new GoTable(file, bytes.subspan(start), section->address + start));
    } catch (const Malformed& error) {
      file.note_damage(section->name, error.what());
      break;
    }
  }
  return nullptr;
}

GoTable::GoTable(const ElfFile& file, Bytes table, ElfAddress address)
    : file_(file),
      table_(table),
      is_old_layout_(load<u32>(table.data()) == go_1_18_magic),
      instruction_unit_(table[6]),
      word_size_(table[7]) {
  ByteCursor cursor(table.subspan(8));
  const auto word = [&] { return word_size_ == 8 ? cursor.read<u64>() : cursor.read<u32>(); };
  const u64 count = word();
  word();
  text_ = ElfAddress(word());
  for (u64* place : {&names_, &units_, &file_names_, &values_, &descriptions_}) *place = word();
  cursor = ByteCursor(table);
  cursor.seek(descriptions_);
  entries_ = cursor.read_array<Entry>(std::max(count, count + 1));

  constexpr u64 text_word = 22;
  const u64 function_data_word = is_old_layout_ ? 38 : 40;
  if (text_ == ElfAddress()) text_ = ElfAddress(runtime_word(address, text_word).value_or(0));
  // It may be left for the loader to fill in. Go's code need not start .text, so there is no
  // guessing.
  if (text_ == ElfAddress()) entries_ = {};
  if (const auto data = runtime_word(address, function_data_word))
    function_data_ = ElfAddress(*data);
}

// A word of runtime.moduledata, which starts with the addresses of the table and of its names.
std::optional<u64> GoTable::runtime_word(ElfAddress table_address, u64 index) const {
  if (word_size_ != sizeof(u64)) return std::nullopt;
  for (const char* name : {".go.module", ".noptrdata"}) {
    const Bytes bytes = file_.bytes_of(name);
    const PackedArray<u64> words(bytes.first(bytes.size() - bytes.size() % sizeof(u64)));
    for (size_t start = 0; start + index < words.size(); ++start) {
      if (words[start] == table_address.value && words[start + 1] == table_address.value + names_) {
        return words[start + index];
      }
    }
  }
  return std::nullopt;
}

GoTable::Function GoTable::function(size_t index) const {
  const Entry entry = entries_[index];
  ByteCursor cursor(table_);
  cursor.seek(descriptions_ + entry.description_offset);
  Function found{.description = cursor.read<Description>()};
  found.symbol = {text_ + entry.code_offset, entries_[index + 1].code_offset - entry.code_offset,
                  string_at(table_, names_ + found.description.name)};
  if (!is_old_layout_) cursor.skip(sizeof(u32));
  const Bytes small_fields = cursor.take(4);
  found.flags = small_fields[1];
  const auto tables = cursor.read_array<u32>(found.description.table_count);
  const auto data = cursor.read_array<u32>(small_fields[3]);
  if (tables.size() > go_inlined_indexes_table && data.size() > go_inlined_calls_data &&
      data[go_inlined_calls_data] != ~u32{0}) {
    found.inlined_indexes = tables[go_inlined_indexes_table];
    found.inlined_calls = data[go_inlined_calls_data];
  }
  return found;
}

std::optional<GoTable::Function> GoTable::function_at(ElfAddress address) const {
  const auto indexes = std::views::iota(size_t{0}, entries_.size());
  const size_t next =
      std::ranges::partition_point(
          indexes, [&](size_t index) { return text_ + entries_[index].code_offset <= address; }) -
      indexes.begin();
  if (next == 0 || next == entries_.size()) return std::nullopt;
  return function(next - 1);
}

// A table of values is a run of pairs: a change of the value, and how much code it holds for.
std::optional<i32> GoTable::value_at(u32 values, const Function& function,
                                     ElfAddress address) const {
  if (values == 0) return std::nullopt;
  ByteCursor cursor(table_);
  cursor.seek(values_ + values);
  u32 value = -1;
  for (ElfAddress end = function.symbol.start;;) {
    const auto change = static_cast<u32>(cursor.read_uleb128());
    if (change == 0 && end != function.symbol.start) return std::nullopt;
    value += (change >> 1) ^ (0 - (change & 1));
    end = end + cursor.read_uleb128() * instruction_unit_;
    if (address < end) return static_cast<i32>(value);
  }
}

std::vector<Symbol> GoTable::functions() const {
  std::vector<Symbol> symbols;
  try {
    for (size_t index = 0; index + 1 < entries_.size(); ++index) {
      symbols.push_back(function(index).symbol);
    }
  } catch (const Malformed& error) {
    file_.note_damage(".gopclntab", error.what());
  }
  return symbols;
}

std::optional<GoTable::Frame> GoTable::frame_at(ElfAddress address) const {
  try {
    const std::optional<Function> found = function_at(address);
    const auto size =
        found ? value_at(found->description.frame_sizes, *found, address) : std::nullopt;
    if (!size || *size < 0) return std::nullopt;
    return Frame{found->symbol, static_cast<u32>(*size), (found->flags & go_top_frame_flag) != 0,
                 (found->flags & go_writes_stack_pointer_flag) != 0};
  } catch (const Malformed& error) {
    file_.note_damage(".gopclntab", error.what());
    return std::nullopt;
  }
}

SourceFrame GoTable::level_at(const Function& function, ElfAddress address, u32 name) const {
  SourceFrame level{.function = string_at(table_, names_ + name)};
  const std::optional<i32> file = value_at(function.description.files, function, address);
  const std::optional<i32> line = value_at(function.description.lines, function, address);
  if (file && line) {
    ByteCursor cursor(table_);
    cursor.seek(units_ + (u64{function.description.unit} + static_cast<u32>(*file)) * sizeof(u32));
    level.file = string_at(table_, file_names_ + cursor.read<u32>());
    level.line = *line;
  }
  const std::lock_guard lock(mutex_);
  level.source =
      &sources_.try_emplace(name, SourceFunction{level.function, level.function}).first->second;
  return level;
}

// Each inlined call names its function, and an instruction whose line is that of the call.
std::vector<SourceFrame> GoTable::levels_at(const Function& function, ElfAddress address) const {
  const u64 call_size = is_old_layout_ ? 20 : 16;
  const size_t name_word = is_old_layout_ ? 3 : 1;
  std::vector<SourceFrame> levels;
  while (function.inlined_calls) {
    const i32 index = value_at(*function.inlined_indexes, function, address).value_or(-1);
    if (index < 0) break;
    const Lookup<ByteBuffer> bytes = file_.read_loaded(
        function_data_.value_or(ElfAddress()) + *function.inlined_calls + index * call_size,
        call_size);
    if (!function_data_ || !bytes || bytes->size() < call_size) return {};
    const PackedArray<u32> call{Bytes(*bytes)};
    if (call[name_word] >= units_ - names_ || call[name_word + 1] >= function.symbol.size ||
        levels.size() == deepest_go_inlining) {
      return {};
    }
    levels.push_back(level_at(function, address, call[name_word]));
    address = function.symbol.start + call[name_word + 1];
  }
  levels.push_back(level_at(function, address, function.description.name));
  return levels;
}

std::vector<SourceFrame> GoTable::source_at(ElfAddress address) const {
  try {
    const std::optional<Function> found = function_at(address);
    if (!found || !value_at(found->description.lines, *found, address)) return {};
    return levels_at(*found, address);
  } catch (const Malformed& error) {
    file_.note_damage(".gopclntab", error.what());
    return {};
  }
}

}  // namespace hotline::binary
