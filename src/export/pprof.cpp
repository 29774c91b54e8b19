#include "export/pprof.h"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>

#include <libdeflate.h>
#include <protozero/pbf_builder.hpp>

#include "base/printable.h"
#include "binary/elf_file.h"
#include "export/code_names.h"
#include "export/numbering.h"
#include "export/redaction.h"

namespace hotline::exports {
namespace {

// The messages of pprof's profile.proto, with the numbers of their fields.
namespace proto {
using Tag = protozero::pbf_tag_type;
enum class Profile : Tag {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  default_sample_type = 14,
};
enum class ValueType : Tag { type = 1, unit = 2 };
enum class Sample : Tag { location_id = 1, value = 2, label = 3 };
enum class Label : Tag { key = 1, str = 2, num = 3 };
enum class Mapping : Tag {
  id = 1,
  memory_start = 2,
  memory_limit = 3,
  file_offset = 4,
  filename = 5,
  build_id = 6,
  has_functions = 7,
  has_filenames = 8,
  has_line_numbers = 9,
  has_inline_frames = 10,
};
enum class Location : Tag { id = 1, mapping_id = 2, address = 3, line = 4 };
enum class Line : Tag { function_id = 1, line = 2 };
enum class Function : Tag { id = 1, name = 2, system_name = 3, filename = 4 };
}  // namespace proto

using protozero::pbf_builder;

std::string gzipped(std::string_view bytes) {
  constexpr int level = 6;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string packed(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(),
                                         packed.data(), packed.size()));
  return packed;
}

// Only a damaged recording has periods that add up to more.
i64 pprof_value(double count) { return static_cast<i64>(std::min(count, 9e18)); }

class PprofWriter {
 public:
  PprofWriter(const Subject& subject, bool is_for_store)
      : subject_(subject),
        is_for_store_(is_for_store),
        snapshot_(*subject.snapshot),
        names_(*snapshot_.modules, subject.naming(!is_for_store || subject.inlined)),
        stack_locations_(snapshot_.stacks.size()) {
    names_.prepare(snapshot_);
    text("");
  }

  std::string write() && {
    for (const profile::Count& count : snapshot_.counts) add_sample(count);
    add_value_types();
    if (subject_.redact) move_kernel_pages();
    std::vector<Object> objects = find_objects();
    if (subject_.redact) redact_paths(objects);
    FlatMap<binary::ModuleId, const Object*> by_module;
    for (const Object& object : objects) {
      add_mapping(object);
      by_module[object.module->id()] = &object;
    }
    for (u64 id = 0; const profile::Frame& frame : locations_.keys()) {
      add_location(++id, frame, *by_module.at(frame.module));
    }
    add_functions();
    if (subject_.start()) profile_.add_int64(proto::Profile::time_nanos, *subject_.start());
    profile_.add_int64(proto::Profile::duration_nanos, subject_.nanoseconds());
    for (const std::string& string : strings_.keys()) {
      profile_.add_string(proto::Profile::string_table, string);
    }
    return std::move(bytes_);
  }

 private:
  // A profile counts by file and offset, since every process has a file at another address. So each
  // file is given one made-up mapping. Other code keeps its addresses.
  struct Object {
    const binary::Module* module = nullptr;
    std::string path;
    u64 id = 0;
    u64 lowest = UINT64_MAX;  // Offsets.
    u64 highest = 0;
    size_t locations = 0;
    bool has_names = false;
    bool has_lines = false;

    bool is_file() const { return module->kind() == binary::ModuleKind::file; }
    u64 bias() const { return is_file() ? id << 36 : 0; }
  };

  // Protobuf's strings must be UTF-8.
  i64 text(std::string_view raw) { return strings_(printable(raw)); }

  u64 location_of(profile::StackId stack) {
    u32& id = stack_locations_[stack];
    if (id == 0) id = locations_(snapshot_.stacks[stack].frame) + 1;
    return id;
  }

  void add_sample(const profile::Count& count) {
    const auto event = std::ranges::find(subject_.metrics, count.metric);
    if (event == subject_.metrics.end()) return;
    if (event == subject_.metrics.begin()) first_event_ += count.weight;

    pbf_builder<proto::Sample> sample(profile_, proto::Profile::sample);
    chain_.clear();
    for (auto stack = count.stack; stack != profile::empty_stack;
         stack = snapshot_.stacks[stack].caller) {
      chain_.push_back(location_of(stack));
    }
    sample.add_packed_uint64(proto::Sample::location_id, chain_.begin(), chain_.end());

    std::vector<i64> values(2 * subject_.metrics.size());
    const size_t first = 2 * (event - subject_.metrics.begin());
    values[first] = pprof_value(count.weight.samples);
    values[first + 1] = pprof_value(count.weight.period);
    sample.add_packed_int64(proto::Sample::value, values.begin(), values.end());
    if (is_for_store_) return;

    const auto add_label = [&](std::string_view key, proto::Label kind, i64 value) {
      pbf_builder<proto::Label> label(sample, proto::Sample::label);
      label.add_int64(proto::Label::key, text(key));
      label.add_int64(kind, value);
    };
    const process::ThreadLabel& thread = snapshot_.threads[count.thread];
    add_label("thread", proto::Label::str, text(thread.comm));
    add_label("pid", proto::Label::num, thread.pid);
    add_label("tid", proto::Label::num, thread.tid);
  }

  // A lone clock is named as in Go's own CPU profiles, which is what stores of profiles look for.
  void add_value_types() {
    const auto add = [this](proto::Profile field, std::string_view type, std::string_view unit) {
      pbf_builder<proto::ValueType> value(profile_, field);
      value.add_int64(proto::ValueType::type, text(type));
      value.add_int64(proto::ValueType::unit, text(unit));
    };
    const bool alone = subject_.metrics.size() == 1;
    for (const records::EventIndex index : subject_.metrics) {
      const profile::Metric metric = subject_.metric(index);
      const std::string name = alone && metric.is_time() ? "cpu" : std::string(metric.name);
      const std::string_view unit = metric.is_time() ? "nanoseconds" : "count";
      add(proto::Profile::sample_type, alone ? "samples" : name + "_samples", "count");
      add(proto::Profile::sample_type, name, unit);
      if (index != subject_.metrics.front()) continue;
      add(proto::Profile::period_type, name, unit);
      profile_.add_int64(proto::Profile::default_sample_type, text(name));
      profile_.add_int64(proto::Profile::period,
                         pprof_value(first_event_.period / std::max(first_event_.samples, 1.0)));
    }
  }

  // The sampled pages are put side by side, in their order, so that objects still do not overlap.
  void move_kernel_pages() {
    for (const profile::Frame& frame : locations_.keys()) {
      const u64 address = frame.code_offset().value;
      if (address >= lowest_kernel_address) moved_pages_[align_down(address, kernel_page_size)] = 0;
    }
    for (u64 index = 0; auto& [page, moved] : moved_pages_) {
      moved = lowest_kernel_address + index++ * kernel_page_size;
    }
  }

  u64 offset_of(const profile::Frame& frame) const {
    const u64 offset = frame.code_offset().value;
    const auto moved = moved_pages_.find(align_down(offset, kernel_page_size));
    return moved == moved_pages_.end() ? offset : moved->second + offset % kernel_page_size;
  }

  // Not those of source files, which `pprof -list` opens.
  static void redact_paths(std::vector<Object>& objects) {
    std::vector<std::string*> paths;
    paths.reserve(objects.size());
    for (Object& object : objects) paths.push_back(&object.path);
    redact(paths, {});
  }

  // pprof takes the first mapping for the program.
  std::vector<Object> find_objects() {
    Numbering<binary::ModuleId> modules;
    std::vector<Object> objects;
    for (const profile::Frame& frame : locations_.keys()) {
      const binary::Module& module = snapshot_.module_of(frame);
      const auto [number, is_new] = modules.add(frame.module);
      if (is_new) objects.push_back({&module, printable(module.path())});
      Object& object = objects[number];
      object.lowest = std::min(object.lowest, offset_of(frame));
      object.highest = std::max(object.highest, offset_of(frame));
      ++object.locations;
      object.has_names |= is_for_store_ || !names_[frame].back().function.empty();
      object.has_lines |= names_[frame].back().line != 0;
    }
    std::ranges::stable_sort(objects, std::greater(), [](const Object& object) {
      return std::pair(kind_of(*object.module) == CodeKind::program, object.locations);
    });
    for (u64 id = 0; Object & object : objects) object.id = ++id;
    return objects;
  }

  // In offsets. Readers take a file's mapping to be of its executable segment.
  static std::pair<u64, u64> mapped_range(const Object& object) {
    constexpr u64 page = 4096;
    u64 lowest = object.lowest;
    u64 highest = object.highest;
    if (const binary::ElfFile* file = object.is_file() ? object.module->elf_file() : nullptr) {
      for (const binary::Segment& segment : file->segments()) {
        if (!segment.executable || segment.file_size == 0) continue;
        lowest = std::min(lowest, segment.offset.value);
        highest = std::max(highest, segment.offset.value + segment.file_size - 1);
      }
    }
    return {align_down(lowest, page), std::min(highest | (page - 1), UINT64_MAX - 1) + 1};
  }

  // Where hotline found no names, the flags invite the reader to look for them by the build id.
  void add_mapping(const Object& object) {
    using enum proto::Mapping;
    const auto [start, end] = mapped_range(object);
    pbf_builder<proto::Mapping> mapping(profile_, proto::Profile::mapping);
    mapping.add_uint64(id, object.id);
    mapping.add_uint64(memory_start, object.bias() + start);
    mapping.add_uint64(memory_limit, object.bias() + end);
    mapping.add_uint64(file_offset, object.is_file() ? start : 0);
    mapping.add_int64(filename, text(object.path));
    mapping.add_int64(build_id, text(object.module->build_id().hex()));
    mapping.add_bool(has_functions, object.has_names);
    mapping.add_bool(has_filenames, object.has_lines);
    mapping.add_bool(has_line_numbers, object.has_lines);
    mapping.add_bool(has_inline_frames, object.has_lines && subject_.inlined);
  }

  void add_location(u64 id, const profile::Frame& frame, const Object& object) {
    pbf_builder<proto::Location> location(profile_, proto::Profile::location);
    location.add_uint64(proto::Location::id, id);
    location.add_uint64(proto::Location::mapping_id, object.id);
    location.add_uint64(proto::Location::address, object.bias() + offset_of(frame));
    for (const analysis::NamedFrame& code : names_[frame]) {
      if (code.function.empty() && !is_for_store_) continue;
      pbf_builder<proto::Line> line(location, proto::Location::line);
      line.add_uint64(proto::Line::function_id, function_of(code));
      line.add_int64(proto::Line::line, code.line);
    }
  }

  // pprof takes a name that equals its system name to be still mangled, and cuts its brackets out.
  u64 function_of(const analysis::NamedFrame& code) {
    if (is_for_store_ && code.is_unnamed())
      return 1 + functions_({text(function_or_object({.module = code.module})), 0, 0});
    const bool is_mangled =
        !code.inlined && code.symbol != nullptr && code.symbol->linkage_name != code.function;
    return 1 + functions_({text(code.function), is_mangled ? text(code.symbol->linkage_name) : 0,
                           text(code.file)});
  }

  void add_functions() {
    for (u64 id = 0; const auto& [name, system_name, file] : functions_.keys()) {
      pbf_builder<proto::Function> function(profile_, proto::Profile::function);
      function.add_uint64(proto::Function::id, ++id);
      function.add_int64(proto::Function::name, name);
      function.add_int64(proto::Function::system_name, system_name);
      function.add_int64(proto::Function::filename, file);
    }
  }

  const Subject& subject_;
  bool is_for_store_;
  const profile::Snapshot& snapshot_;
  analysis::FrameNames names_;

  std::string bytes_;
  pbf_builder<proto::Profile> profile_{bytes_};
  Numbering<std::string> strings_;
  // The ids of these two are their numbers plus one.
  Numbering<profile::Frame> locations_;
  Numbering<std::tuple<i64, i64, i64>> functions_;
  std::vector<u32> stack_locations_;  // By StackId. Zero until it is needed.
  std::vector<u32> chain_;
  std::map<u64, u64> moved_pages_;
  profile::Weight first_event_;
};

}  // namespace

std::string pprof_profile(const Subject& subject) {
  return gzipped(PprofWriter(subject, false).write());
}

std::string pprof_profile_for_store(const Subject& subject) {
  return gzipped(PprofWriter(subject, true).write());
}

}  // namespace hotline::exports
