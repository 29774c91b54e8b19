#include "binary/kernel/kallsyms_index.h"

#include <xxhash.h>

#include "base/byte_cursor.h"
#include "base/error.h"

namespace hotline::binary {
namespace {

constexpr std::string_view kallsyms_index_tag = "hotksym1";
constexpr std::array<std::string_view, 2> indexed_anchors{"_text", "_stext"};

// Its name follows that of the function before it.
struct IndexedFunction {
  u64 start;
  u32 size;
  u32 name_size;
};

}  // namespace

// The tag, a digest of the rest, the anchors, a count, the functions, and their names.
ByteBuffer encode_kallsyms_index(const Kallsyms& list) {
  const SymbolTable* functions = list.functions_of("");
  if (functions == nullptr) return {};
  ByteBuffer body;
  for (const std::string_view anchor : indexed_anchors) {
    append(body, list.address_of_anchor(anchor).value_or(0));
  }
  append(body, u64{functions->all().size()});
  for (const Symbol& function : functions->all()) {
    if (function.size > UINT32_MAX) return {};
    append(body, IndexedFunction{function.start.value, static_cast<u32>(function.size),
                                 static_cast<u32>(function.linkage_name.size())});
  }
  for (const Symbol& function : functions->all())
    append_bytes(body, bytes_of(function.linkage_name));
  ByteBuffer index(kallsyms_index_tag.begin(), kallsyms_index_tag.end());
  append(index, u64{XXH3_64bits(body.data(), body.size())});
  append_bytes(index, body);
  return index;
}

std::shared_ptr<const Kallsyms> decode_kallsyms_index(Blob index) try {
  ByteCursor cursor(index.bytes());
  if (text_of(cursor.take(kallsyms_index_tag.size())) != kallsyms_index_tag) return nullptr;
  const u64 digest = cursor.read<u64>();
  if (digest != XXH3_64bits(cursor.rest().data(), cursor.remaining())) return nullptr;
  Kallsyms::Anchors anchors;
  for (const std::string_view anchor : indexed_anchors) {
    if (const u64 address = cursor.read<u64>(); address != 0) anchors.emplace(anchor, address);
  }
  const auto entries = cursor.read_array<IndexedFunction>(cursor.read<u64>());
  std::vector<Symbol> functions;
  functions.reserve(entries.size());
  for (const IndexedFunction entry : entries) {
    functions.push_back(
        {ElfAddress(entry.start), entry.size, text_of(cursor.take(entry.name_size))});
  }
  return std::make_shared<const Kallsyms>(
      std::move(index), SymbolTable::of_sorted(std::move(functions)), std::move(anchors));
} catch (const Malformed&) {
  return nullptr;
}

}  // namespace hotline::binary
