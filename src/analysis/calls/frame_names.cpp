#include "analysis/calls/frame_names.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "analysis/attribution/own_code.h"
#include "analysis/calls/address_order.h"
#include "base/file.h"
#include "base/parallel.h"
#include "binary/linkage_name.h"

namespace hotline::analysis {
namespace {

// Neighbouring frames share a unit of debug information, which one thread should load.
constexpr size_t frames_named_together = 128;
// This bounds the names that wait to be kept.
constexpr size_t most_pieces_at_once = 512;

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

profile::Fingerprint fingerprint_of_frame(const profile::Frame& frame) {
  return profile::Fingerprint().followed_by(frame);
}

// Of all but addresses and lines. Texts stay where they are, so their places stand for them.
profile::Fingerprint fingerprint_of_names(std::span<const NamedFrame> functions) {
  const auto word = [](const void* pointer) { return reinterpret_cast<u64>(pointer); };
  profile::Fingerprint fingerprint;
  for (const NamedFrame& code : functions) {
    profile::Frame place = code.frame;
    place.is_return = false;
    if (code.symbol != nullptr && !code.function.empty() && !place.is_signal) place.offset = {};
    fingerprint = fingerprint.followed_by(place)
                      .followed_by(word(code.symbol), word(code.source))
                      .followed_by(word(code.function.data()), word(code.file.data()))
                      .followed_by(code.function.size(), u64{code.inlined} << 1 | u64{code.is_own});
  }
  return fingerprint;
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

namespace {

// `neighbour` may be null. If it is in the same function, that saves finding the name.
std::vector<NamedFrame> name_frame_near(const binary::ModuleTable& modules,
                                        const profile::Frame& frame, Naming naming,
                                        const NamedFrame* neighbour) {
  const binary::Module& module = modules[frame.module];
  if (returns_to_signal_trampoline(module, frame)) {
    return name_frame(modules, {frame.offset, frame.module, frame.mode, false, true}, naming);
  }
  NamedFrame outermost{frame, &module, module.function_at_offset(frame.code_offset())};
  if (frame.is_signal) {
    outermost.function = "[signal frame]";
    return {outermost};
  }
  if (outermost.symbol != nullptr) {
    const bool is_known = neighbour != nullptr && neighbour->symbol == outermost.symbol &&
                          neighbour->source == nullptr && !neighbour->frame.is_signal;
    outermost.function = is_known ? neighbour->function : module.name_of(*outermost.symbol);
  }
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

}  // namespace

std::vector<NamedFrame> name_frame(const binary::ModuleTable& modules, const profile::Frame& frame,
                                   Naming naming) {
  return name_frame_near(modules, frame, naming, nullptr);
}

NamedFrame sampled_code_in(std::span<const NamedFrame> functions) {
  NamedFrame code = *std::ranges::find(functions, false, &NamedFrame::inlined);
  code.file = functions.front().file;
  code.file_name = functions.front().file_name;
  code.line = functions.front().line;
  return code;
}

std::span<const NamedFrame> FrameNames::operator[](const profile::Frame& frame) {
  const u32 number = numbers_.find(fingerprint_of_frame(frame));
  if (number != profile::FingerprintIndex::none) return numbered(number);
  std::vector<NamedFrame>& named = unprepared_[frame];
  if (named.empty()) use_distinct_names(named = name_frame(modules_, frame, naming_));
  return named;
}

void FrameNames::copy_numbered(u32 number, std::vector<NamedFrame>& copy) const {
  const std::span<const NamedFrame> functions = numbered(number);
  copy.assign(functions.begin(), functions.end());
  if (copy.front().frame.is_signal) return;
  for (NamedFrame& code : copy) code.frame = frames_[number].frame;
  copy.front().line = frames_[number].line;
}

void FrameNames::prepare(const profile::Snapshot& snapshot) {
  const u64 version = modules_.names_version();
  const bool outdated = std::exchange(version_, version) != version;
  if (outdated || size() > std::max(names_always_kept, 2 * snapshot.stacks.size())) {
    frames_.clear();
    names_.clear();
    numbers_ = name_numbers_ = {};
    numbers_by_stack_.clear();
  }
  unprepared_.clear();

  // A live profile's stacks mostly keep their ids from one snapshot to the next.
  const size_t seen_before = numbers_by_stack_.size();
  numbers_by_stack_.resize(snapshot.stacks.size());
  const size_t first_frame = size();
  const size_t first_names = name_count();
  constexpr size_t ahead = 8;
  for (size_t stack = profile::empty_stack + 1; stack < snapshot.stacks.size(); ++stack) {
    const profile::Frame& frame = snapshot.stacks[stack].frame;
    if (stack < seen_before && frames_[numbers_by_stack_[stack]].frame == frame) continue;
    if (stack + ahead < snapshot.stacks.size()) {
      numbers_.prefetch(fingerprint_of_frame(snapshot.stacks[stack + ahead].frame));
    }
    u32& number = numbers_[fingerprint_of_frame(frame)];
    if (number == profile::FingerprintIndex::none) {
      number = size();
      frames_.push_back({frame});
    }
    numbers_by_stack_[stack] = number;
  }
  name_from(first_frame);
  tell_apart_from(first_names);
}

void FrameNames::tell_apart_from(size_t first) {
  bool changed = false;
  for (Entry& entry : std::views::drop(names_, first)) {
    for (const NamedFrame& code : entry.functions()) {
      functions_.add(code.shown());
      changed |= files_.add(*code.module, code.file);
    }
  }
  changed |= functions_.update();
  for (Entry& entry : std::views::drop(names_, changed ? 0 : first))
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

void FrameNames::name_from(size_t first) {
  std::vector<u32> order = numbers_by_address(
      size() - first, [&](size_t index) -> const auto& { return frames_[first + index].frame; });
  for (u32& number : order) number += first;

  // The first look into a module loads it, while others that want it wait. So load side by side.
  std::vector<u32> firsts;
  std::ranges::unique_copy(order, std::back_inserter(firsts), {},
                           [this](u32 number) { return frames_[number].frame.module; });
  parallel_for(firsts.size(), [&](size_t index, size_t /*worker*/) {
    name_frame(modules_, frames_[firsts[index]].frame, naming_);
  });

  for (std::span<const u32> rest = order; !rest.empty();) {
    std::vector<std::span<const u32>> pieces;
    for (; !rest.empty() && pieces.size() < most_pieces_at_once;
         rest = rest.subspan(pieces.back().size())) {
      pieces.push_back(rest.first(std::min(rest.size(), frames_named_together)));
    }
    std::vector<std::vector<Entry>> entries(pieces.size());
    parallel_for(pieces.size(), [&](size_t piece, size_t /*worker*/) {
      entries[piece] = name_in_order(pieces[piece]);
    });
    for (size_t piece = 0; piece < pieces.size(); ++piece) {
      std::vector<u32> kept;
      for (Entry& entry : entries[piece]) kept.push_back(keep(std::move(entry)));
      for (const u32 number : pieces[piece]) frames_[number].names = kept[frames_[number].names];
    }
  }
}

// It leaves in each frame an index of the result.
std::vector<FrameNames::Entry> FrameNames::name_in_order(std::span<const u32> numbers) {
  for (const u32 number : numbers) __builtin_prefetch(&frames_[number]);
  std::vector<Entry> entries;
  profile::Fingerprint last;
  for (const u32 number : numbers) {
    Prepared& prepared = frames_[number];
    std::vector<NamedFrame> named = name_frame_near(
        modules_, prepared.frame, naming_, entries.empty() ? nullptr : &entries.back().only);
    prepared.line = named.front().line;
    const profile::Fingerprint fingerprint = fingerprint_of_names(named);
    if (std::exchange(last, fingerprint) != fingerprint || grain_ == Grain::address) {
      entries.push_back({named.back()});
      if (named.size() > 1) entries.back().several = std::move(named);
    }
    prepared.names = entries.size() - 1;
  }
  return entries;
}

u32 FrameNames::keep(Entry entry) {
  if (grain_ == Grain::function) {
    u32& number = name_numbers_[fingerprint_of_names(entry.functions())];
    if (number != profile::FingerprintIndex::none) return number;
    number = names_.size();
  }
  names_.push_back(std::move(entry));
  return names_.size() - 1;
}

}  // namespace hotline::analysis
