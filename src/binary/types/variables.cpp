#include "binary/types/variables.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include <dwarf.h>

#include "base/bytes.h"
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

// Go's linker gives single expressions a form that libdw refuses to evaluate.
Bytes bytes_of_expression(Dwarf_Attribute& attribute) {
  Dwarf_Block block;
  return dwarf_formblock(&attribute, &block) == 0 ? Bytes(block.data, block.length) : Bytes();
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
  if (const Bytes bytes = bytes_of_expression(location);
      bytes.size() == 1 + sizeof(u64) && bytes[0] == DW_OP_addr) {
    return ElfAddress(load<u64>(&bytes[1]));
  }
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

// A sum of multiples of registers, by their numbers, and of a constant.
using RegisterSum = std::map<std::optional<unsigned>, u64>;

// False if the result would be no such sum.
bool combine(RegisterSum& left, u8 atom, RegisterSum& right) {
  if (atom == DW_OP_plus || atom == DW_OP_minus) {
    for (const auto& [key, factor] : right) left[key] += atom == DW_OP_plus ? factor : -factor;
    return true;
  }
  if (right.size() != 1 || (atom != DW_OP_mul && atom != DW_OP_shl)) return false;
  const u64 operand = right[std::nullopt];
  for (auto& [key, factor] : left) factor *= atom == DW_OP_mul ? operand : u64{1} << (operand & 63);
  return true;
}

std::optional<RegisterSum> evaluate_sum(Operations operations) {
  std::vector<RegisterSum> stack;
  const auto constant = [](u64 value) { return RegisterSum{{std::nullopt, value}}; };
  for (const Dwarf_Op& operation : operations) {
    const u8 atom = operation.atom;
    if (const std::optional<unsigned> number = numbered(operation, DW_OP_breg0)) {
      stack.push_back({{std::nullopt, operation.number}, {number, 1}});
    } else if (const std::optional<unsigned> literal = numbered(operation, DW_OP_lit0)) {
      stack.push_back(constant(*literal));
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
      stack.push_back(constant(operation.number));
    } else if (atom == DW_OP_plus_uconst && !stack.empty()) {
      stack.back()[std::nullopt] += operation.number;
    } else if (stack.size() >= 2 && combine(stack[stack.size() - 2], atom, stack.back())) {
      stack.pop_back();
    } else {
      return std::nullopt;
    }
  }
  return stack.size() == 1 ? std::optional(stack.front()) : std::nullopt;
}

bool locate_by_sum(Local& local, Operations operations) {
  std::optional<RegisterSum> sum = evaluate_sum(operations);
  if (!sum) return false;
  local.displacement = static_cast<i64>(sum->extract(std::nullopt).mapped());
  const auto base = std::ranges::find_if(*sum, [](const auto& term) { return term.second == 1; });
  if (base == sum->end() || sum->size() > 2) return false;
  local.dwarf_register = *sum->extract(base).key();
  for (const auto& [index, factor] : *sum) {
    local.dwarf_index = *index;
    local.scale = static_cast<i64>(factor);
  }
  return true;
}

// Fills in where `local` is, if the expression is one of the simple kinds.
bool locate_piece(Local& local, Dwarf_Attribute& location, Operations piece,
                  const std::optional<FrameBase>& frame_base) {
  const bool is_value = !piece.empty() && piece.back().atom == DW_OP_stack_value;
  local.place = is_value ? Local::Place::in_register : Local::Place::in_memory;
  local.displacement = local.scale = 0;
  if (is_value) piece = piece.first(piece.size() - 1);
  if (piece.size() != 1) return locate_by_sum(local, piece);
  const Dwarf_Op& operation = piece.front();
  std::optional<unsigned> number;
  // Go names the canonical frame address only where that is the frame's base.
  if ((operation.atom == DW_OP_fbreg || operation.atom == DW_OP_call_frame_cfa) && frame_base) {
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

Variables::Variables(const Module& module)
    : module_(module), info_(*module.debug_info()), types_(info_) {}

std::optional<FrameBase> Variables::canonical_frame(ElfAddress instruction) {
  if (const ElfFile* file = module_.elf_file(); !frames_ && file != nullptr) {
    // Go has only .debug_frame.
    using enum CfiTable::Source;
    frames_.emplace(*file, file->find_section(".eh_frame") != nullptr ? eh_frame : debug_frame);
  }
  if (!frames_) return std::nullopt;
  const CfiTable::Row row = frames_->row_at(instruction);
  Dwarf_Op* rule = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(row.get(), &rule, &count) != 0 || count != 1 || rule->atom != DW_OP_bregx) {
    return std::nullopt;
  }
  return FrameBase{static_cast<unsigned>(rule->number), static_cast<i64>(rule->number2)};
}

std::optional<FrameBase> Variables::frame_base(Dwarf_Die function, ElfAddress instruction) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&function, DW_AT_frame_base, &attribute) == nullptr) return std::nullopt;
  if (const Bytes bytes = bytes_of_expression(attribute);
      bytes.size() == 1 && bytes[0] == DW_OP_call_frame_cfa) {
    return canonical_frame(instruction);
  }
  const Operations base = expression_at(&attribute, instruction);
  if (base.size() != 1) return std::nullopt;
  const std::optional<unsigned> number = numbered(base[0], DW_OP_reg0);
  return number ? std::optional(FrameBase{*number, 0}) : std::nullopt;
}

void Variables::add_locals(const DebugInfo::Session& session, Dwarf_Die scope,
                           ElfAddress instruction, const std::optional<FrameBase>& base,
                           std::vector<Local>& locals, int depth) {
  for (Dwarf_Die child : dies::children_of(scope)) {
    const int tag = dies::tag_of(child);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
      // A block that has no addresses of its own is as wide as its parent.
      const bool bounded =
          dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
      if (depth < dies::deepest_nesting &&
          (!bounded || dwarf_haspc(&child, instruction.value) == 1)) {
        add_locals(session, child, instruction, base, locals, depth + 1);
      }
    }
    Dwarf_Attribute location;
    if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) continue;
    Operations rest = expression_at(dwarf_attr(&child, DW_AT_location, &location), instruction);
    const Type* type = rest.empty() ? nullptr : types_.type_of(session, child);
    if (type == nullptr) continue;
    Local local{dies::own_name(child), type, dies::is_from_library_file(child).value_or(false)};
    while (!rest.empty()) {
      const auto end = std::ranges::find(rest, u8{DW_OP_piece}, &Dwarf_Op::atom);
      local.piece.size = end != rest.end() ? end->number : type->size();
      if (locate_piece(local, location, {rest.begin(), end}, base)) locals.push_back(local);
      if (end == rest.end()) break;
      local.piece.offset += end->number;
      rest = {end + 1, rest.end()};
    }
  }
}

std::span<const Local> Variables::locals_at(ElfAddress instruction) {
  const auto [entry, is_new] = locals_.try_emplace(instruction);
  if (!is_new) return entry->second;
  const DebugInfo::Session session = info_.session();
  const std::vector<Dwarf_Die> scopes = session.scopes_at(instruction);
  if (scopes.empty()) return {};
  add_locals(session, scopes.back(), instruction, frame_base(scopes.back(), instruction),
             entry->second, 0);
  return entry->second;
}

void Variables::index_globals(Dwarf_Die scope, int depth) {
  if (depth == 0 && !indexed_units_.insert(scope.addr).second) return;
  for (const Dwarf_Die& child : dies::children_of(scope)) {
    const int tag = dies::tag_of(child);
    if (tag == DW_TAG_variable) {
      if (const auto address = fixed_address_of(child)) globals_.emplace(*address, child);
    }
    const bool may_hold =
        tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
    if (may_hold && depth < dies::deepest_nesting) index_globals(child, depth + 1);
  }
}

const Type* Variables::global_at(ElfAddress start, std::optional<ElfAddress> user) {
  const DebugInfo::Session session = info_.session();
  if (const auto unit = user ? session.unit_at(*user) : std::nullopt) index_globals(*unit, 0);
  if (!globals_.contains(start) && !all_indexed_) {
    for (const Dwarf_Die& unit : session.units()) {
      index_globals(unit, 0);
      if (globals_.contains(start)) break;
    }
    all_indexed_ = !globals_.contains(start);
  }
  const auto found = globals_.find(start);
  return found != globals_.end() ? types_.type_of(session, found->second) : nullptr;
}

const Type* Variables::result_of_function(ElfAddress start) {
  const DebugInfo::Session session = info_.session();
  const std::vector<Dwarf_Die> scopes = session.scopes_at(start);
  return scopes.empty() ? nullptr : types_.type_of(session, scopes.back());
}

}  // namespace hotline::binary
