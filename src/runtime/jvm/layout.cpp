#include "runtime/jvm/layout.h"

#include <algorithm>

#include <fmt/format.h>

namespace hotline::runtime::jvm {
namespace {

constexpr i32 oldest_jdk = 17;
constexpr u64 most_vm_flags = 4096;

// Notes the first thing that is needed and missing. A thing may have had several names.
class TableSearch {
 public:
  using Names = std::initializer_list<std::string_view>;

  explicit TableSearch(const VmTables& tables) : tables_(tables) {}

  Field field(Names names) { return need(tables_.fields, names); }
  Field field(std::string_view name) { return field({name}); }
  Field optional_field(Names names) const { return find(tables_.fields, names).value_or(Field()); }
  u64 address(std::string_view name) { return need(tables_.statics, {name}); }
  u64 size(std::string_view name) { return need(tables_.sizes, {name}); }
  i32 constant(Names names) { return need(tables_.constants, names); }

  const std::string& missing() const { return missing_; }

 private:
  template <typename T>
  static std::optional<T> find(const ByName<T>& table, Names names) {
    for (const std::string_view name : names) {
      if (const auto found = table.find(name); found != table.end()) return found->second;
    }
    return std::nullopt;
  }

  template <typename T>
  T need(const ByName<T>& table, Names names) {
    const std::optional<T> found = find(table, names);
    if (!found && missing_.empty()) missing_ = *names.begin();
    return found.value_or(T());
  }

  const VmTables& tables_;
  std::string missing_;
};

void find_code_cache(TableSearch& search, Layout& layout) {
  layout.statics = {search.address("CodeCache::_heaps"), search.address("CodeCache::_low_bound"),
                    search.address("CodeCache::_high_bound"),
                    search.address("AbstractInterpreter::_code"),
                    search.address("StubRoutines::_call_stub_return_address")};
  layout.array = {search.field("GrowableArrayBase::_len"),
                  search.field("GrowableArray<int>::_data")};
  layout.heap = {search.field("CodeHeap::_memory"), search.field("CodeHeap::_segmap"),
                 search.field("CodeHeap::_log2_segment_size"), search.field("VirtualSpace::_low")};
  layout.block = {search.size("HeapBlock"), search.field("HeapBlock::Header::_used")};
  layout.interpreter = {
      search.field("StubQueue::_stub_buffer"), search.field("StubQueue::_queue_end"),
      search.field("InterpreterCodelet::_size"), search.field("InterpreterCodelet::_description")};
  auto& blob = layout.blob;
  blob.name = search.field("CodeBlob::_name");
  blob.size = search.field("CodeBlob::_size");
  blob.frame_words = search.field("CodeBlob::_frame_size");
  blob.data_offset = search.field("CodeBlob::_data_offset");
  blob.code_begin = search.optional_field({"CodeBlob::_code_begin"});
  if (!blob.code_begin) blob.code_offset = search.field("CodeBlob::_code_offset");
}

void find_compiled_methods(TableSearch& search, Layout& layout) {
  auto& compiled = layout.compiled;
  compiled.size = search.size("nmethod");
  compiled.method = search.field({"nmethod::_method", "CompiledMethod::_method"});
  compiled.compile_id = search.field("nmethod::_compile_id");
  compiled.stub_offset = search.field("nmethod::_stub_offset");
  compiled.original_pc_offset = search.field("nmethod::_orig_pc_offset");
  compiled.deopt_handler =
      search.field({"nmethod::_deopt_handler_offset", "CompiledMethod::_deopt_handler_begin",
                    "nmethod::_deopt_handler_entry_offset"});
  compiled.deopt_handle_handler = search.optional_field(
      {"nmethod::_deopt_mh_handler_offset", "CompiledMethod::_deopt_mh_handler_begin"});
  compiled.has_handler_addresses =
      static_cast<bool>(search.optional_field({"CompiledMethod::_deopt_handler_begin"}));
  compiled.pcs_offset = search.field("nmethod::_scopes_pcs_offset");
  compiled.scopes_begin = search.optional_field({"CompiledMethod::_scopes_data_begin"});
  if (compiled.scopes_begin) {
    compiled.dependencies_offset = search.field("nmethod::_dependencies_offset");
  } else {
    compiled.immutable_data = search.field("nmethod::_immutable_data");
    compiled.immutable_data_size = search.field("nmethod::_immutable_data_size");
    compiled.scopes_offset = search.field("nmethod::_scopes_data_offset");
  }
  layout.blob.mutable_data = search.optional_field({"CodeBlob::_mutable_data"});
  if (layout.blob.mutable_data) {
    layout.blob.mutable_data_size = search.field("CodeBlob::_mutable_data_size");
    layout.blob.relocation_size = search.field("CodeBlob::_relocation_size");
  } else {
    compiled.metadata_offset = search.field("nmethod::_metadata_offset");
  }
  layout.pc_description = {search.size("PcDesc"), search.field("PcDesc::_pc_offset"),
                           search.field("PcDesc::_scope_decode_offset")};
}

void find_methods(TableSearch& search, Layout& layout) {
  layout.const_method = {
      search.size("ConstMethod"),
      static_cast<u64>(search.constant(
          {"ConstMethodFlags::_misc_has_linenumber_table", "ConstMethod::_has_linenumber_table"})),
      search.field("Method::_constMethod"),
      search.field("ConstMethod::_constants"),
      search.field("ConstMethod::_constMethod_size"),
      search.field({"ConstMethod::_flags._flags", "ConstMethod::_flags"}),
      search.field("ConstMethod::_code_size"),
      search.field("ConstMethod::_name_index")};
  layout.constants = {search.size("ConstantPool"),
                      search.field("ConstantPool::_pool_holder"),
                      search.field("ConstantPool::_length"),
                      search.field("ConstantPool::_source_file_name_index"),
                      search.field("InstanceKlass::_constants"),
                      search.field("Klass::_name")};
  layout.symbol = {search.field("Symbol::_length"), search.field("Symbol::_body")};
}

// Both flags are off by default, which is also the safe answer if they cannot be read.
void read_vm_flags(const RemoteMemory& memory, TableSearch search, Layout& layout) {
  const u64 flags = memory.read<u64>(search.address("JVMFlag::flags")).value_or(0);
  const u64 count = memory.read<u64>(search.address("JVMFlag::numFlags")).value_or(0);
  const u64 size = search.size("JVMFlag");
  const Field name = search.field("JVMFlag::_name");
  const Field value = search.field("JVMFlag::_addr");
  if (!search.missing().empty()) return;
  for (u64 index = 0; index < std::min(count, most_vm_flags); ++index) {
    const u64 flag = flags + index * size;
    const auto is_on = [&] { return memory.read<u8>(value.at(memory, flag).value_or(0)) == 1; };
    const std::string text = read_c_text(memory, name.at(memory, flag).value_or(0));
    if (text == "PreserveFramePointer") layout.preserves_frame_pointer = is_on();
    if (text == "DebugNonSafepoints") layout.describes_all_instructions = is_on();
  }
}

}  // namespace

Lookup<Layout> read_layout(const RemoteMemory& memory, const ByName<u64>& symbols) {
  const Lookup<VmTables> tables = read_vm_tables(memory, symbols);
  if (!tables) return tables.miss();
  TableSearch search(*tables);
  const std::optional<i32> version =
      memory.read<i32>(search.address("Abstract_VM_Version::_vm_major_version"));
  if (!version) return Miss{"it does not tell its version"};
  if (*version < oldest_jdk) {
    return Miss{
        fmt::format("it is of JDK {}, and hotline reads {} and later", *version, oldest_jdk)};
  }

  Layout layout;
  layout.packs_without_zeros = *version >= 20;
  find_code_cache(search, layout);
  find_compiled_methods(search, layout);
  find_methods(search, layout);
  if (!search.missing().empty()) {
    return Miss{
        fmt::format("this build of JDK {} does not describe {}", *version, search.missing())};
  }
  if (const auto list = symbols.find(stub_list_symbol); list != symbols.end()) {
    layout.statics.stub_descriptions = list->second;
  }
  layout.statics.counters = TableSearch(*tables).address("PerfMemory::_start");
  read_vm_flags(memory, search, layout);
  return layout;
}

}  // namespace hotline::runtime::jvm
