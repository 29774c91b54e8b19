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
constexpr int merit_of_a_member = 5;
int merit_of(const Placement& placement) {
  const std::optional<DataName> name = name_near(placement, 0, 0);
  if (!name) return 0;
  if (!name->owner.empty()) return merit_of_a_member;
  // A library's pointer to bytes may point at anything.
  if (name->path.empty()) {
    return placement.type->size() == 1 ? 0 : name->field.starts_with(name->object) ? 1 : 2;
  }
  return name->path.ends_with(']') ? 4 : 3;
}

std::string path_from(const Placement& placement, const std::string& inner) {
  const std::string& name = placement.name;
  if (name.empty()) return {};
  if (placement.is_element) return name + "[i]" + inner;
  if (!placement.is_pointer) return name + inner;
  if (inner.starts_with('.')) return fmt::format("{}->{}", name, inner.substr(1));
  return inner.empty() ? "*" + name : name + inner;
}

}  // namespace

std::optional<DataName> name_near(const Placement& placement, i64 distance, u32 offset) {
  const std::optional<binary::Part> part = placement.part(distance);
  if (!part) return std::nullopt;
  const i64 object_start = offset - (placement.offset + distance);
  DataName name{.path = path_from(placement, part->path),
                .type = part->type,
                .object = placement.is_global ? placement.name : placement.type->name(),
                .owner = part->owner,
                .start = object_start + static_cast<i64>(part->extent.offset),
                .size = part->extent.size,
                .global = placement.is_global};
  if (!part->owner.empty()) {
    const binary::Enclosure& owner = part->structures.back();
    name.field = fmt::format("{}::{}", part->owner, part->member);
    name.owner_size = owner.type->size();
    if (placement.is_exact || !part->member.ends_with(']')) {
      name.owner_start = object_start + static_cast<i64>(owner.start);
    }
  } else if (part->path.empty() && !part->library_member.empty() && placement.is_pointer &&
             !placement.is_element) {
    // The pointer's name may be that of a library type around it: `*p` is no shared_ptr's count.
    name.field = part->library_member;
    name.path.clear();
  } else if (!name.path.empty()) {
    name.field = name.path;
    // Plain values are better known by their variable than by their type.
    name.object = placement.name;
  } else {
    name.field = name.object + (placement.is_element ? "[i]" : "") + part->path;
  }
  return name;
}

std::string_view DataNamer::callee_of(const binary::Module& module, const isa::x86::Step& step) {
  using isa::x86::Transfer;
  if (step.transfer == Transfer::none || step.transfer == Transfer::branch) return {};
  if (step.destination) {
    const binary::Symbol* function = module.function_at(*step.destination);
    const bool is_entry = function != nullptr && function->start == *step.destination;
    return is_entry ? module.name_of(*function) : "";
  }
  if (!step.memory || !step.memory->address.in_image) return {};
  AddressNamer& addresses = addresses_.try_emplace(module.id(), modules_, module).first->second;
  std::string slot = addresses.data_at(ElfAddress(step.memory->address.displacement)).name;
  return slot.ends_with("@got") ? module.keep(std::move(slot)) : "";
}

binary::Variables* DataNamer::variables_of(const binary::Module& module) {
  if (module.debug_info() == nullptr) return nullptr;
  std::unique_ptr<binary::Variables>& variables = variables_[module.id()];
  if (!variables) variables = std::make_unique<binary::Variables>(module);
  return variables.get();
}

std::optional<GlobalByte> DataNamer::global_at(const std::optional<sharing::ImageAnchor>& anchor,
                                               u32 offset, const Chain& chain) {
  if (!anchor) return std::nullopt;
  const binary::Module& module = modules_[anchor->code.module];
  const std::optional<ElfAddress> code = start_of_code_mapping(module, anchor->code.offset);
  if (!code) return std::nullopt;
  const ElfAddress address = *code + anchor->distance + offset;
  const binary::Symbol* symbol = module.variable_at(address);
  if (symbol == nullptr) return std::nullopt;

  GlobalByte byte{std::string(module.name_of(*symbol)), address - symbol->start};
  if (binary::Variables* variables = variables_of(module)) {
    const auto user = std::ranges::find(chain, module.id(), &profile::Frame::module);
    const auto hint = user == chain.end() ? std::nullopt : module.address_of(user->code_offset());
    const Placement placement{.type = variables->global_at(symbol->start, hint),
                              .offset = static_cast<i64>(byte.offset),
                              .name = byte.name,
                              .is_global = true};
    if (placement.type != nullptr && placement.part()) byte.placement = placement;
  }
  return byte;
}

DataNamer::Traced DataNamer::trace(const Chain& chain, isa::x86::Register argument) {
  std::vector<Activation> activations;
  for (const profile::Frame& frame : chain) {
    const std::optional<sharing::CodeAt> code = code_.read(frame.module, frame.code_offset());
    if (!code || frame.is_signal) break;
    const std::optional<size_t> step = frame.is_return
                                           ? code->routine->flow().ending_at(code->address + 1)
                                           : code->routine->flow().starting_at(code->address);
    const bool must_be_call = !activations.empty() || argument != isa::x86::no_register;
    if (!step || frame.is_return != must_be_call) break;
    const binary::Module& module = modules_[frame.module];
    // A runtime's own types are of no interest, and its debug information is slow to load.
    binary::Variables* variables =
        binary::is_runtime_library(module) ? nullptr : variables_of(module);
    const auto routine_at = [this, id = frame.module](ElfAddress start) {
      return code_.routine_at(id, start);
    };
    activations.push_back({&module, variables, code->routine, *step, routine_at});
  }
  if (activations.empty()) return {};
  const isa::x86::Step& access = (*activations[0].routine)[activations[0].step];
  if (argument != isa::x86::no_register)
    return {trace_argument(activations, argument), {.size = 1}};
  return {trace_operand(activations), access.memory.value_or(isa::x86::MemoryOperand())};
}

const DataNamer::Traced& DataNamer::traced(const Chain& chain, isa::x86::Register argument) {
  if (traces_.size() > most_traces_remembered) traces_.clear();
  const auto [entry, added] = traces_.try_emplace(chain);
  if (added) entry->second = trace(chain, argument);
  return entry->second;
}

std::string_view DataNamer::callee_at(const profile::Frame& frame) {
  const auto code = frame.is_return ? code_.read(frame.module, frame.code_offset()) : std::nullopt;
  const auto step = code ? code->routine->flow().ending_at(code->address + 1) : std::nullopt;
  return step ? callee_of(modules_[frame.module], (*code->routine)[*step]) : "";
}

std::vector<Placement> DataNamer::passed_in(isa::x86::Register argument, const Chain& chain) {
  std::vector<Placement> placements;
  const Traced& call = traced(chain, argument);
  for (const TypedAddress& address : call.addresses) {
    if (auto placement = place(address, call.access, nullptr)) placements.push_back(*placement);
  }
  return placements;
}

// Callers are slow to read, and mostly not needed.
std::optional<Placement> DataNamer::pointed_to(const Chain& chain,
                                               const sharing::Witness* witness) {
  std::optional<Placement> best;
  int best_merit = 0;
  for (const Chain& asked : {Chain{chain.front()}, chain}) {
    const auto& [addresses, access] = traced(asked);
    for (const TypedAddress& address : addresses) {
      const std::optional<Placement> placement = place(address, access, witness);
      if (const int merit = placement ? merit_of(*placement) : 0; merit > best_merit) {
        best_merit = merit;
        best = placement;
      }
      if (best_merit == merit_of_a_member) return best;
    }
  }
  return best;
}

}  // namespace hotline::analysis::c2c
