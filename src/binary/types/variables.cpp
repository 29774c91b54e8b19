#include "binary/types/variables.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include <dwarf.h>

#include "binary/elf/cfi_limits.h"
#include "binary/elf/section_image.h"
#include "binary/types/dies.h"

namespace hotline::binary {
namespace {

using Operations = std::span<const Dwarf_Op>;

Operations expression_at(Dwarf_Attribute* attribute, ElfAddress instruction) {
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation_addr(attribute, instruction.value, &operations, &count, 1) != 1) return {};
  return {operations, count};
}

std::optional<unsigned> numbered(const Dwarf_Op& operation, unsigned first_atom) {
  const unsigned number = operation.atom - first_atom;
  return number < 32 ? std::optional(number) : std::nullopt;
}

std::optional<unsigned> register_on_entry(Dwarf_Attribute& location, const Dwarf_Op& operation) {
  if (operation.atom != DW_OP_entry_value && operation.atom != DW_OP_GNU_entry_value) return {};
  Dwarf_Attribute inner;
  if (dwarf_getlocation_attr(&location, &operation, &inner) != 0) return {};
  const Operations operations = expression_at(&inner, {});
  return operations.size() == 1 ? numbered(operations[0], DW_OP_reg0) : std::nullopt;
}

std::optional<ElfAddress> fixed_address_of(Dwarf_Die variable) {
  Dwarf_Attribute location;
  if (dwarf_attr(&variable, DW_AT_location, &location) == nullptr) return std::nullopt;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation(&location, &operations, &count) != 0 || count != 1) return std::nullopt;
  if (operations->atom == DW_OP_addr) return ElfAddress(operations->number);
  if (operations->atom != DW_OP_addrx && operations->atom != DW_OP_GNU_addr_index) return {};
  Dwarf_Attribute entry;
  Dwarf_Addr address = 0;
  if (dwarf_getlocation_attr(&location, operations, &entry) != 0 ||
      dwarf_formaddr(&entry, &address) != 0) {
    return std::nullopt;
  }
  return ElfAddress(address);
}

// Fills in where `local` is, if the expression is one of the simple kinds.
bool locate_piece(Local& local, Dwarf_Attribute& location, Operations piece,
                  const std::optional<FrameBase>& frame_base) {
  const bool is_value = !piece.empty() && piece.back().atom == DW_OP_stack_value;
  if (piece.size() != (is_value ? 2 : 1)) return false;
  const Dwarf_Op& operation = piece.front();
  local.place = is_value ? Local::Place::in_register : Local::Place::in_memory;
  local.displacement = 0;
  std::optional<unsigned> number;
  if (operation.atom == DW_OP_fbreg && frame_base) {
    number = frame_base->dwarf_register;
    local.displacement = static_cast<i64>(frame_base->displacement + operation.number);
  } else if (number = numbered(operation, DW_OP_breg0); number) {
    local.displacement = static_cast<i64>(operation.number);
  } else if (number = numbered(operation, DW_OP_reg0); number) {
    local.place = Local::Place::in_register;
  } else if (is_value) {
    number = register_on_entry(location, operation);
    local.place = Local::Place::on_entry;
  }
  local.dwarf_register = number.value_or(0);
  return number.has_value();
}

}  // namespace

Variables::Variables(const Module& module) : module_(module), info_(*module.debug_info()) {}

Variables::~Variables() {
  if (frames_ != nullptr) dwarf_cfi_end(frames_);
}

std::optional<FrameBase> Variables::canonical_frame(ElfAddress instruction) {
  if (!frame_image_ && module_.elf_file() != nullptr) {
    const ElfFile& file = *module_.elf_file();
    std::vector<std::string_view> sections;
    const Section* table = file.find_section(".eh_frame");
    if (table != nullptr && entries_within_limits(file, *table)) sections.push_back(table->name);
    frame_image_ = std::make_unique<SectionImage>(file, sections);
    frames_ = dwarf_getcfi_elf(frame_image_->handle());
  }
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(frames_, instruction.value, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
  Dwarf_Op* rule = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &rule, &count) != 0 || count != 1 || rule->atom != DW_OP_bregx) {
    return std::nullopt;
  }
  return FrameBase{static_cast<unsigned>(rule->number), static_cast<i64>(rule->number2)};
}

std::optional<FrameBase> Variables::frame_base(Dwarf_Die function, ElfAddress instruction) {
  Dwarf_Attribute attribute;
  const Operations base =
      expression_at(dwarf_attr(&function, DW_AT_frame_base, &attribute), instruction);
  if (base.size() != 1) return std::nullopt;
  if (base[0].atom == DW_OP_call_frame_cfa) return canonical_frame(instruction);
  const std::optional<unsigned> number = numbered(base[0], DW_OP_reg0);
  return number ? std::optional(FrameBase{*number, 0}) : std::nullopt;
}

void Variables::add_locals(Dwarf_Die scope, ElfAddress instruction,
                           const std::optional<FrameBase>& base, std::vector<Local>& locals,
                           int depth) const {
  for (Dwarf_Die child : dies::children_of(scope)) {
    const int tag = dies::tag_of(child);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
      // A block that has no addresses of its own is as wide as its parent.
      const bool bounded =
          dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
      if (depth < dies::deepest_nesting &&
          (!bounded || dwarf_haspc(&child, instruction.value) == 1)) {
        add_locals(child, instruction, base, locals, depth + 1);
      }
    }
    Dwarf_Attribute location;
    if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) continue;
    Operations rest = expression_at(dwarf_attr(&child, DW_AT_location, &location), instruction);
    const std::optional<Dwarf_Die> type = dies::type_of(child);
    if (!type) continue;
    Local local{dies::own_name(child), Type(info_, *type)};
    while (!rest.empty()) {
      const auto end = std::ranges::find(rest, u8{DW_OP_piece}, &Dwarf_Op::atom);
      // Only a whole variable in memory has its other bytes beside it.
      if (locate_piece(local, location, {rest.begin(), end}, base) &&
          (end == rest.end() || local.place != Local::Place::in_memory)) {
        locals.push_back(local);
      }
      if (end == rest.end()) break;
      local.piece_offset += end->number;
      rest = {end + 1, rest.end()};
    }
  }
}

std::vector<Local> Variables::locals_at(ElfAddress instruction) {
  const DebugInfo::Session session = info_.session();
  const std::vector<Dwarf_Die> scopes = session.scopes_at(instruction);
  std::vector<Local> locals;
  if (scopes.empty()) return locals;
  add_locals(scopes.back(), instruction, frame_base(scopes.back(), instruction), locals, 0);
  return locals;
}

void Variables::index_globals(Dwarf_Die scope, int depth) {
  if (depth == 0 && !indexed_units_.insert(scope.addr).second) return;
  for (const Dwarf_Die& child : dies::children_of(scope)) {
    const int tag = dies::tag_of(child);
    if (tag == DW_TAG_variable) {
      const std::optional<ElfAddress> address = fixed_address_of(child);
      if (const auto type = address ? dies::type_of(child) : std::nullopt) {
        global_types_.emplace(*address, *type);
      }
    }
    const bool may_hold =
        tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
    if (may_hold && depth < dies::deepest_nesting) index_globals(child, depth + 1);
  }
}

std::optional<Type> Variables::global_at(ElfAddress start, std::optional<ElfAddress> user) {
  const DebugInfo::Session session = info_.session();
  if (const auto unit = user ? session.unit_at(*user) : std::nullopt) index_globals(*unit, 0);
  if (!global_types_.contains(start) && !all_indexed_) {
    for (const Dwarf_Die& unit : session.units()) {
      index_globals(unit, 0);
      if (global_types_.contains(start)) break;
    }
    all_indexed_ = !global_types_.contains(start);
  }
  const auto found = global_types_.find(start);
  if (found == global_types_.end()) return std::nullopt;
  return Type(info_, found->second);
}

std::optional<Type> Variables::result_of_function(ElfAddress start) const {
  const DebugInfo::Session session = info_.session();
  const std::vector<Dwarf_Die> scopes = session.scopes_at(start);
  const std::optional<Dwarf_Die> type =
      scopes.empty() ? std::nullopt : dies::type_of(scopes.back());
  return type ? std::optional(Type(info_, *type)) : std::nullopt;
}

}  // namespace hotline::binary
