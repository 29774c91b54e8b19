#include "text/tracepoint/field.h"

#include <algorithm>
#include <optional>

#include "base/string_tools.h"

namespace hotline::text::tracepoint {
namespace {

constexpr size_t nowhere = std::string_view::npos;

std::optional<u16> property_of_field(const std::vector<std::string_view>& parts,
                                     std::string_view key) {
  for (const std::string_view part : parts) {
    if (part.starts_with(key)) return parse_number<u16>(trim(part.substr(key.size())));
  }
  return std::nullopt;
}

std::optional<Field> read_field(std::string_view line, u8 long_size) {
  const std::vector<std::string_view> parts = split(line, ';');
  const std::optional<u16> offset = property_of_field(parts, "offset:");
  const std::optional<u16> size = property_of_field(parts, "size:");
  if (!offset || !size || !parts.front().starts_with("field")) return std::nullopt;
  Field field{
      .offset = *offset, .size = *size, .is_signed = property_of_field(parts, "signed:") == 1};

  std::string_view declaration = trim(parts.front().substr(parts.front().find(':') + 1));
  if (declaration.ends_with(']')) {
    field.storage = Field::Storage::array;
    declaration = declaration.substr(0, declaration.find('['));
  }
  const size_t name_start = declaration.find_last_of(" *") + 1;
  field.name = declaration.substr(name_start);
  field.type = trim(declaration.substr(0, name_start));
  if (field.type.starts_with("__data_loc")) field.storage = Field::Storage::located;
  if (field.type.starts_with("__rel_loc")) field.storage = Field::Storage::relative;
  field.element_size = std::max<u8>(size_of_type(field.type, long_size), 1);
  return field;
}

}  // namespace

std::vector<Field> read_fields(std::string_view format, u8 long_size) {
  std::vector<Field> fields;
  while (!format.empty() && !format.starts_with("print fmt:")) {
    if (const std::optional<Field> field = read_field(take_line(format), long_size)) {
      fields.push_back(*field);
    }
  }
  return fields;
}

u8 size_of_type(std::string_view type, u8 long_size) {
  type = type.substr(0, type.find('['));
  const auto has = [type](std::string_view word) { return type.find(word) != nowhere; };
  const auto has_bits = [type](std::string_view bits) {
    return type.ends_with(bits) ||
           (type.ends_with("_t") && type.substr(0, type.size() - 2).ends_with(bits));
  };
  if (has("*")) return long_size;
  if (has("long long") || has_bits("64")) return 8;
  if (has("long") || has("size_t")) return long_size;
  if (has("short") || has_bits("16")) return 2;
  if (has("char") || has("bool") || has_bits("8")) return 1;
  return type.ends_with("int") || type.ends_with("signed") || has_bits("32") ? 4 : 0;
}

Bytes clipped(Bytes bytes, u64 offset, u64 size) {
  const Bytes rest = bytes.subspan(std::min<u64>(offset, bytes.size()));
  return rest.first(std::min<u64>(size, rest.size()));
}

u64 narrowed(u64 bits, u64 size, bool is_signed) {
  if (size == 0 || size >= sizeof bits) return bits;
  const u64 unused = 64 - 8 * size;
  return is_signed ? static_cast<i64>(bits << unused) >> unused : bits << unused >> unused;
}

u64 Payload::number_in(Bytes bytes) const {
  if (bytes.size() > sizeof(u64)) return 0;
  u64 number = 0;
  for (size_t index = 0; index < bytes.size(); ++index) {
    number = number << 8 | bytes[big_endian ? index : bytes.size() - 1 - index];
  }
  return number;
}

Bytes Payload::bytes_of(const Field& field) const {
  const Bytes own = clipped(raw, field.offset, field.size != 0 ? field.size : raw.size());
  if (field.storage < Field::Storage::located) return own;
  const u64 place = number_in(own);
  const u64 origin = field.storage == Field::Storage::relative ? field.offset + field.size : 0;
  return clipped(raw, origin + (place & 0xffff), place >> 16);
}

}  // namespace hotline::text::tracepoint
