#include "analysis/c2c/data_namer.h"

#include <fmt/format.h>

#include "binary/elf_file.h"
#include "binary/types/library_code.h"

namespace hotline::analysis::c2c {
namespace {

constexpr size_t most_traces_remembered = 1 << 14;

// A mapping starts on a page, so its first bytes may belong to the segment before the code.
std::optional<ElfAddress> start_of_code_mapping(const binary::Module& module, FileOffset offset) {
  if (module.kind() != binary::ModuleKind::file) return module.address_of(offset);
  if (module.elf_file() == nullptr) return std::nullopt;
  for (const binary::Segment& segment : module.elf_file()->segments()) {
    if (segment.executable && offset < segment.offset + segment.file_size) {
      return segment.address + (offset - segment.offset);
    }
  }
  return std::nullopt;
}

// How well a name answers "which of my variables is that?".
int merit_of(const TypedAddress& address) {
  const std::optional<DataName> name = PlacedObject{address}.name_at(0);
  if (!name) return 0;
  if (!name->owner.empty()) return 5;
  if (name->path.empty()) return name->field == name->object ? 1 : 2;
  return address.any_element || name->path.ends_with(']') ? 4 : 3;
}

std::string path_from(const TypedAddress& address, const std::string& element,
                      const std::string& inner) {
  if (address.name.empty()) return {};
  if (!address.is_pointer || !element.empty()) return address.name + element + inner;
  if (inner.starts_with('.')) return fmt::format("{}->{}", address.name, inner.substr(1));
  return inner.empty() ? "*" + address.name : address.name + inner;
}

}  // namespace

std::optional<DataName> PlacedObject::name_at(u32 offset) const {
  const i64 position = address.offset + offset;
  std::optional<binary::Part> part;
  if (position >= 0) part = address.type.part_at(position, address.any_element);
  i64 within = position;
  std::string element;
  const bool indexes_itself = part && part->path.find('[') != std::string::npos;
  if (address.is_pointer && address.any_element && !indexes_itself) {
    const auto size = static_cast<i64>(address.type.size().value_or(0));
    if (size <= 0) return std::nullopt;
    within = (position % size + size) % size;
    part = address.type.part_at(within);
    element = "[i]";
  }
  if (!part) return std::nullopt;

  const i64 object_start = offset - within;
  DataName name{.path = path_from(address, element, part->path),
                .type = part->type,
                .object = global ? address.name : address.type.name(),
                .owner = part->owner,
                .owner_size = part->owner_extent.size,
                .owner_start = object_start + static_cast<i64>(part->owner_extent.offset),
                .start = object_start + static_cast<i64>(part->extent.offset),
                .size = part->extent.size,
                .global = global};
  if (!part->owner.empty()) {
    name.field = fmt::format("{}::{}", part->owner, part->member);
  } else if (part->path.empty() && !part->library_member.empty() && address.is_pointer) {
    // The pointer's name may be that of a library type around it: `*p` is no shared_ptr's count.
    name.field = part->library_member;
    name.path.clear();
  } else if (!name.path.empty()) {
    name.field = name.path;
  } else {
    name.field = name.object + part->path;
  }
  return name;
}

binary::Variables* DataNamer::variables_of(const binary::Module& module) {
  if (module.debug_info() == nullptr) return nullptr;
  std::unique_ptr<binary::Variables>& variables = variables_[module.id()];
  if (!variables) variables = std::make_unique<binary::Variables>(module);
  return variables.get();
}

std::optional<DataName> DataNamer::global_name(const sharing::Line& line, u32 offset,
                                               const Chain& chain) {
  if (!line.anchor) return std::nullopt;
  const binary::Module& module = modules_[line.anchor->code.module];
  const std::optional<ElfAddress> code = start_of_code_mapping(module, line.anchor->code.offset);
  if (!code) return std::nullopt;
  const ElfAddress line_start = *code + line.anchor->distance;
  const binary::Symbol* symbol = module.variable_at(line_start + offset);
  if (symbol == nullptr) return std::nullopt;

  const std::string name(module.name_of(*symbol));
  const auto start = static_cast<i64>(symbol->start - line_start);
  if (binary::Variables* variables = variables_of(module)) {
    const auto user = std::ranges::find(chain, module.id(), &profile::Frame::module);
    const auto hint = user == chain.end() ? std::nullopt : module.address_of(user->code_offset());
    if (const std::optional<binary::Type> type = variables->global_at(symbol->start, hint)) {
      if (auto typed = PlacedObject{{*type, -start, name}, true}.name_at(offset)) return typed;
    }
  }
  // With no type, all that is known to be one piece is what the access itself covered.
  const std::string label = start == offset ? name : fmt::format("{}+{}", name, offset - start);
  return DataName{.field = label, .path = label, .object = name, .start = offset, .global = true};
}

DataNamer::Traced DataNamer::trace(const Chain& chain) {
  std::vector<Activation> activations;
  for (const profile::Frame& frame : chain) {
    const std::optional<sharing::CodeAt> code = code_.read(frame.module, frame.code_offset());
    if (!code || frame.is_signal) break;
    const std::optional<size_t> step = frame.is_return
                                           ? code->routine->flow().ending_at(code->address + 1)
                                           : code->routine->flow().starting_at(code->address);
    if (!step || frame.is_return == activations.empty()) break;
    const binary::Module& module = modules_[frame.module];
    // A runtime's own types are of no interest, and its debug information is slow to load.
    binary::Variables* variables =
        binary::is_runtime_library(module) ? nullptr : variables_of(module);
    activations.push_back({&module, variables, code->routine, *step});
  }
  if (activations.empty()) return {};

  Traced traced;
  int best = 0;
  for (const TypedAddress& address : trace_operand(activations)) {
    if (const int merit = merit_of(address); merit > best) {
      best = merit;
      traced = {address, (*activations[0].routine)[activations[0].step].memory->size};
    }
  }
  return traced;
}

std::optional<PlacedObject> DataNamer::pointed_object(sharing::ByteRange bytes,
                                                      const Chain& chain) {
  if (traces_.size() > most_traces_remembered) traces_.clear();
  const auto [entry, added] = traces_.try_emplace(chain);
  if (added) entry->second = trace(chain);
  const Traced& traced = entry->second;
  if (!traced.address) return std::nullopt;
  PlacedObject object{*traced.address};
  // The access may have begun in the line before.
  const int before = bytes.offset == 0 && bytes.size != 0 ? traced.size - bytes.size : 0;
  object.address.offset += before - bytes.offset;
  return object;
}

}  // namespace hotline::analysis::c2c
