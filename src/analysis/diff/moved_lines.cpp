#include "analysis/diff/moved_lines.h"

#include <algorithm>
#include <set>

#include "analysis/attribution/own_code.h"
#include "analysis/diff/line_alignment.h"
#include "analysis/function_ref.h"
#include "base/file.h"

namespace hotline::analysis {
namespace {

// Generated code can be larger. Its later lines then count as gone.
constexpr u64 most_bytes_of_a_function = 1 << 20;

// By object and function, and then by file.
using FunctionLines =
    std::map<std::pair<std::string_view, std::string_view>, std::map<std::string_view, LineSizes>>;

// Code counts for its own line, and for those of the calls by which it was inlined.
void add_lines_of_function(const profile::Snapshot& snapshot, Side side, const StableNames& names,
                           FunctionRef function, FunctionLines& lines) {
  const binary::Module& module = (*snapshot.modules)[function.module];
  const std::string_view object = names.object(side, module);
  std::vector<u32*> sizes;
  binary::SourceLine current;
  for (u64 byte = 0; byte < std::min(function.symbol->size, most_bytes_of_a_function); ++byte) {
    const ElfAddress address = function.symbol->start + byte;
    const std::optional<binary::SourceLine> line = module.line_at(address);
    const std::optional<FileOffset> offset = module.offset_of(address);
    if (!line || !offset) continue;
    if (line->line != current.line || line->file != current.file) {
      current = *line;
      sizes.clear();
      for (const NamedFrame& code : name_frame(*snapshot.modules, {*offset, function.module}, {})) {
        if (code.line == 0 || is_library_source(code.file)) continue;
        sizes.push_back(&lines[{object, names.function(side, code)}][names.file(code)][code.line]);
      }
    }
    for (u32* size : sizes) ++*size;
  }
}

FunctionLines lines_of_rebuilt_functions(const profile::Snapshot& snapshot, Side side,
                                         const StableNames& names) {
  FunctionLines lines;
  FlatSet<const binary::Symbol*> seen;
  for (const profile::StackNode& node : snapshot.stacks) {
    const binary::Module& module = snapshot.module_of(node.frame);
    const binary::Symbol* function = module.function_at_offset(node.frame.code_offset());
    if (function == nullptr || !seen.insert(function).second) continue;
    if (names.is_unchanged(names.object(side, module))) continue;
    if (!module.line_at(*module.address_of(node.frame.code_offset()))) continue;
    add_lines_of_function(snapshot, side, names, {module.id(), function}, lines);
  }
  return lines;
}

}  // namespace

MovedLines::MovedLines(const BySide<profile::SharedSnapshot>& snapshots, const StableNames& names)
    : names_(names) {
  const FunctionLines after = lines_of_rebuilt_functions(*snapshots[new_side], new_side, names);
  for (const auto& [function, files] :
       lines_of_rebuilt_functions(*snapshots[old_side], old_side, names)) {
    const auto rebuilt = after.find(function);
    if (rebuilt == after.end()) continue;
    const auto& new_files = rebuilt->second;
    for (const auto& [file, lines] : files) {
      const bool has_one_file = files.size() == 1 && new_files.size() == 1;
      const auto same = has_one_file ? new_files.begin() : new_files.find(file);
      if (same == new_files.end()) continue;
      moves_[{function.first, function.second, file}] = {same->first,
                                                         align_lines(lines, same->second)};
    }
  }
}

std::optional<binary::SourceLine> MovedLines::find(const NamedFrame& old_code) const {
  const std::string_view object = names_.object(old_side, *old_code.module);
  const std::string_view file = names_.file(old_code);
  if (old_code.line == 0 || names_.is_unchanged(object) || is_library_source(old_code.file)) {
    return binary::SourceLine{file, old_code.line};
  }
  const auto moves = moves_.find({object, names_.function(old_side, old_code), file});
  if (moves == moves_.end()) return std::nullopt;
  const auto line = moves->second.lines.find(old_code.line);
  if (line == moves->second.lines.end()) return std::nullopt;
  return binary::SourceLine{moves->second.file, line->second};
}

}  // namespace hotline::analysis
