#include "runtime/jvm/methods.h"

#include <algorithm>

#include "runtime/jvm/packed_numbers.h"

namespace hotline::runtime::jvm {
namespace {

constexpr size_t most_known_methods = 200'000;
constexpr u64 largest_line_table = 256 << 10;
constexpr u64 ns_for_method_to_settle = 1'000'000'000;
// A class that is loaded again and again can be in its place at each of a few looks, with another
// there in between.
constexpr u64 sightings_for_method_to_settle = 16;

}  // namespace

u32 Method::line_at(u32 bytecode_index) const {
  const auto after =
      std::ranges::upper_bound(lines, bytecode_index, {}, &std::pair<u32, u32>::first);
  return after != lines.begin() && bytecode_index < size ? std::prev(after)->second : 0;
}

std::string method_name(std::string_view holder, std::string_view name) {
  // A hidden class, such as a lambda's, ends in its address, which differs from run to run.
  std::string text(holder.substr(0, holder.rfind("+0x")));
  std::ranges::replace(text, '/', '.');
  return text.append(".").append(name);
}

std::string source_path(std::string_view holder, std::string_view file) {
  file.remove_prefix(file.rfind('/') + 1);
  if (file.empty()) return {};
  return std::string(holder.substr(0, holder.rfind('/') + 1)).append(file);
}

const Method* Methods::at(u64 address, u64 time) {
  auto known = known_.find(address);
  if (known == known_.end() || !known->second.witness.vouches_for(memory_, time)) {
    const bool has_changed = known != known_.end();
    std::optional<Known> present = read(address);
    if (!present) {
      // If nothing has been unloaded since, the process has ended.
      const bool has_lasted =
          has_changed && unloadings_.latest(UINT64_MAX) < known->second.witness.last_seen();
      return has_lasted ? &known->second.method : nullptr;
    }
    if (has_changed) unloadings_.note_replaced_method();
    present->settled_time =
        present->witness.first_seen() + (has_changed ? 10 : 1) * ns_for_method_to_settle;
    if (known_.size() == most_known_methods) known_.clear();
    known = known_.insert_or_assign(address, *std::move(present)).first;
  }
  const auto& [method, witness, settled_time] = known->second;
  const bool has_settled =
      time >= settled_time && witness.sightings() >= sightings_for_method_to_settle;
  return has_settled || unloadings_.latest(witness.last_seen()) <= time ? &method : nullptr;
}

// Any word may be asked about, so the pool and its class must point to each other.
std::optional<Methods::Known> Methods::read(u64 address) const {
  if (address == 0 || address % sizeof(u64) != 0) return std::nullopt;
  const auto& fields = layout_.const_method;
  const auto& pools = layout_.constants;
  const u64 fixed = fields.of_method.at(memory_, address).value_or(0);
  const ByteBuffer header = read_bytes(memory_, fixed, fields.size);
  const u64 pool = fields.constants.in(header);
  const ByteBuffer pool_header = read_bytes(memory_, pool, pools.size);
  const u64 holder = pools.holder.in(pool_header);
  // A class that has been redefined has a newer pool than its old methods.
  const u64 newest_pool = pools.of_class.at(memory_, holder).value_or(0);
  if (holder == 0 || pools.holder.at(memory_, newest_pool) != holder) return std::nullopt;

  Known known;
  known.witness.add(address + fields.of_method.offset,
                    {reinterpret_cast<const u8*>(&fixed), sizeof fixed});
  for (const Field field : {fields.constants, fields.code_size, fields.name_index}) {
    known.witness.add(fixed, header, field);
  }
  known.witness.add(pool, pool_header, pools.holder);
  const auto constant = [&](u64 index, Witness& witness) {
    const bool exists = index != 0 && index < pools.length.in(pool_header);
    return exists ? read_symbol(pool + pools.size + index * sizeof(u64), witness) : std::string();
  };
  const std::string name = constant(fields.name_index.in(header), known.witness);
  const std::string class_name = read_symbol(holder + pools.class_name.offset, known.witness);
  Witness unneeded;
  const std::string file = constant(pools.source_file_index.in(pool_header), unneeded);

  Method& method = known.method;
  method.bytecodes = fixed + fields.size;
  method.size = static_cast<u16>(fields.code_size.in(header));
  const u64 size = fields.words.in(header) * sizeof(u64);
  if (name.empty() || class_name.empty() || size < fields.size + method.size) return std::nullopt;
  if ((fields.flags.in(header)&fields.has_lines) != 0) {
    read_lines(method.bytecodes + method.size, fixed + size, method);
  }
  // It may have been unloaded while its parts were read.
  if (!known.witness.is_still_there(memory_)) return std::nullopt;
  method.function = module_.add(
      {method_name(class_name, name), source_path(class_name, file), method.line_at(0)});
  return known;
}

std::string Methods::read_symbol(u64 pointer, Witness& witness) const {
  const ByteBuffer slot = read_bytes(memory_, pointer, sizeof(u64));
  const u64 symbol = Field{0, sizeof(u64)}.in(slot);
  const u64 length = std::min<u64>(layout_.symbol.length.at(memory_, symbol).value_or(0),
                                   binary::RuntimeModule::longest_text);
  const ByteBuffer text = read_bytes(memory_, symbol + layout_.symbol.body.offset, length);
  witness.add(pointer, slot);
  witness.add(symbol + layout_.symbol.body.offset, text);
  // The JVM's form of UTF-8 has no zero bytes.
  return std::ranges::count(text, 0) == 0 ? std::string(text_of(text)) : std::string();
}

// A byte holds a step of five bits in the bytecodes and of three in the lines. Larger steps follow
// an escape.
void Methods::read_lines(u64 start, u64 end, Method& method) const {
  constexpr u8 escape = 0xff;
  const ByteBuffer table = read_bytes(memory_, start, std::min(end - start, largest_line_table));
  PackedNumbers numbers(table, layout_.packs_without_zeros);
  u32 index = 0;
  u32 line = 0;
  while (const u8 steps = numbers.next_byte().value_or(0)) {
    index += steps == escape ? numbers.next_signed().value_or(0) : steps >> 3;
    line += steps == escape ? numbers.next_signed().value_or(0) : steps & 7;
    method.lines.emplace_back(index, line);
  }
  std::ranges::stable_sort(method.lines, {}, &std::pair<u32, u32>::first);
}

}  // namespace hotline::runtime::jvm
