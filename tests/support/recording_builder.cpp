#include "support/recording_builder.h"

#include <map>
#include <stdexcept>

#include <elf.h>
#include <sys/mman.h>

#include "base/byte_cursor.h"
#include "base/file.h"
#include "base/string_tools.h"
#include "support/subprocess.h"

namespace hotline::test {
namespace {

constexpr u64 builder_page_size = 4096;

bool is_kernel_address(u64 address) { return address >= 0xffff800000000000; }

std::pair<u32, u64> type_and_config_of(const std::string& name) {
  const std::map<std::string, std::pair<u32, u64>> generic{
      {"cycles", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}},
      {"instructions", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS}},
      {"cache-misses", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES}},
      {"branch-misses", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES}},
      {"cpu-clock", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK}},
      {"task-clock", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK}},
      {"page-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}},
      {"context-switches", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES}},
      {"dummy", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY}}};
  const auto found = generic.find(name.substr(0, name.find(':')));
  return found == generic.end() ? std::pair<u32, u64>{PERF_TYPE_RAW, 0x1cd} : found->second;
}

// As the kernel writes it: a marker before the kernel's frames, and one before the user's.
std::vector<u64> callchain_of(const TestSample& sample) {
  std::vector<u64> addresses{sample.ip};
  addresses.insert(addresses.end(), sample.callers.begin(), sample.callers.end());
  std::vector<u64> chain;
  u64 context = 0;
  for (const u64 address : addresses) {
    const u64 marker = is_kernel_address(address) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    if (std::exchange(context, marker) != marker) chain.push_back(marker);
    chain.push_back(address);
  }
  return chain;
}

}  // namespace

u64 MappedBinary::address_of(const std::string& symbol) const {
  if (symbols_.empty()) symbols_ = output_of({"nm", "--defined-only", path_});
  for (std::string_view line : split(symbols_, '\n')) {
    const std::string_view address = take_word(line);
    take_word(line);
    if (line == symbol) return bias_ + parse_hex(address).value();
  }
  throw std::runtime_error(path_ + " has no symbol " + symbol);
}

RecordingBuilder::RecordingBuilder() {
  run.machine = host_architecture() == Architecture::arm64 ? "aarch64" : "x86_64";
  run.hostname = "example";
  run.os_release = "6.1.0-example";
  run.cpus_online = run.cpus_available = 8;
}

records::EventIndex RecordingBuilder::add_event(const std::string& name, u64 more_fields) {
  records::Event event{.name = name, .ids = {1000 + run.events.size()}};
  const auto [type, config] = type_and_config_of(name);
  event.attr.type = type;
  event.attr.config = config;
  event.attr.size = sizeof event.attr;
  event.attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                           PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | more_fields;
  event.attr.read_format = PERF_FORMAT_ID;
  event.attr.freq = 1;
  event.attr.sample_freq = 4000;
  event.attr.sample_id_all = event.attr.exclude_guest = 1;
  event.attr.mmap = event.attr.mmap2 = event.attr.comm = event.attr.task = run.events.empty();
  run.events.push_back(event);
  return run.events.size() - 1;
}

const records::Event& RecordingBuilder::event_at(records::EventIndex index) {
  if (run.events.empty()) add_event("cpu-clock");
  return run.events.at(index);
}

records::Encoder RecordingBuilder::encoder(records::EventIndex event) {
  return {event_at(event), records_};
}

u64 RecordingBuilder::advance_to(u64 time) { return now_ = time != 0 ? time : now_ + 1000; }

records::SampleId RecordingBuilder::next_id(i32 pid, i32 tid) {
  return {.pid = pid, .tid = tid, .cpu = 0, .time = advance_to(0), .id = event_at(0).ids.front()};
}

void RecordingBuilder::add_thread(i32 pid, i32 tid, const std::string& comm) {
  encoder().comm({.pid = pid, .tid = tid, .name = comm}, next_id(pid, tid));
}

MappedBinary RecordingBuilder::map_binary(i32 pid, const std::string& path) {
  const Lookup<std::string> content = read_file(path);
  if (!content) throw std::runtime_error(content.miss().reason);
  ByteCursor file(bytes_of(*content));
  const auto header = file.read<Elf64_Ehdr>();
  const u64 bias =
      header.e_type == ET_DYN ? std::exchange(next_bias_, next_bias_ + (1ULL << 32)) : 0;
  file.seek(header.e_phoff);
  for (const Elf64_Phdr segment : file.read_array<Elf64_Phdr>(header.e_phnum)) {
    if (segment.p_type == PT_NOTE) {
      const BuildId id =
          BuildId::from_notes(bytes_of(*content).subspan(segment.p_offset, segment.p_filesz));
      if (!id.empty()) run.build_ids.push_back({path, id});
    }
    if (segment.p_type != PT_LOAD) continue;
    const u64 start = align_down(segment.p_vaddr, builder_page_size);
    const u32 protection = PROT_READ | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0) |
                           ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0);
    encoder().mmap({.pid = pid,
                    .tid = pid,
                    .start = ProcessAddress(bias + start),
                    .size = align_up(segment.p_vaddr + segment.p_memsz, builder_page_size) - start,
                    .offset = FileOffset(align_down(segment.p_offset, builder_page_size)),
                    .protection = protection,
                    .flags = MAP_PRIVATE,
                    .path = path},
                   next_id(pid, pid));
  }
  return {path, bias};
}

void RecordingBuilder::map(i32 pid, u64 start, u64 size, const std::string& path, u64 offset) {
  encoder().mmap({.pid = pid,
                  .tid = pid,
                  .start = ProcessAddress(start),
                  .size = size,
                  .offset = FileOffset(offset),
                  .protection = PROT_READ | PROT_EXEC,
                  .flags = MAP_PRIVATE,
                  .path = path},
                 next_id(pid, pid));
}

void RecordingBuilder::map_kernel(u64 start, u64 size) {
  encoder().mmap({.mode = records::CpuMode::kernel,
                  .pid = -1,
                  .start = ProcessAddress(start),
                  .size = size,
                  .offset = FileOffset(start),
                  .protection = PROT_EXEC,
                  .path = "[kernel.kallsyms]_text"},
                 next_id(0, 0));
}

void RecordingBuilder::add(const TestSample& sample) {
  const std::vector<u64> callchain = callchain_of(sample);
  records::SampleRecord fields;
  fields.event = sample.event;
  fields.mode = is_kernel_address(sample.ip) ? records::CpuMode::kernel : records::CpuMode::user;
  fields.pid = sample.pid;
  fields.tid = sample.tid != 0 ? sample.tid : sample.pid;
  fields.cpu = sample.cpu;
  fields.time = sample.time;
  fields.ip = ProcessAddress(sample.ip);
  fields.period = sample.period;
  fields.callchain = PackedArray<u64>(std::span<const u64>(callchain));
  fields.data_address = ProcessAddress(sample.data_address);
  fields.data_source = sample.data_source;
  fields.weight_bits = sample.weight;
  for (int copy = 0; copy < sample.count; ++copy) add_record(fields);
}

void RecordingBuilder::add_record(records::SampleRecord sample) {
  sample.id = event_at(sample.event).ids.front();
  sample.time = advance_to(sample.time);
  encoder(sample.event).sample(sample);
}

std::string RecordingBuilder::write(const std::string& path, perfdata::WriterOptions options) {
  event_at(0);
  perfdata::Writer writer(path, run, options);
  writer.write(records_);
  writer.finish();
  return path;
}

}  // namespace hotline::test
