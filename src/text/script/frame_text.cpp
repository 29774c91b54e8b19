#include "text/script/frame_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/calls/frame_names.h"
#include "base/file.h"
#include "base/printable.h"

namespace hotline::text {
namespace {

// A stripped file has the bounds of its functions, but not their names.
bool has_a_name(const binary::Symbol* symbol) {
  return symbol != nullptr && !symbol->linkage_name.empty();
}

std::string offset_in_symbol(const binary::Module& module, const binary::Symbol& symbol,
                             FileOffset offset) {
  // A return address can be one past the end of its segment, so go by the symbol's own offset.
  const std::optional<FileOffset> start = module.offset_of(symbol.start);
  if (module.kind() == binary::ModuleKind::marker || module.kind() == binary::ModuleKind::runtime ||
      !start)
    return "";
  return fmt::format("+{:#x}", offset - *start);
}

std::string script_source_line(const analysis::NamedFrame& named, FileOffset shown) {
  const binary::Module& module = *named.module;
  if (!named.file.empty()) {
    return fmt::format("\n  {}:{}", printable(named.file_name), named.line);
  }
  if (module.kind() == binary::ModuleKind::unknown || module.kind() == binary::ModuleKind::marker) {
    return "";
  }
  const ElfAddress address = module.address_of(shown).value_or(ElfAddress(shown.value));
  return fmt::format("\n  {}[{:x}]", printable(module.name()), address.value);
}

}  // namespace

std::string ScriptFrames::symbol_at(binary::Location location, bool with_offset) const {
  const binary::Module& module = modules_[location.module];
  const std::optional<ElfAddress> address = module.address_of(location.offset);
  const binary::Symbol* symbol = address ? module.function_at(*address) : nullptr;
  if (address && symbol == nullptr) symbol = module.variable_at(*address);
  if (!has_a_name(symbol)) return "[unknown]";
  const std::string name = printable(module.name_of(*symbol));
  return with_offset ? fmt::format("{}+{:#x}", name, *address - symbol->start) : name;
}

std::string ScriptFrames::object_at(binary::Location location) const {
  const binary::Module& module = modules_[location.module];
  const std::string path = printable(module.path());
  if (!fields_.has(ScriptField::dsoff) || module.kind() != binary::ModuleKind::file) {
    return "(" + path + ")";
  }
  const ElfAddress address =
      module.address_of(location.offset).value_or(ElfAddress(location.offset.value));
  return fmt::format("({}+{:#x})", path, address.value);
}

std::vector<std::string> ScriptFrames::describe(const profile::Frame& frame, FileOffset shown,
                                                bool inlined) {
  const bool lines = fields_.has(ScriptField::srcline);
  const bool objects = fields_.has(ScriptField::dso) || fields_.has(ScriptField::dsoff);
  std::vector<std::string> texts;
  for (const analysis::NamedFrame& named : analysis::name_frame(
           modules_, frame,
           {.inlined = inlined, .lines = lines, .full_paths = full_paths_, .as_announced = true})) {
    std::string& text = texts.emplace_back();
    if (fields_.has(ScriptField::sym)) {
      const bool nameless = !named.inlined && !frame.is_signal && !has_a_name(named.symbol);
      if (nameless) note_gap(*named.module, false);
      text += nameless ? " [unknown]" : " " + printable(named.function);
      if (fields_.has(ScriptField::symoff) && has_a_name(named.symbol)) {
        text += offset_in_symbol(*named.module, *named.symbol, shown);
      }
    }
    if (objects && !named.inlined) text += " " + object_at({frame.module, shown});
    if (lines) text += script_source_line(named, shown);
    if (lines && named.file.empty() && has_a_name(named.symbol)) note_gap(*named.module, true);
    if (named.inlined) text += " (inlined)";
  }
  return texts;
}

void ScriptFrames::note_gap(const binary::Module& module, bool of_lines) {
  if (!noted_gaps_.emplace(module.id(), of_lines).second) return;
  const std::optional<binary::Diagnosis> why =
      of_lines ? module.why_no_lines() : module.why_no_names();
  if (!why) return;
  using What = analysis::Missing::What;
  gaps_.push_back(
      {.what = of_lines ? What::lines : What::names, .path = module.path(), .why = *why});
}

std::vector<analysis::Missing> ScriptFrames::gaps() const {
  std::vector<analysis::Missing> sorted = gaps_;
  std::ranges::sort(sorted, {}, [](const analysis::Missing& gap) {
    return std::pair(gap.what, gap.path + ": " + gap.why.reason);
  });
  return sorted;
}

const std::string& ScriptFrames::lone_text(const profile::SampledFrame& sampled) {
  const profile::Frame& frame = sampled.frame;
  // Each process has its code at other addresses.
  constexpr size_t most_lone_texts = 100'000;
  if (lone_texts_.size() == most_lone_texts) lone_texts_.clear();
  const auto [entry, is_new] = lone_texts_.try_emplace(Key{frame, sampled.address.value});
  if (is_new) {
    const auto [name, is_unnamed] = suffixes_.try_emplace(frame);
    if (is_unnamed) name->second = describe(frame, frame.offset, false).back();
    entry->second = fmt::format(" {:16x}{}", sampled.address.value, name->second);
  }
  return entry->second;
}

const std::string& ScriptFrames::stack_lines(const profile::SampledFrame& sampled, bool unwound) {
  const profile::Frame& frame = sampled.frame;
  const FileOffset shown = unwound ? frame.code_offset() : frame.offset;
  // As perf has it: an offset in the file for user code, and an address for the kernel's.
  const bool is_user =
      frame.mode == records::CpuMode::user || frame.mode == records::CpuMode::guest_user;
  const bool is_code = frame.module != binary::ModuleTable::truncated;
  const u64 address = !is_code ? 0 : is_user ? shown.value : sampled.address.value;
  const auto [entry, is_new] = stack_lines_.try_emplace(Key{frame, address});
  if (is_new) {
    for (const std::string& text : describe(frame, shown, inlined_)) {
      entry->second += fmt::format("\t{:16x}{}\n", address, text);
    }
  }
  return entry->second;
}

}  // namespace hotline::text
