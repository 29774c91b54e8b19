#include "binary/jit/jitdump.h"

#include <algorithm>
#include <climits>

#include <elf.h>

#include "base/error.h"
#include "base/flat_map.h"
#include "binary/jit/v8_names.h"

namespace hotline::binary {
namespace {

constexpr u32 jitdump_magic = 0x4a695444;
constexpr u64 cpu_timestamps_flag = 1;
// V8 signs the header's padding so.
constexpr u32 v8_padding = 0xdeadbeef;
constexpr u32 largest_jitdump_record = 64 << 20;
constexpr size_t most_files_of_a_piece = 4096;
// In place of a line's file: that of the line before.
constexpr std::string_view same_file = "\xff";

enum JitRecordType : u32 { code_load = 0, code_move = 1, code_debug_info = 2 };

struct JitdumpHeader {
  u32 magic = jitdump_magic;
  u32 version = 1;
  u32 size = sizeof(JitdumpHeader);
  u32 machine = 0;
  u32 padding = 0;
  u32 pid = 0;
  u64 time = 0;
  u64 flags = 0;
};

struct JitRecordHeader {
  u32 type;
  u32 size;
  u64 time;
};

// Followed by the name and the code.
struct JitLoad {
  u32 pid, tid;
  u64 mapped_at, address, size, index;
};

struct JitMove {
  u32 pid, tid;
  u64 mapped_at, old_address, new_address, size, index;
};

// Followed by the file's name.
struct JitLineEntry {
  u64 address;
  u32 line, discriminator;
};

// V8's names may hold nulls: see V8Scripts. One ends at a null that is followed by the padding, or
// by the next entry, which is known by its address.
std::string_view read_v8_file(ByteCursor& record, bool is_last, u64 first_address, u64 code_size) {
  const std::string_view rest = text_of(record.rest());
  const auto is_end = [&](size_t null) {
    const std::string_view after = rest.substr(null + 1);
    if (is_last) return after.find_first_not_of('\0') == after.npos;
    return after.size() >= sizeof(u64) &&
           load<u64>(bytes_of(after).data()) - first_address <= code_size;
  };
  for (size_t null = rest.find('\0'); null < PATH_MAX; null = rest.find('\0', null + 1)) {
    if (!is_end(null)) continue;
    record.skip(null + 1);
    return rest.substr(0, null);
  }
  return record.read_c_string();
}

u64 size_in_memory(const JitCode& code) {
  u64 size = code.name.size() + code.instructions.size() + code.lines.size() * sizeof(JitLine);
  for (const std::string& file : code.files) size += sizeof(std::string) + file.size();
  return size;
}

void append_jit_record(ByteBuffer& dump, JitRecordType type, u64 time, const ByteBuffer& body) {
  append(dump,
         JitRecordHeader{type, static_cast<u32>(sizeof(JitRecordHeader) + body.size()), time});
  append_bytes(dump, body);
}

}  // namespace

void JitdumpParser::parse(ByteCursor& cursor, std::vector<SharedJitCode>& pieces) {
  if (!has_header_ && !parse_header(cursor)) return;
  while (cursor.remaining() >= sizeof(JitRecordHeader)) {
    const auto header = load<JitRecordHeader>(cursor.rest().data());
    if (header.size < sizeof header || header.size > largest_jitdump_record) {
      throw Malformed("A record has an impossible size");
    }
    if (header.size > cursor.remaining()) return;
    ByteCursor record(cursor.take(header.size).subspan(sizeof header));
    bytes_parsed_ += header.size;
    if (header.type == code_debug_info) {
      const u64 address = record.read<u64>();
      waiting_lines_[address].assign(record.rest().begin(), record.rest().end());
    }
    const SharedJitCode code = header.type == code_load   ? parse_load(record, header.time)
                               : header.type == code_move ? parse_move(record, header.time)
                                                          : nullptr;
    if (!code) continue;
    count_kept(size_in_memory(*code));
    pieces.push_back(by_address_[code->start()] = code);
  }
}

// A MOVE of a few bytes copies a whole piece of code.
void JitdumpParser::count_kept(u64 bytes) {
  constexpr u64 most_per_byte = 16;
  bytes_kept_ += bytes;
  if (bytes_kept_ > most_per_byte * bytes_parsed_ + (256 << 20)) {
    throw Malformed("Its code is moved so often that the copies are over the limit");
  }
}

bool JitdumpParser::parse_header(ByteCursor& cursor) {
  if (cursor.remaining() < sizeof(JitdumpHeader)) return false;
  const auto header = load<JitdumpHeader>(cursor.rest().data());
  if (header.magic != jitdump_magic || header.size < sizeof header) {
    throw Malformed("Not a jitdump");
  }
  cursor.skip(header.size);
  has_cpu_timestamps_ = (header.flags & cpu_timestamps_flag) != 0;
  // V8 adds the size of the ELF header that `perf inject` once put before the code.
  const bool is_32_bit = header.machine == EM_386 || header.machine == EM_ARM;
  if (header.padding == v8_padding) {
    line_address_excess_ = is_32_bit ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
  }
  return has_header_ = true;
}

SharedJitCode JitdumpParser::parse_load(ByteCursor record, u64 time) {
  const auto announced = record.read<JitLoad>();
  auto code = std::make_shared<JitCode>(announced.address, announced.size, record.read_c_string());
  code->time = time;
  append_bytes(code->instructions, record.take(announced.size));
  if (line_address_excess_ != 0) v8_scripts_.note(code->name);
  if (const auto lines = waiting_lines_.extract(announced.address)) {
    try {
      add_lines(ByteCursor(lines.mapped()), *code);
    } catch (const Malformed&) {
      code->lines.clear();
    }
  }
  return code;
}

SharedJitCode JitdumpParser::parse_move(ByteCursor record, u64 time) {
  const auto move = record.read<JitMove>();
  const auto old = by_address_.extract(move.old_address);
  if (!old) return nullptr;
  const std::shared_ptr<JitCode> code = old.mapped()->moved_to(move.new_address);
  code->time = time;
  return code;
}

void JitdumpParser::add_lines(ByteCursor record, JitCode& code) const {
  FlatMap<std::string_view, u32> numbers;
  u32 number = 0;
  for (u64 left = record.read<u64>(); left > 0; --left) {
    const auto entry = record.read<JitLineEntry>();
    const bool is_v8 = line_address_excess_ != 0;
    std::string_view file =
        is_v8
            ? read_v8_file(record, left == 1, code.start() + line_address_excess_, code.symbol.size)
            : record.read_c_string();
    if (is_v8 && file != same_file) file = v8_scripts_.restore(file);
    if (code.files.empty() || file != same_file) {
      if (code.files.size() > most_files_of_a_piece) throw Malformed("It has too many files");
      number = numbers.try_emplace(file, code.files.size()).first->second;
      if (number == code.files.size()) code.files.emplace_back(file.substr(0, PATH_MAX));
    }
    code.lines.push_back({entry.address - line_address_excess_ - code.start(), entry.line, number});
  }
  for (std::string& file : code.files) file = path_of_script(file);
  std::ranges::stable_sort(code.lines, {}, &JitLine::offset);
}

std::string format_jitdump(std::span<const SharedJitCode> pieces, bool has_cpu_timestamps) {
  if (pieces.empty()) return {};
  ByteBuffer dump;
  append(dump, JitdumpHeader{.flags = has_cpu_timestamps ? cpu_timestamps_flag : 0});
  for (const SharedJitCode& code : pieces) {
    ByteBuffer body;
    append(body, code->start());
    append(body, u64{code->lines.size()});
    for (const JitLine& line : code->lines) {
      append(body, JitLineEntry{code->start() + line.offset, line.line});
      append_c_string(body, code->files[line.file]);
    }
    append_jit_record(dump, code_debug_info, code->time, body);
    body.clear();
    append(body, JitLoad{.address = code->start(), .size = code->instructions.size()});
    append_c_string(body, code->name);
    append_bytes(body, code->instructions);
    append_jit_record(dump, code_load, code->time, body);
  }
  return std::string(text_of(dump));
}

}  // namespace hotline::binary
