#pragma once

#include "runtime/jvm/vm_tables.h"

namespace hotline::runtime::jvm {

// Where one JVM keeps what hotline reads. Sizes are in bytes, and are those of fixed parts.
struct Layout {
  // From JDK 20, packed numbers avoid the zero byte.
  bool packs_without_zeros = false;
  bool preserves_frame_pointer = false;
  // The compilers say which method each instruction is from, and not only calls and safepoints.
  bool describes_all_instructions = false;

  // Addresses of variables.
  struct {
    u64 heaps, low_bound, high_bound, interpreter, call_stub_return;
    u64 counters;           // Zero if they are not described.
    u64 stub_descriptions;  // Zero if libjvm is stripped.
  } statics{};
  struct {
    Field length, elements;
  } array;
  struct {
    Field memory, segment_map, segment_shift, low;
  } heap;
  struct {
    u64 size;
    Field is_used;
  } block{};
  struct {
    Field name, size, frame_words;
    Field code_begin, code_offset;  // One or the other.
    Field data_offset, mutable_data, mutable_data_size, relocation_size;
  } blob;
  struct {
    u64 size;
    Field method, compile_id, stub_offset, original_pc_offset;
    Field deopt_handler, deopt_handle_handler;
    bool has_handler_addresses;  // From JDK 23, those two are offsets.
    Field metadata_offset, pcs_offset;
    Field scopes_begin, dependencies_offset;                   // Up to JDK 22.
    Field immutable_data, immutable_data_size, scopes_offset;  // From JDK 23.
  } compiled{};
  struct {
    u64 size;
    Field pc_offset, scope_offset;
  } pc_description{};
  struct {
    Field buffer, end, codelet_size, codelet_description;
  } interpreter;
  struct {
    u64 size;
    u64 has_lines;  // A bit of `flags`.
    Field of_method, constants, words, flags, code_size, name_index;
  } const_method{};
  struct {
    u64 size;
    Field holder, length, source_file_index, of_class, class_name;
  } constants{};
  struct {
    Field length, body;
  } symbol;

  u64 code_start_of(u64 blob_address, Bytes header) const {
    return blob.code_begin ? blob.code_begin.in(header)
                           : blob_address + blob.code_offset.in(header);
  }
};

// The symbol of the list of stubs, which the tables leave out.
constexpr std::string_view stub_list_symbol = "_ZN12StubCodeDesc5_listE";

// The JVM must have begun to run generated code.
Lookup<Layout> read_layout(const RemoteMemory& memory, const ByName<u64>& symbols);

}  // namespace hotline::runtime::jvm
