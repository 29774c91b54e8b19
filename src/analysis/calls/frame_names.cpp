#include "analysis/calls/frame_names.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "analysis/attribution/own_code.h"
#include "base/file.h"
#include "base/parallel.h"
#include "binary/linkage_name.h"

namespace hotline::analysis {
namespace {

// Neighbouring frames share a unit of debug information, which one thread should load.
constexpr size_t frames_named_together = 128;

// A live run keeps the names of so many frames, whether they are in use or not.
constexpr size_t names_always_kept = 100'000;

// A chain from frame pointers has no marks, but a return to the very start of one of these can only
// be a signal handler's.
bool returns_to_signal_trampoline(const binary::Module& module, const profile::Frame& frame) {
  const binary::Symbol* target =
      frame.is_return ? module.function_at_offset(frame.offset) : nullptr;
  return target != nullptr && module.address_of(frame.offset) == target->start &&
         (target->linkage_name == "__restore_rt" ||
          target->linkage_name == "__kernel_rt_sigreturn");
}

// Code with no line may be given the file of its neighbour, so there the name must agree.
bool is_own_level(const NamedFrame& code, const binary::SourceFunction* source) {
  const bool has_definition = source != nullptr && !source->definition.file.empty();
  return is_own_function(code.function, has_definition ? source->definition.file : code.file) &&
         (has_definition || code.line != 0 || is_own_function(code.function, {}));
}

void name_as_written(std::vector<NamedFrame>& functions, const binary::SourceFrame& outermost,
                     bool own_code) {
  NamedFrame& host = functions.back();
  host.is_own = is_own_level(host, outermost.source);
  // Debug information may have only "operator()" where the symbol says whose it is. For code that
  // several functions share, it has only one of them.
  if (host.is_own && outermost.source != nullptr && host.symbol != nullptr &&
      (outermost.function == host.function ||
       outermost.source->linkage_name == binary::without_clone_suffix(host.symbol->linkage_name)) &&
      host.module->sharers_of(*host.symbol).empty()) {
    host.source = outermost.source;
    host.function = outermost.function;
  }
  for (NamedFrame& code : std::span(functions).first(functions.size() - 1)) {
    code.is_own = is_own_level(code, code.source);
    code.inlined = !code.is_own;
  }
  if (own_code && std::ranges::any_of(functions, &NamedFrame::is_own)) {
    std::erase_if(functions, [](const NamedFrame& code) { return !code.is_own; });
  }
}

}  // namespace

bool Naming::reads_lines_of(const binary::Module& module) const {
  return inlined || lines || (as_written && may_hold_own_code(module));
}

NamedFrame::Function NamedFrame::identity() const {
  if (inlined || source != nullptr) return {frame.module, 0, function};
  if (frame.is_signal) return {{}, 0, function};
  // A pointer is no offset that a module could have.
  return {frame.module, symbol != nullptr ? reinterpret_cast<u64>(symbol) : frame.offset.value};
}

std::string NamedFrame::label() const {
  if (function.empty()) return fmt::format("{:#x}", frame.offset.value);
  return inlined ? fmt::format("{} (inlined)", function) : std::string(function);
}

std::string NamedFrame::readable_label() const {
  if (!is_unnamed() || module->kind() == binary::ModuleKind::unknown) return label();
  const ElfAddress address =
      symbol != nullptr ? symbol->start
                        : module->address_of(frame.offset).value_or(ElfAddress(frame.offset.value));
  return fmt::format("{}+{:#x}", module->name(), address.value);
}

size_t hash_value(const NamedFrame::Function& function) {
  return hash_of(
      function.module, function.place,
      function.inlined_name.empty() ? 0 : std::hash<std::string_view>()(function.inlined_name));
}

std::vector<NamedFrame> name_frame(const binary::ModuleTable& modules, const profile::Frame& frame,
                                   Naming naming) {
  const binary::Module& module = modules[frame.module];
  if (returns_to_signal_trampoline(module, frame)) {
    return name_frame(modules, {frame.offset, frame.module, frame.mode, false, true}, naming);
  }
  NamedFrame outermost{frame, &module, module.function_at_offset(frame.code_offset())};
  if (frame.is_signal) {
    outermost.function = "[signal frame]";
    return {outermost};
  }
  if (outermost.symbol != nullptr) outermost.function = module.name_of(*outermost.symbol);
  if (outermost.symbol != nullptr && !naming.as_announced) {
    outermost.source = module.script_function_of(*outermost.symbol);
    if (outermost.source != nullptr) outermost.function = outermost.source->name;
  }
  const bool is_written = naming.as_written && may_hold_own_code(module);
  outermost.is_own = is_written && is_own_function(outermost.function, {});

  const std::optional<ElfAddress> address = module.address_of(frame.code_offset());
  if (!address) return {outermost};
  const auto set_line = [&](NamedFrame& named, std::string_view file, u32 line) {
    named.file = file;
    named.file_name = naming.full_paths ? normal_path(module, file) : base_name(file);
    named.line = line;
  };
  if (!naming.inlined && !is_written) {
    if (const auto source = naming.lines ? module.line_at(*address) : std::nullopt) {
      set_line(outermost, source->file, source->line);
    }
    return {outermost};
  }
  const std::vector<binary::SourceFrame> levels = module.source_at(*address);
  if (levels.empty()) {
    // A runtime's stubs and its own work have no file.
    if (module.kind() == binary::ModuleKind::runtime) outermost.is_own = false;
    // Where all else has lines, the compiler wrote `main`, as Rust's does.
    if (is_written && outermost.function == "main") outermost.is_own = !module.debug_info();
    return {outermost};
  }

  std::vector<NamedFrame> named;
  named.reserve(levels.size());
  for (const binary::SourceFrame& level : std::span(levels).first(levels.size() - 1)) {
    if (level.function.empty()) continue;
    named.push_back({frame, &module, outermost.symbol, level.function});
    named.back().inlined = true;
    named.back().source = level.source;
    set_line(named.back(), level.file, level.line);
  }
  set_line(outermost, levels.back().file, levels.back().line);
  named.push_back(outermost);
  if (is_written) name_as_written(named, levels.back(), naming.own_code);
  return named;
}

NamedFrame sampled_code_in(std::span<const NamedFrame> functions) {
  NamedFrame code = *std::ranges::find(functions, false, &NamedFrame::inlined);
  code.file = functions.front().file;
  code.file_name = functions.front().file_name;
  code.line = functions.front().line;
  return code;
}

std::span<const NamedFrame> FrameNames::operator[](const profile::Frame& frame) {
  if (const auto number = numbers_.find(frame); number != numbers_.end()) {
    return numbered(number->second);
  }
  std::vector<NamedFrame>& named = unprepared_[frame];
  if (named.empty()) use_distinct_names(named = name_frame(modules_, frame, naming_));
  return named;
}

void FrameNames::prepare(const profile::Snapshot& snapshot) {
  const u64 version = modules_.names_version();
  const bool outdated = std::exchange(version_, version) != version;
  if (outdated || size() > std::max(names_always_kept, 2 * snapshot.stacks.size())) {
    prepared_.clear();
    numbers_.clear();
    numbers_by_stack_.clear();
  }
  unprepared_.clear();

  // A live profile's stacks mostly keep their ids from one snapshot to the next.
  const size_t seen_before = numbers_by_stack_.size();
  numbers_by_stack_.resize(snapshot.stacks.size());
  std::vector<profile::Frame> unnamed;
  for (size_t stack = profile::empty_stack + 1; stack < snapshot.stacks.size(); ++stack) {
    const profile::Frame& frame = snapshot.stacks[stack].frame;
    u32& number = numbers_by_stack_[stack];
    if (stack < seen_before && prepared_[number].only.frame == frame) continue;
    const auto [entry, is_new] = numbers_.try_emplace(frame, numbers_.size());
    if (is_new) unnamed.push_back(frame);
    number = entry->second;
  }
  prepared_.resize(numbers_.size());
  name_from(size() - unnamed.size(), unnamed);
  tell_apart_from(size() - unnamed.size());
}

void FrameNames::tell_apart_from(size_t first) {
  bool changed = false;
  for (Entry& entry : std::span(prepared_).subspan(first)) {
    for (const NamedFrame& code : entry.functions()) {
      functions_.add(code.shown());
      changed |= files_.add(*code.module, code.file);
    }
  }
  changed |= functions_.update();
  for (Entry& entry : std::span(prepared_).subspan(changed ? 0 : first))
    use_distinct_names(entry.functions());
}

void FrameNames::use_distinct_names(std::span<NamedFrame> functions) const {
  for (NamedFrame& code : functions) {
    if (const auto name = functions_.qualified_name_of(code.shown())) code.function = *name;
    if (!naming_.full_paths) code.file_name = files_.name_of(*code.module, code.file);
  }
}

std::vector<NamedFrame> FrameNames::name_leaves(std::span<const profile::Frame> leaves) {
  // The first look-up in a module reads its symbols, so make those side by side.
  FlatSet<binary::ModuleId> seen;
  std::vector<profile::Frame> firsts;
  std::ranges::copy_if(leaves, std::back_inserter(firsts),
                       [&](const profile::Frame& leaf) { return seen.insert(leaf.module).second; });
  parallel_for(firsts.size(), [&](size_t index, size_t /*worker*/) {
    modules_[firsts[index].module].function_at_offset(firsts[index].offset);
  });

  std::vector<NamedFrame> named;
  named.reserve(leaves.size());
  for (const profile::Frame& leaf : leaves) {
    named.push_back(name_frame(modules_, leaf, {.inlined = false}).back());
    functions_.add(named.back().shown());
  }
  functions_.update();
  use_distinct_names(named);
  return named;
}

void FrameNames::name_from(size_t first, const std::vector<profile::Frame>& frames) {
  struct Job {
    binary::ModuleId module;
    u32 index;
    FileOffset offset;
  };
  std::vector<Job> jobs;
  jobs.reserve(frames.size());
  for (u32 index = 0; index < frames.size(); ++index) {
    jobs.push_back({frames[index].module, index, frames[index].offset});
  }
  std::ranges::sort(jobs, {}, [](const Job& job) { return std::pair(job.module, job.offset); });

  const auto name = [&](const Job& job) {
    std::vector<NamedFrame> named = name_frame(modules_, frames[job.index], naming_);
    Entry& entry = prepared_[first + job.index];
    entry.only = named.back();
    if (named.size() > 1) entry.several = std::move(named);
  };
  // The first look into a module loads it, while others that want it wait. So load side by side.
  std::vector<Job> firsts;
  std::ranges::unique_copy(jobs, std::back_inserter(firsts), {}, &Job::module);
  parallel_for(firsts.size(), [&](size_t index, size_t /*worker*/) { name(firsts[index]); });

  const size_t pieces = (jobs.size() + frames_named_together - 1) / frames_named_together;
  parallel_for(pieces, [&](size_t piece, size_t /*worker*/) {
    const size_t end = std::min(jobs.size(), (piece + 1) * frames_named_together);
    for (size_t index = piece * frames_named_together; index < end; ++index) name(jobs[index]);
  });
}

}  // namespace hotline::analysis
