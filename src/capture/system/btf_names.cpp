#include "capture/system/btf_names.h"

#include <optional>

#include <linux/btf.h>

#include "base/byte_cursor.h"

namespace hotline::capture {
namespace {

std::optional<size_t> bytes_after_btf_type(const btf_type& type) {
  const size_t members = BTF_INFO_VLEN(type.info);
  switch (BTF_INFO_KIND(type.info)) {
    case BTF_KIND_INT:
    case BTF_KIND_VAR:
    case BTF_KIND_DECL_TAG:
      return sizeof(u32);
    case BTF_KIND_ARRAY:
      return sizeof(btf_array);
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION:
      return members * sizeof(btf_member);
    case BTF_KIND_ENUM:
      return members * sizeof(btf_enum);
    case BTF_KIND_ENUM64:
      return members * sizeof(btf_enum64);
    case BTF_KIND_FUNC_PROTO:
      return members * sizeof(btf_param);
    case BTF_KIND_DATASEC:
      return members * sizeof(btf_var_secinfo);
    default:
      return BTF_INFO_KIND(type.info) <= BTF_KIND_ENUM64 ? std::optional<size_t>(0) : std::nullopt;
  }
}

Bytes part_of_btf(Bytes btf, u64 offset, u64 size) {
  ByteCursor cursor(btf);
  cursor.take(offset);
  return cursor.take(size);
}

}  // namespace

std::vector<std::string_view> btf_names(Bytes btf) {
  const auto header = ByteCursor(btf).read<btf_header>();
  const Bytes strings = part_of_btf(btf, u64{header.hdr_len} + header.str_off, header.str_len);
  ByteCursor types(part_of_btf(btf, u64{header.hdr_len} + header.type_off, header.type_len));
  std::vector<std::string_view> names{"void"};
  while (types.remaining() != 0) {
    const auto type = types.read<btf_type>();
    const std::optional<size_t> rest = bytes_after_btf_type(type);
    if (!rest) break;
    types.take(*rest);
    ByteCursor name(strings);
    name.take(type.name_off);
    names.push_back(name.read_padded_string(name.remaining()));
  }
  return names;
}

}  // namespace hotline::capture
