#include "support/made_up_jvm.h"

#include <sstream>

namespace hotline::test {
namespace {

using namespace std::string_view_literals;
template <size_t count>
using Words = std::array<u64, count>;

constexpr u64 jvm_segment_size = 64;
constexpr u64 jvm_blob_segments = 6;
constexpr u64 jvm_blob_count = 4;
// From the start of a blob, whose fields are all words.
constexpr u64 jvm_code_offset = 144;
constexpr u64 jvm_metadata_offset = 256;
constexpr u64 jvm_scopes_offset = 272;
constexpr u64 jvm_points_offset = 288;

// Each structure with its fields in order. A dot skips a word.
constexpr std::string_view jvm_structures = R"(
  GrowableArrayBase _len
  GrowableArray<int> . _data
  CodeHeap _memory _segmap _log2_segment_size
  VirtualSpace _low
  HeapBlock::Header _used
  StubQueue _stub_buffer _queue_end
  InterpreterCodelet _size _description
  CodeBlob _name _size _frame_size _code_offset _data_offset
  nmethod . . . . . _method _compile_id _stub_offset _orig_pc_offset _deopt_handler_offset _metadata_offset
  PcDesc _pc_offset _scope_decode_offset
  Method _constMethod
  ConstMethod _constants _constMethod_size _flags _code_size _name_index
  ConstantPool _pool_holder _length _source_file_name_index
  InstanceKlass _constants
  Klass . _name
  Symbol _length _body
)";
constexpr std::string_view jvm_17_structures = R"(
  nmethod . . . . . . . . . . . _scopes_pcs_offset _dependencies_offset
  CompiledMethod . . . . . . . . . . . . . _scopes_data_begin
)";
constexpr std::string_view jvm_25_structures = R"(
  nmethod . . . . . . . . . . . _scopes_pcs_offset _scopes_data_offset _immutable_data _immutable_data_size
  CodeBlob . . . . . . . . . . _relocation_size . . . . _mutable_data _mutable_data_size
)";
constexpr std::array<std::pair<const char*, const char*>, 6> jvm_statics{
    {{"Abstract_VM_Version", "_vm_major_version"},
     {"CodeCache", "_heaps"},
     {"CodeCache", "_low_bound"},
     {"CodeCache", "_high_bound"},
     {"AbstractInterpreter", "_code"},
     {"StubRoutines", "_call_stub_return_address"}}};

constexpr std::string_view code_of_scan =
    "\x55\x48\x83\xec\x10"  // 0: push %rbp; sub $16,%rsp
    "\x48\xff\xc0"          // 5: inc %rax
    "\x41\x85\x02"          // 8: test %eax,(%r10)
    "\x75\xf8"              // 11: jne 5
    "\x41\xff\xd2"          // 13: call *%r10
    "\x48\x83\xc4\x10"      // 16: add $16,%rsp
    "\x5d\xc3"sv;           // 20: pop %rbp; ret
constexpr std::string_view code_of_total =
    "\x48\x83\xec\x18"             // 0: sub $24,%rsp
    "\x48\x89\x6c\x24\x10"         // 4: mov %rbp,16(%rsp)
    "\x48\xff\xc0"                 // 9: inc %rax
    "\xe8\0\0\0\0"                 // 12: call
    "\x48\x83\xc4\x10\x5d\xc3"sv;  // 17: add $16,%rsp; pop %rbp; ret
// inc %rax; pop %rcx; ret
constexpr std::string_view code_of_stub = "\x48\xff\xc0\x59\xc3";

}  // namespace

MadeUpJvm::MadeUpJvm(i32 version, std::string_view omitted) : version_(version) {
  bytes.reserve(1 << 16);  // An image of it stays valid as it grows.
  bytes.resize(JvmImage::threads - JvmImage::start +
               JvmImage::thread_count * sizeof(JvmImage::Thread));
  constexpr u64 segments = jvm_blob_count * jvm_blob_segments;
  heap_ = add(std::array<u8, segments * jvm_segment_size>{});
  segment_map_ = add(std::array<u8, segments>{});

  const u64 main = add_method("main", 10);
  total_ = add_compiled(code_of_total, 17, {add_method("total", 20), add_method("add", 30)});
  scan_ = add_compiled(code_of_scan, 8, {add_method("scan", 50), add_method("beep", 40)});
  const u64 stub = add_blob("StubRoutines", 0, code_of_stub);
  put(JvmImage::symbols().at("_ZN12StubCodeDesc5_listE"),
      add(Words<5>{0, 0, add_text("checksum"), stub, stub + code_of_stub.size()}));
  const u64 interpreter = add_blob("Interpreter", 0, {});
  put(interpreter, Words<6>{32, add_text("method entry point"), 0xe5894855, 0, 32,
                            add_text("deoptimization entry points")});

  const u64 heaps = add(Words<2>{1, add(add(Words<3>{heap_, segment_map_, 6}))});
  add_tables(omitted, add(Words<6>{static_cast<u64>(version), heaps, heap_,
                                   heap_ + segments * jvm_segment_size,
                                   add(Words<2>{interpreter, 64}), stub + 32}));
  add_threads(main, stub, interpreter);
}

u64 MadeUpJvm::add_bytes(Bytes more) {
  const u64 address = JvmImage::start + bytes.size();
  append_bytes(bytes, more);
  bytes.resize(align_up(bytes.size(), 8));
  return address;
}

u64 MadeUpJvm::add_text(std::string_view text) {
  return add_bytes(bytes_of(std::string(text) + '\0'));
}

u64 MadeUpJvm::add_symbol(std::string_view text) {
  const u64 address = add(u64{text.size()});
  add_text(text);
  return address;
}

// It has eight bytecodes, and its second line starts at the fifth.
u64 MadeUpJvm::add_method(std::string_view name, u8 first_line) {
  const u64 holder = add(Words<2>{0, add_symbol("shop/Till")});
  const u64 pool = add(Words<6>{holder, 3, 2, 0, add_symbol(name), add_symbol("Till.java")});
  put(holder, pool);
  const u64 fixed = add(Words<6>{pool, 7, 1, 8, 1, 0});
  const u8 excess = version_ >= 20 ? 1 : 0;
  add(std::array<u8, 8>{0xff, excess, static_cast<u8>(2 * first_line + excess), 4 << 3 | 1});
  return add(fixed);
}

u64 MadeUpJvm::add_blob(std::string_view name, u64 frame_words, std::string_view code) {
  const u64 first = blobs_++ * jvm_blob_segments;
  for (u8 step = 0; step < jvm_blob_segments; ++step) put(segment_map_ + first + step, step);
  const u64 block = heap_ + first * jvm_segment_size;
  put(block, Words<5>{1, add_text(name), jvm_blob_segments * jvm_segment_size - 8, frame_words,
                      jvm_code_offset});
  const u64 start = block + 8 + jvm_code_offset;
  std::ranges::copy(code, &bytes[start - JvmImage::start]);
  return start;
}

u64 MadeUpJvm::add_compiled(std::string_view code, u64 point, std::array<u64, 2> methods) {
  const u64 start = add_blob("nmethod", 4, code);
  const u64 blob = start - jvm_code_offset;
  const u64 end = jvm_code_offset + code.size();
  put(blob + 40, Words<6>{methods[0], blobs_, end, 8, end + 1, jvm_metadata_offset});
  put(blob + jvm_metadata_offset, methods);
  std::array<u8, 7> scopes{0, 0, 1, 6, 1, 2, 6};
  for (u8& number : scopes) number += version_ >= 20 ? 1 : 0;
  put(blob + jvm_scopes_offset, scopes);
  put(blob + jvm_points_offset, Words<2>{point, 4});
  if (version_ < 25) {
    put(blob + 88, Words<3>{jvm_points_offset, jvm_points_offset + 16, blob + jvm_scopes_offset});
  } else {
    const u64 data = add(Words<2>{point, 4});
    add(scopes);
    put(blob + 88, Words<6>{0, 16, data, 16 + scopes.size(), blob, jvm_scopes_offset});
  }
  return start;
}

void MadeUpJvm::add_threads(u64 main, u64 stub, u64 interpreter) {
  const u64 bytecodes = load<u64>(&bytes[main - JvmImage::start]) + 40;
  const u64 top = JvmImage::start + bytes.size();
  const auto slot = [&](u64 index) { return top + 8 * index; };
  add(Words<2>{0, scan_ + 16});
  add(Words<4>{0, 0, 0xbad, return_address_in_total()});
  add(Words<4>{0, 0, slot(19), interpreter + 56});
  add(Words<11>{0, bytecodes + 5, 0, 0, 0, 0, main, 0, slot(21), slot(21), stub + 32});
  add(Words<2>{0, native_caller});
  scan_returns_ = slot(5);
  put(JvmImage::threads,
      std::array<JvmImage::Thread, JvmImage::thread_count>{{{scan_ + 5, slot(2), 1},
                                                            {scan_ + 1, slot(4), 0xbad},
                                                            {scan_ + 20, slot(4), 1},
                                                            {stub, slot(0), 1}}});
}

void MadeUpJvm::add_tables(std::string_view omitted, u64 statics) {
  const u64 type = add_text("address");
  std::vector<Words<5>> rows;
  std::istringstream lines(std::string(jvm_structures) +
                           std::string(version_ < 25 ? jvm_17_structures : jvm_25_structures));
  for (std::string line, owner, field; std::getline(lines, line);) {
    std::istringstream words(line);
    if (!(words >> owner)) continue;
    const u64 name = add_text(owner);
    for (u64 offset = 0; words >> field; offset += 8) {
      if (field != "." && field != omitted)
        rows.push_back({name, add_text(field), type, 0, offset});
    }
  }
  for (const auto& [owner, field] : jvm_statics) {
    rows.push_back(
        {add_text(owner), add_text(field), type, 1, std::exchange(statics, statics + 8)});
  }
  const u64 structs = add_bytes(PackedArray<Words<5>>(std::span<const Words<5>>(rows)).bytes());
  add(Words<5>{});
  const u64 types =
      add(Words<12>{add_text("HeapBlock"), 8, add_text("nmethod"), 136, add_text("PcDesc"), 16,
                    add_text("ConstMethod"), 40, add_text("ConstantPool"), 24});
  const u64 constants = add(Words<4>{add_text("ConstMethod::_has_linenumber_table"), 1});
  put(JvmImage::start,
      Words<16>{structs, 40, 0, 8, 16, 24, 32, 32, types, 16, 0, 8, constants, 16, 0, 8});
}

void MadeUpJvm::replace_scan(std::string_view name) {
  const u64 blob = scan_ - jvm_code_offset;
  const u64 method = add_method(name, 60);
  put(blob + 40, Words<2>{method, ++blobs_});
  put(blob + jvm_metadata_offset, method);
}

void MadeUpJvm::deoptimise_total() {
  put(scan_returns_ + 16, return_address_in_total());
  set_return_address_of_scan(total_ + code_of_total.size() + 1);
}

}  // namespace hotline::test
