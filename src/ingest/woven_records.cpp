#include "ingest/woven_records.h"

#include <algorithm>

#include "base/byte_cursor.h"
#include "base/error.h"
#include "binary/runtime_module.h"
#include "ingest/stored_chains.h"
#include "profile/woven_stacks.h"
#include "records/encoder.h"
#include "runtime/runtime.h"

namespace hotline::ingest {
namespace {

using binary::ModuleTable;
using binary::RuntimeModule;

// A frame's flags, above its CpuMode.
enum WovenFlag : u8 {
  mode_bits = 7,
  return_flag = 1 << 3,
  signal_flag = 1 << 4,
  machinery_flag = 1 << 5,
  runtime_flag = 1 << 6,
};

u8 flags_of(const profile::Frame& frame) {
  return static_cast<u8>(frame.mode) | (frame.is_return ? return_flag : 0) |
         (frame.is_signal ? signal_flag : 0) | (frame.is_machinery ? machinery_flag : 0) |
         (ModuleTable::is_runtime(frame.module) ? runtime_flag : 0);
}

const RuntimeModule& runtime_module_of(const ModuleTable& modules, binary::ModuleId id) {
  return static_cast<const RuntimeModule&>(modules[id]);
}

std::pair<binary::ModuleId, u64> function_start_of(const profile::Frame& frame) {
  return {frame.module, align_down(frame.offset.value, RuntimeModule::function_size)};
}

void append_sized(ByteBuffer& output, std::string_view text) {
  append(output, static_cast<u16>(text.size()));
  append_bytes(output, bytes_of(text));
}

}  // namespace

void WovenWriter::describe_new_functions(const profile::Sample& sample, u64 time) {
  const process::ThreadLabel& thread = sample.thread.label;
  for (const auto& [frame, address] : sample.stack) {
    if (!ModuleTable::is_runtime(frame.module)) continue;
    const auto entry = numbers_.try_emplace(function_start_of(frame), numbers_.size()).first;
    if (!described_.insert(entry->second).second) continue;
    const RuntimeModule& module = runtime_module_of(modules_, frame.module);
    const binary::RuntimeFunction function = module.function_of(frame.offset);
    ByteBuffer description;
    append(description, static_cast<u32>(entry->second));
    append(description, function.first_line);
    append(description, module.language());
    for (const std::string_view text : {function.name, function.file, text_of(function.file_md5)}) {
      append_sized(description, text);
    }
    records::Encoder(events_.front(), bytes_)
        .comm({.pid = thread.pid, .tid = thread.tid, .name = thread.comm, .function = description},
              {.pid = thread.pid,
               .tid = thread.tid,
               .cpu = sample.fields.cpu,
               .time = time,
               .id = events_.front().ids.empty() ? 0 : events_.front().ids.front()});
  }
}

Bytes WovenWriter::records_for(const profile::Sample& sample, Bytes record) {
  std::span stack = sample.stack;
  if (record.empty() || !profile::is_woven(stack)) return record;
  const bool is_cut = stack.back().frame.module == ModuleTable::truncated;
  stack = stack.first(stack.size() - is_cut);
  constexpr size_t head_size = records::SampleRecord::woven_tag.size() + 2 * sizeof(u32);
  const size_t size = record.size() + head_size + align_up(stack.size() * (sizeof(u64) + 1), 8);
  if (size > records::Record::max_size) return record;

  bytes_.clear();
  describe_new_functions(sample, stored_time_of(sample.fields, events_[sample.fields.event]));
  const size_t start = bytes_.size();
  append_bytes(bytes_, record);
  append_bytes(bytes_, bytes_of(records::SampleRecord::woven_tag));
  append(bytes_, static_cast<u32>(stack.size()));
  append(bytes_, u32{is_cut ? sample.truncation : u8{0}});
  for (const auto& [frame, address] : stack) {
    append(bytes_, ModuleTable::is_runtime(frame.module)
                       ? numbers_.at(function_start_of(frame)) << 32 |
                             frame.offset.value % RuntimeModule::function_size
                       : address.value);
  }
  for (const auto& [frame, address] : stack) bytes_.push_back(flags_of(frame));
  bytes_.resize(start + size);
  const auto stored_size = static_cast<u16>(size);
  std::memcpy(&bytes_[start + offsetof(perf_event_header, size)], &stored_size, sizeof stored_size);
  return bytes_;
}

void WovenReader::add_function(Bytes description) {
  ByteCursor cursor(description);
  const u32 number = cursor.read<u32>();
  const u32 first_line = cursor.read<u32>();
  const u8 language = cursor.read<u8>();
  if (language >= binary::language_count) throw Malformed("a function is of an unknown language");
  const auto sized = [&] { return cursor.take(cursor.read<u16>()); };
  const RuntimeModule& module = modules_.runtime(binary::Language{language});
  functions_[number] = {module.id(),
                        module.add({text_of(sized()), text_of(sized()), first_line, sized()})};
}

binary::Location WovenReader::line_at(u64 stored) const {
  const auto found = functions_.find(stored >> 32);
  if (found == functions_.end()) return {ModuleTable::unknown, FileOffset(stored)};
  const auto [module, start] = found->second;
  return runtime_module_of(modules_, module).line_in(start, static_cast<u32>(stored));
}

u8 WovenReader::read(const records::SampleRecord& sample, const process::Thread& thread,
                     std::vector<profile::SampledFrame>& stack) {
  ByteCursor cursor(sample.woven);
  const u32 count = cursor.read<u32>();
  const auto truncation = static_cast<u8>(cursor.read<u32>());
  const PackedArray<u64> values = cursor.read_array<u64>(count);
  const Bytes flags = cursor.take(count);
  if (count == 0 || (flags.front() & runtime_flag) != 0 ||
      std::ranges::all_of(flags, [](u8 one) { return (one & machinery_flag) != 0; })) {
    throw Malformed("a woven stack has no frames to show");
  }
  stack.clear();
  for (size_t index = 0; index < count; ++index) {
    const u8 one = flags[index];
    if ((one & runtime_flag) != 0) {
      stack.push_back(runtime::frame_at(line_at(values[index])));
      continue;
    }
    const auto mode =
        std::min(records::CpuMode{static_cast<u8>(one & mode_bits)}, records::CpuMode::guest_user);
    const ProcessAddress address(values[index]);
    const binary::Location place = machine_.locate(thread, mode, address, sample.time);
    stack.push_back({{place.offset, place.module, mode, (one & return_flag) != 0,
                      (one & signal_flag) != 0, (one & machinery_flag) != 0},
                     address});
  }
  return truncation;
}

}  // namespace hotline::ingest
