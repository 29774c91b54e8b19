#include "binary/dwarf/dwarf_file.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/parallel.h"
#include "binary/linkage_name.h"

namespace hotline::binary::dwarf {
namespace {

// Lines are still there, so nothing else would tell the user.
void note_damaged_entries(const ElfFile& file, const Context& context, std::string_view what) {
  file.note_damage(".debug_info", what);
  context.notices.add(Severity::note, *file.damage() + "; inlined calls may be missing");
}

}  // namespace

DwarfFile::DwarfFile(const ElfFile& file, Place origin, const Context& context)
    : file_(file),
      origin_(std::move(origin)),
      context_(context),
      code_(file),
      names_(context.options.demangle) {}

std::optional<SourceLine> DwarfFile::line_at(ElfAddress address) const {
  const std::optional<LineIndex::Row> row = lines().index.row_at(address.value);
  const SourceFile* file = row ? source_file(row->program, row->file, nullptr) : nullptr;
  if (file == nullptr) return std::nullopt;
  // Before DWARF 5, only the unit knows the folder that a path is relative to.
  const LineProgram& program = lines().index.programs()[row->program];
  if (!program.has_full_paths() && !file->path.starts_with('/')) {
    const auto unit = units().by_line_program.find(program.offset());
    if (unit != units().by_line_program.end())
      file = source_file(row->program, row->file, unit->second.unit);
    if (file == nullptr) return std::nullopt;
  }
  return SourceLine{file->path, row->line};
}

std::vector<SourceFrame> DwarfFile::source_at(ElfAddress address) const {
  if (units_.peek() == nullptr) {
    parallel_for(2, [this](size_t task, size_t /*worker*/) {
      task == 0 ? static_cast<void>(units()) : static_cast<void>(lines());
    });
  }
  const std::optional<LineIndex::Row> row = lines().index.row_at(address.value);
  if (!row) return {};
  const Position position = find_scope(row->program, address);
  const auto frame = [&](const SourceFunction* function, u32 file_number, u32 line) {
    const SourceFile* file = source_file(row->program, file_number,
                                         position.unit != nullptr ? position.unit->unit : nullptr);
    const std::string_view name = function != nullptr ? function->name : "";
    return file != nullptr ? SourceFrame{name, file->path, line, file->md5, function}
                           : SourceFrame{.function = name, .source = function};
  };
  if (position.scope == nullptr) return {frame(nullptr, row->file, row->line)};

  const UnitIndex& index = index_of(*position.unit);
  std::vector<SourceFrame> frames{frame(function_of(index, *position.scope), row->file, row->line)};
  for (const Scope* inlined = position.scope;
       const Scope* caller = index.scopes.caller_of(*inlined); inlined = caller) {
    frames.push_back(frame(function_of(index, *caller), inlined->call_file, inlined->call_line));
  }
  return frames;
}

std::optional<Diagnosis> DwarfFile::why_incomplete() const {
  if (const std::optional<std::string> damage = file_.damage()) {
    return Diagnosis{.reason = *damage, .remedy = "rebuild or reinstall that file"};
  }
  const Diagnosis* missing = missing_companion_.peek();
  return missing != nullptr ? std::optional(*missing) : std::nullopt;
}

DwarfFile::Entries DwarfFile::entries_at(ElfAddress address) const {
  const std::optional<LineIndex::Row> row = lines().index.row_at(address.value);
  const Position position = row ? find_scope(row->program, address) : Position();
  if (position.unit == nullptr) return {};
  Entries entries{position.unit->unit};
  const ScopeIndex& scopes = index_of(*position.unit).scopes;
  for (const Scope* scope = position.scope; scope != nullptr; scope = scopes.caller_of(*scope)) {
    entries.scopes.push_back(scope->entry);
  }
  return entries;
}

std::vector<const Unit*> DwarfFile::units_with_code() const {
  std::vector<const Unit*> list;
  for (const auto& [program, code_unit] : units().by_line_program) list.push_back(code_unit.unit);
  return list;
}

std::vector<const ElfFile*> DwarfFile::split_files() const {
  std::vector<const ElfFile*> files;
  for (const auto& [program, code] : units().by_line_program) {
    if (!code.unit->root().split_file.empty()) files.push_back(index_of(code).split.file.get());
  }
  if (const auto* package = package_.peek()) files.push_back(package->get());
  std::erase(files, nullptr);
  return files;
}

const ElfFile* DwarfFile::split_file_of(const Unit& skeleton) const {
  const auto found = units().by_line_program.find(*skeleton.root().line_program);
  return index_of(found->second).split.file.get();
}

const DwarfFile::Lines& DwarfFile::lines() const {
  return lines_.get([this] {
    Lines lines{LineIndex(file_.bytes_of(".debug_line"), code_)};
    if (!lines.index.is_complete()) file_.note_damage(".debug_line", "A line table is damaged");
    lines.files = decltype(lines.files)(lines.index.programs().size());
    lines.files_in_full = decltype(lines.files)(lines.index.programs().size());
    return lines;
  });
}

// Lines are still there, so nothing else would tell the user.
void DwarfFile::note_missing(const Diagnosis& missing) const {
  missing_companion_.get([&] {
    context_.notices.add(
        Severity::note,
        fmt::format("in {}, {} (searched {}); {}", base_name(origin_.path), missing.reason,
                    fmt::join(missing.searched, "; "), missing.remedy));
    return missing;
  });
}

const CommonFile& DwarfFile::common() const {
  return common_.get([this] {
    CommonFile common = find_common_file(file_, origin_, context_);
    if (common.is_needed && !common.file) {
      note_missing(
          {"the common debug file that dwz made was not found, so inlined calls lack names",
           common.search.searched(), "install the whole debug package"});
    }
    return common;
  });
}

const DwarfFile::Units& DwarfFile::units() const {
  return units_.get([this] { return read_units(); });
}

DwarfFile::Units DwarfFile::read_units() const {
  Units units;
  Sections sections = read_unit_sections(file_);
  if (common_file() != nullptr) {
    units.common = std::make_unique<UnitSet>(read_unit_sections(*common_file()));
    sections.common = units.common.get();
  }
  units.own = std::make_unique<UnitSet>(sections);
  if (!units.own->is_complete()) {
    note_damaged_entries(file_, context_, "A unit's header is damaged");
  }
  for (const Unit& unit : units.own->units()) {
    try {
      const UnitRoot& root = unit.root();
      if (root.line_program &&
          (root.tag == DW_TAG_compile_unit || root.tag == DW_TAG_skeleton_unit)) {
        units.by_line_program
            .emplace(std::piecewise_construct, std::tuple(*root.line_program), std::tuple())
            ->second.unit = &unit;
      }
    } catch (const Malformed& error) {
      note_damaged_entries(file_, context_, error.what());
    }
  }
  return units;
}

const DwarfFile::UnitIndex& DwarfFile::index_of(const CodeUnit& unit) const {
  return unit.index.get([&] {
    UnitIndex index{.entries = unit.unit};
    try {
      if (!unit.unit->root().split_file.empty()) {
        const auto& package = package_.get([this] { return find_package(origin_); });
        index.split = find_split_unit(*unit.unit, package.get(), origin_);
        if (index.split.unit != nullptr) {
          index.entries = index.split.unit;
        } else {
          note_missing({"a .dwo file was not found, so inlined calls are missing",
                        index.split.search.searched(),
                        "put the .dwo files, or a .dwp package, beside the binary"});
        }
      }
      index.scopes = ScopeIndex(*index.entries, code_);
    } catch (const Malformed& error) {
      note_damaged_entries(file_, context_, error.what());
    }
    return index;
  });
}

// Units share a line program only when they went through an assembler together.
DwarfFile::Position DwarfFile::find_scope(u32 program, ElfAddress address) const {
  const auto [first, last] =
      units().by_line_program.equal_range(lines().index.programs()[program].offset());
  for (const auto& [offset, unit] : std::ranges::subrange(first, last)) {
    if (const Scope* scope = index_of(unit).scopes.innermost_at(address.value)) {
      return {&unit, scope};
    }
  }
  return {first != last ? &first->second : nullptr};
}

const SourceFile* DwarfFile::source_file(u32 program, u32 number, const Unit* unit) const {
  const LineProgram& table = lines().index.programs()[program];
  const bool needs_unit = unit != nullptr && !table.has_full_paths();
  const auto text_of = [this](const Value& value) {
    if (value.form == DW_FORM_string) return hotline::text_of(value.bytes);
    const char* section = value.form == DW_FORM_line_strp ? ".debug_line_str"
                          : value.form == DW_FORM_strp    ? ".debug_str"
                                                          : "";
    return string_at(file_.bytes_of(section), value.number);
  };
  const auto read_files = [&]() -> std::vector<SourceFile> {
    try {
      return table.read_files(text_of, needs_unit ? unit->root().compilation_folder : "");
    } catch (const Malformed& error) {
      file_.note_damage(".debug_line", error.what());
      return {};
    }
  };
  const auto& files = (needs_unit ? lines().files_in_full : lines().files)[program].get(read_files);
  return number < files.size() && !files[number].path.empty() ? &files[number] : nullptr;
}

const SourceFunction* DwarfFile::function_of(const UnitIndex& index, const Scope& scope) const {
  try {
    const FunctionEntry entry = function_of_entry(*index.entries, scope.entry, names_);
    if (entry.name.empty()) return nullptr;
    SourceLine definition;
    if (!is_unique_name(entry.name)) {
      definition = entry.file_unit != nullptr ? SourceLine{file_of(entry), entry.line, entry.column}
                                              : infer_definition(index, entry);
    }
    const bool is_qualified = !entry.qualified_name.empty();
    const std::string_view name =
        is_qualified ? names_.keep(entry.qualified_name) : names_.of(entry.name);
    const char* stored_name = is_qualified ? name.data() : entry.name.data();
    const std::lock_guard lock(functions_mutex_);
    auto& function =
        functions_[{stored_name, definition.file.data(), definition.line, definition.column}];
    if (!function) function = std::make_unique<SourceFunction>(name, entry.name, definition);
    return function.get();
  } catch (const Malformed& error) {
    note_damaged_entries(file_, context_, error.what());
    return nullptr;
  }
}

// Compilers give a few instructions the line of a neighbour, so the commonest file is taken. The
// first line of code may differ between units, so it is given only where it is needed.
SourceLine DwarfFile::infer_definition(const UnitIndex& index,
                                       const FunctionEntry& function) const {
  const UnplacedFunctions& unplaced =
      index.unplaced->get([&] { return find_unplaced_functions(*index.entries, index.scopes); });
  const auto found = unplaced.find(function.identity);
  if (found == unplaced.end()) return {};
  return found->second.definition.get([&] {
    std::vector<SourceLine> places;
    for (const u64 address : found->second.addresses) {
      const std::optional<SourceLine> place = line_at(ElfAddress(address));
      if (place && place->line != 0) places.push_back(*place);
    }
    if (places.empty()) return SourceLine();
    const SourceLine first = std::ranges::min(places, {}, [&](const SourceLine& place) {
      return std::pair(-std::ranges::count(places, place.file, &SourceLine::file), place.line);
    });
    return SourceLine{first.file, found->second.has_namesake ? first.line : 0};
  });
}

// The line tables of dwz's common file are not read, so a function that is there has no file.
std::string_view DwarfFile::file_of(const FunctionEntry& function) const {
  const Unit* unit = function.file_unit;
  if (unit != nullptr && unit->skeleton() != nullptr) unit = unit->skeleton();
  if (unit == nullptr || &unit->set() != units().own.get() || !unit->root().line_program) return {};
  const std::vector<LineProgram>& programs = lines().index.programs();
  const auto program =
      std::ranges::lower_bound(programs, *unit->root().line_program, {}, &LineProgram::offset);
  if (program == programs.end() || program->offset() != *unit->root().line_program) return {};
  const SourceFile* file = source_file(program - programs.begin(), function.file, unit);
  return file != nullptr ? std::string_view(file->path) : "";
}

}  // namespace hotline::binary::dwarf
