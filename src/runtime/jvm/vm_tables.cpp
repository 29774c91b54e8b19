#include "runtime/jvm/vm_tables.h"

#include <algorithm>
#include <array>
#include <vector>

namespace hotline::runtime::jvm {
namespace {

constexpr size_t most_table_rows = 8192;
constexpr u64 largest_table_row = 256;
constexpr u64 largest_field_offset = 1 << 16;

// Each array comes with variables that give the size of its rows and the places of their columns.
class ExportedTable {
 public:
  ExportedTable(const RemoteMemory& memory, const ByName<u64>& symbols, const std::string& name)
      : memory_(memory), symbols_(symbols), prefix_("gHotSpotVM" + name) {}

  Field column(const std::string& name, u8 size = 8) const {
    const std::optional<u64> offset = variable("Entry" + name + "Offset");
    return offset && *offset < largest_table_row ? Field{static_cast<u32>(*offset), size} : Field();
  }

  // Up to the row whose `key` is null. None if there is no such row.
  std::vector<ByteBuffer> rows(Field key) const {
    const u64 start = variable("s").value_or(0);
    const u64 stride = variable("EntryArrayStride").value_or(0);
    if (stride == 0 || stride > largest_table_row) return {};
    std::vector<ByteBuffer> rows;
    while (rows.size() < most_table_rows) {
      ByteBuffer row = read_bytes(memory_, start + rows.size() * stride, stride);
      if (row.empty()) break;
      if (key.in(row) == 0) return rows;
      rows.push_back(std::move(row));
    }
    return {};
  }

 private:
  std::optional<u64> variable(const std::string& suffix) const {
    const auto found = symbols_.find(prefix_ + suffix);
    return found != symbols_.end() ? memory_.read<u64>(found->second) : std::nullopt;
  }

  const RemoteMemory& memory_;
  const ByName<u64>& symbols_;
  std::string prefix_;
};

// A field that is no number, such as a nested structure, is good only for its offset.
Field field_of_type(u64 offset, std::string_view type) {
  for (const std::string_view qualifier : {"const ", "volatile "}) {
    if (type.starts_with(qualifier)) type.remove_prefix(qualifier.size());
  }
  const auto place = static_cast<u32>(offset);
  if (type == "bool" || type == "u1") return {place, 1};
  if (type == "u2" || type == "uint16_t") return {place, 2};
  if (type == "int16_t") return {place, 2, true};
  if (type == "u4" || type == "uint32_t" || type == "uint") return {place, 4};
  if (type == "int") return {place, 4, true};
  return {place, 8};
}

}  // namespace

u64 Field::in(Bytes structure) const {
  if (size == 0 || u64{offset} + size > structure.size()) return 0;
  u64 value = 0;
  std::memcpy(&value, &structure[offset], size);
  const int spare = 64 - 8 * size;
  return is_signed ? static_cast<i64>(value << spare) >> spare : value;
}

std::optional<u64> Field::at(const RemoteMemory& memory, u64 structure) const {
  std::array<u8, sizeof(u64)> bytes{};
  if (size == 0 || !memory.read_all(structure + offset, std::span(bytes).first(size))) return {};
  return Field{0, size, is_signed}.in(bytes);
}

std::string read_c_text(const RemoteMemory& memory, u64 address) {
  std::array<u8, 128> bytes{};
  const std::string_view text = text_of(Bytes(bytes).first(memory.read_some(address, bytes)));
  const size_t end = text.find('\0');
  return std::string(text.substr(0, end == text.npos ? 0 : end));
}

ByteBuffer read_bytes(const RemoteMemory& memory, u64 address, size_t size) {
  ByteBuffer bytes(size);
  return size != 0 && memory.read_all(address, bytes) ? bytes : ByteBuffer();
}

Lookup<VmTables> read_vm_tables(const RemoteMemory& memory, const ByName<u64>& symbols) {
  const auto text = [&](Field column, Bytes row) { return read_c_text(memory, column.in(row)); };
  VmTables tables;

  const ExportedTable structs(memory, symbols, "Struct");
  const Field owner = structs.column("TypeName");
  const Field member = structs.column("FieldName");
  const Field type = structs.column("TypeString");
  const Field is_static = structs.column("IsStatic", 4);
  const Field offset = structs.column("Offset");
  const Field address = structs.column("Address");
  for (const ByteBuffer& row : structs.rows(owner)) {
    const std::string name = text(owner, row) + "::" + text(member, row);
    if (is_static.in(row) != 0) {
      tables.statics[name] = address.in(row);
    } else if (offset.in(row) < largest_field_offset) {
      tables.fields[name] = field_of_type(offset.in(row), text(type, row));
    }
  }

  const ExportedTable types(memory, symbols, "Type");
  const Field type_name = types.column("TypeName");
  const Field size = types.column("Size");
  for (const ByteBuffer& row : types.rows(type_name)) {
    if (size.in(row) < largest_field_offset) tables.sizes[text(type_name, row)] = size.in(row);
  }

  const ExportedTable constants(memory, symbols, "IntConstant");
  const Field constant_name = constants.column("Name");
  const Field value = constants.column("Value", 4);
  for (const ByteBuffer& row : constants.rows(constant_name)) {
    tables.constants[text(constant_name, row)] = static_cast<i32>(value.in(row));
  }

  if (tables.fields.empty() || tables.sizes.empty() || tables.constants.empty()) {
    return Miss{"its tables for debuggers (gHotSpotVMStructs) could not be read"};
  }
  return tables;
}

}  // namespace hotline::runtime::jvm
