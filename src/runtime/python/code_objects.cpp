#include "runtime/python/code_objects.h"

#include <algorithm>
#include <bit>

#include "base/byte_cursor.h"
#include "base/error.h"
#include "base/hash.h"

namespace hotline::runtime::python {
namespace {

constexpr u64 largest_bytecode = 4 << 20;
constexpr u64 most_frame_slots = 1 << 16;
// Programs that compile code without end would otherwise fill the memory.
constexpr size_t most_known_instructions = 4 << 20;

// Six bits a byte, the lowest first.
u64 read_line_varint(ByteCursor& cursor) {
  u64 value = 0;
  for (unsigned shift = 0; shift < 64; shift += 6) {
    const u8 byte = cursor.read<u8>();
    value |= u64{byte & 63U} << shift;
    if ((byte & 64) == 0) break;
  }
  return value;
}

// The kinds of entry are described in CPython's InternalDocs.
u32 read_line_change(u8 kind, ByteCursor& cursor) {
  constexpr u8 first_small_step = 10;
  constexpr u8 first_varint = 13;
  constexpr u8 no_location = 15;
  if (kind < first_small_step || kind == no_location) return 0;
  if (kind < first_varint) return kind - first_small_step;
  const u64 value = read_line_varint(cursor);
  return static_cast<u32>((value & 1) != 0 ? -(value >> 1) : value >> 1);
}

// Python keeps each byte of a file's name that is not UTF-8 as a lone surrogate.
void append_python_character(std::string& text, u32 point) {
  if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {
    text += static_cast<char>(point);
    return;
  }
  const int more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80 >> more) | (point >> (6 * more)));
  for (int left = more; left-- > 0;) text += static_cast<char>(0x80 | ((point >> (6 * left)) & 63));
}

}  // namespace

std::vector<u32> decode_line_table(Bytes table, u32 first_line, size_t count) {
  std::vector<u32> lines;
  u32 line = first_line;
  for (ByteCursor cursor(table); !cursor.at_end() && lines.size() < count;) {
    const u8 head = cursor.read<u8>();
    line += read_line_change((head >> 3) & 15, cursor);
    // A module starts on line zero.
    lines.insert(lines.end(), (head & 7) + 1, std::max(line, 1U));
    // Columns follow. Only the first byte of an entry has its top bit set.
    while (!cursor.at_end() && cursor.rest().front() < 0x80) cursor.skip(1);
  }
  lines.resize(count, 0);
  return lines;
}

ByteBuffer CodeObjects::read_exactly(u64 address, u64 size, u64 limit) const {
  if (size > limit) throw Malformed("an object is too large");
  ByteBuffer bytes(size);
  if (!image_.memory.read_all(address, bytes)) throw Malformed("an object cannot be read");
  return bytes;
}

std::string CodeObjects::read_text(u64 address) const {
  const auto& object = image_.layout.object;
  const ByteBuffer header =
      read_exactly(address, object.text_state() + sizeof(u32), Layout::largest_struct);
  const bool has_byte_for_interning =
      image_.layout.is_free_threaded && image_.layout.minor_version > 13;
  const u32 state = load<u32>(&header[object.text_state()]) >> (has_byte_for_interning ? 8 : 2);
  const u32 width = state & 7;
  const bool is_compact = (state & 8) != 0;
  const bool is_ascii = (state & 16) != 0;
  if (!std::has_single_bit(width)) throw Malformed("a name is no string");
  u64 start = address + (is_ascii ? object.ascii_text : object.other_text);
  // The instances of subclasses have their characters elsewhere.
  if (!is_compact) start = image_.memory.read<u64>(address + object.other_text).value_or(0);
  const u64 length =
      std::min<u64>(load<u64>(&header[object.size()]), binary::RuntimeModule::longest_text);
  const ByteBuffer characters = read_exactly(start, length * width, largest_bytecode);
  std::string text;
  for (size_t next = 0; next < characters.size(); next += width) {
    u32 point = 0;
    std::memcpy(&point, &characters[next], width);
    append_python_character(text, point);
  }
  return text;
}

std::shared_ptr<const Code> CodeObjects::read(u64 address, Bytes header, u64 identity) const {
  const Layout& layout = image_.layout;
  const auto word = [&](u64 offset) { return load<u64>(&header[offset]); };
  const auto number = [&](u64 offset) { return u64{load<u32>(&header[offset])}; };
  const u64 slots = number(layout.code.stack_size()) + number(layout.code.local_count());
  const u64 count = word(layout.object.size());
  if (slots > most_frame_slots || count > largest_bytecode) throw Malformed("code is too large");
  const ByteBuffer bytecode =
      read_exactly(address + layout.code.bytecode, 2 * count, largest_bytecode);
  const u64 table = word(layout.code.line_table);
  const ByteBuffer line_table = read_exactly(
      table + layout.object.bytes(),
      image_.memory.read<u64>(table + layout.object.size()).value_or(0), 4 * largest_bytecode);
  const std::string name = read_text(word(layout.code.name));
  const std::string file = read_text(word(layout.code.file));

  const auto code = std::make_shared<Code>();
  code->identity = identity;
  code->frame_size = layout.frame.locals + slots * sizeof(u64);
  code->first_line = number(layout.code.first_line);
  code->lines = decode_line_table(line_table, code->first_line, count);
  for (size_t next = 0; next < bytecode.size(); next += 2) {
    code->is_last.push_back(std::ranges::count(layout.last_opcodes, bytecode[next]) > 0);
    code->is_loop.push_back(std::ranges::count(layout.loop_opcodes, bytecode[next]) > 0);
  }
  // In 3.12 one marks each entry. From 3.13, one stands between the call of a class and its
  // __init__.
  code->is_shim = (name == "__init__" && file == name) || name == "<interpreter trampoline>";
  if (!code->is_shim) code->function = namer_({name, file, code->first_line});
  return code;
}

std::shared_ptr<const Code> CodeObjects::at(u64 address, bool is_checked) {
  const auto found = known_.find(address);
  if (found != known_.end() && !is_checked) return found->second;

  const Layout& layout = image_.layout;
  std::array<u8, Layout::largest_struct> room{};
  const std::span header = std::span(room).first(layout.code.bytecode);
  const auto identify = [&]() -> std::optional<u64> {
    if (!image_.memory.read_all(address, header)) return std::nullopt;
    const auto word = [&](u64 offset) { return load<u64>(&header[offset]); };
    if (word(layout.object.type) != image_.code_type) return std::nullopt;
    return hash_of(hash_of(word(layout.code.name), word(layout.code.file)),
                   hash_of(word(layout.code.line_table), word(layout.object.size())),
                   word(layout.code.first_line));
  };
  const std::optional<u64> identity = identify();
  if (!identity) return nullptr;
  if (found != known_.end() && found->second->identity == identity) return found->second;
  try {
    const std::shared_ptr<const Code> code = read(address, header, *identity);
    if (identify() != identity) return nullptr;
    known_instructions_ += code->lines.size() + 1;
    if (known_instructions_ > most_known_instructions) {
      known_.clear();
      known_instructions_ = 0;
    }
    return known_[address] = code;
  } catch (const Malformed&) {
    return nullptr;
  }
}

std::optional<u64> CodeObjects::bytecode_of(u64 address, u32 copy) const {
  if (copy == 0) return address + image_.layout.code.bytecode;
  const std::optional<u64> copies =
      image_.memory.read<u64>(address + image_.layout.code.bytecode_copies);
  // The array starts with its size.
  return copies ? image_.memory.read<u64>(*copies + (u64{copy} + 1) * sizeof(u64)) : std::nullopt;
}

}  // namespace hotline::runtime::python
