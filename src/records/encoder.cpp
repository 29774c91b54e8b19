#include "records/encoder.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <sys/mman.h>

#include "base/error.h"

namespace hotline::records {
namespace {

constexpr u16 misc_of(CpuMode mode) { return static_cast<u16>(mode); }

}  // namespace

void Encoder::sample(const SampleRecord& sample) {
  begin();
  put_if(PERF_SAMPLE_IDENTIFIER, sample.id);
  put_if(PERF_SAMPLE_IP, sample.ip);
  put_if(PERF_SAMPLE_TID, sample.pid, sample.tid);
  put_if(PERF_SAMPLE_TIME, sample.time);
  put_if(PERF_SAMPLE_ADDR, sample.data_address);
  put_if(PERF_SAMPLE_ID, sample.id);
  put_if(PERF_SAMPLE_STREAM_ID, sample.stream_id);
  put_if(PERF_SAMPLE_CPU, sample.cpu, u32{0});
  put_if(PERF_SAMPLE_PERIOD, sample.period);
  put_variable_fields(sample);
  put_if(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, sample.weight_bits);
  put_if(PERF_SAMPLE_DATA_SRC, sample.data_source);
  put_if(PERF_SAMPLE_TRANSACTION, sample.transaction);
  if (has(PERF_SAMPLE_REGS_INTR)) put_registers(sample.interrupt_registers);
  put_if(PERF_SAMPLE_PHYS_ADDR, sample.physical_address);
  put_if(PERF_SAMPLE_CGROUP, sample.cgroup);
  put_if(PERF_SAMPLE_DATA_PAGE_SIZE, sample.data_page_size);
  put_if(PERF_SAMPLE_CODE_PAGE_SIZE, sample.code_page_size);
  if (has(PERF_SAMPLE_AUX)) put_sized<u64>(sample.aux);
  const u16 flags = sample.misc & ~PERF_RECORD_MISC_CPUMODE_MASK;
  end(RecordType::sample, flags | misc_of(sample.mode), sample);
}

void Encoder::put_variable_fields(const SampleRecord& sample) {
  if (has(PERF_SAMPLE_READ)) append_bytes(output_, sample.counter_values);
  if (has(PERF_SAMPLE_CALLCHAIN)) {
    put(u64{sample.callchain.size()});
    append_bytes(output_, sample.callchain.bytes());
  }
  if (has(PERF_SAMPLE_RAW)) put_sized<u32>(sample.raw);
  if (has(PERF_SAMPLE_BRANCH_STACK)) {
    put(u64{sample.branches.size()});
    if ((attr_.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) {
      put(sample.branch_hardware_index);
    }
    append_bytes(output_, sample.branches.bytes());
    append_bytes(output_, sample.branch_counters.bytes());
  }
  if (has(PERF_SAMPLE_REGS_USER)) put_registers(sample.user_registers);
  if (has(PERF_SAMPLE_STACK_USER)) {
    put_sized<u64>(sample.user_stack);
    if (!sample.user_stack.empty()) put(u64{sample.user_stack.size()});
  }
}

void Encoder::mmap(const MmapRecord& mapping, const SampleId& id) {
  const bool in_kernel = mapping.mode == CpuMode::kernel || mapping.mode == CpuMode::guest_kernel;
  const bool is_data = !in_kernel && (mapping.protection & PROT_EXEC) == 0;
  const bool is_short = in_kernel && mapping.build_id.empty();
  u16 misc = misc_of(mapping.mode) | (is_data ? PERF_RECORD_MISC_MMAP_DATA : 0);
  begin();
  put(mapping.pid, mapping.tid, mapping.start, mapping.size, mapping.offset);
  if (!mapping.build_id.empty()) {
    misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
    std::array<u8, 4 + BuildId::max_size> field{static_cast<u8>(mapping.build_id.bytes().size())};
    std::ranges::copy(mapping.build_id.bytes(), &field[4]);
    put(field);
  } else if (!is_short) {
    put(mapping.device_major, mapping.device_minor, mapping.inode, mapping.inode_generation);
  }
  if (!is_short) put(mapping.protection, mapping.flags);
  put_text(mapping.path);
  if (const MappingEvidence& evidence = mapping.evidence; evidence != MappingEvidence()) {
    pad();
    append_bytes(output_, bytes_of(MappingEvidence::tag));
    put(evidence.process_started_ns, static_cast<u8>(evidence.content_id.bytes().size()));
    append_bytes(output_, evidence.content_id.bytes());
  }
  end(is_short ? RecordType::mmap : RecordType::mmap2, misc, id);
}

void Encoder::comm(const CommRecord& comm, const SampleId& id) {
  begin();
  put(comm.pid, comm.tid);
  put_text(comm.name);
  const auto put_tagged = [&](std::string_view tag, Bytes bytes) {
    if (bytes.empty()) return;
    pad();
    append_bytes(output_, bytes_of(tag));
    put(static_cast<u32>(bytes.size()));
    append_bytes(output_, bytes);
  };
  put_tagged(CommRecord::arguments_tag, bytes_of(comm.arguments));
  put_tagged(CommRecord::function_tag, comm.function);
  end(RecordType::comm, comm.exec ? PERF_RECORD_MISC_COMM_EXEC : 0, id);
}

void Encoder::fork(const TaskRecord& task, const SampleId& id) {
  put_task(RecordType::fork, task, id);
}

void Encoder::exit(const TaskRecord& task, const SampleId& id) {
  put_task(RecordType::exit, task, id);
}

void Encoder::ksymbol(const KsymbolRecord& symbol, const SampleId& id) {
  begin();
  const u16 flags = symbol.removed ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0;
  put(symbol.start, symbol.size, symbol.kind, flags);
  put_text(symbol.name);
  end(RecordType::ksymbol, 0, id);
}

void Encoder::lost(const LostRecord& loss, const SampleId& id) {
  begin();
  put(loss.id, loss.count);
  end(RecordType::lost, 0, id);
}

void Encoder::other(RecordType type, u16 misc, Bytes body, const SampleId& id) {
  begin();
  append_bytes(output_, body);
  end(type, misc, id);
}

void Encoder::begin() {
  start_ = output_.size();
  put(perf_event_header{});
}

void Encoder::put_text(std::string_view text) {
  append_bytes(output_, bytes_of(text));
  put('\0');
}

// The size counts the padding after the bytes.
template <typename Size>
void Encoder::put_sized(Bytes bytes) {
  put(static_cast<Size>(align_up(sizeof(Size) + bytes.size(), sizeof(u64)) - sizeof(Size)));
  append_bytes(output_, bytes);
  pad();
}

void Encoder::put_registers(const Registers& registers) {
  put(registers.abi);
  append_bytes(output_, registers.values.bytes());
}

void Encoder::put_task(RecordType type, const TaskRecord& task, const SampleId& id) {
  begin();
  put(task.pid, task.parent_pid, task.tid, task.parent_tid, task.time);
  end(type, task.already_running ? PERF_RECORD_MISC_FORK_EXEC : 0, id);
}

void Encoder::pad() { output_.resize(start_ + align_up(output_.size() - start_, sizeof(u64))); }

void Encoder::end(RecordType type, u16 misc, const SampleId& id) {
  pad();
  if (attr_.sample_id_all != 0 && type != RecordType::sample && type < RecordType::header_attr) {
    put_if(PERF_SAMPLE_TID, id.pid, id.tid);
    put_if(PERF_SAMPLE_TIME, id.time);
    put_if(PERF_SAMPLE_ID, id.id);
    put_if(PERF_SAMPLE_STREAM_ID, id.stream_id);
    put_if(PERF_SAMPLE_CPU, id.cpu, u32{0});
    put_if(PERF_SAMPLE_IDENTIFIER, id.id);
  }
  const size_t size = output_.size() - start_;
  if (size > Record::max_size) {
    output_.resize(start_);
    throw Error(fmt::format("a record of {} bytes does not fit perf's format", size));
  }
  const perf_event_header header{static_cast<u32>(type), misc, static_cast<u16>(size)};
  std::memcpy(&output_[start_], &header, sizeof header);
}

}  // namespace hotline::records
