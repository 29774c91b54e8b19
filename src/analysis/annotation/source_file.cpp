#include "analysis/annotation/source_file.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/foreign_file.h"
#include "base/printable.h"
#include "base/string_tools.h"
#include "binary/elf_file.h"
#include "binary/module.h"
#include "binary/source_digest.h"

namespace hotline::analysis {
namespace {

constexpr size_t largest_source_file = size_t{64} << 20;

// A checksum that matches settles the question, whatever the dates say.
std::string_view why_stale(i64 modified_ns, std::string_view content, const SourceStamp& stamp) {
  if (!stamp.md5.empty()) {
    if (std::ranges::equal(binary::md5_of(content), stamp.md5)) return "";
    return stamp.is_interpreted ? "has been written since the program started"
                                : "fails its DWARF checksum";
  }
  const bool newer = stamp.built_ns && modified_ns > *stamp.built_ns;
  return newer ? "is newer than the binary" : "";
}

bool is_named_like_source(std::string_view path) {
  constexpr std::string_view extensions =
      "c h cc hh cpp hpp cxx hxx c++ h++ C H inc inl ipp tcc tpp def ixx cppm cu cuh m mm s S asm "
      "rs go "
      "zig d nim swift f F f90 F90 adb ads pas ml hs y l py pyw pyx js mjs cjs ts java kt cs lua "
      "jl";
  const std::vector<std::string_view> known = split(extensions, ' ');
  return std::ranges::count(known, path.substr(path.rfind('.') + 1)) > 0;
}

// Debug information can name any file, such as /etc/shadow, and exports carry what is shown.
Lookup<Descriptor> open_named_source(const binary::Place& place) {
  Lookup<Descriptor> file = place.open();
  struct stat status{};
  if (!file || place.root.archive || is_named_like_source(place.path)) return file;
  if (fstat(file->get(), &status) == 0 && (status.st_mode & S_IROTH) != 0) return file;
  return Miss{"It is private, and not named like source code"};
}

// A class knows its file only by its package. These are where build tools expect such files.
std::string in_source_folder(const std::string& path, const binary::Root& root) {
  if (path.starts_with('/')) return path;
  for (const char* folder :
       {"", "src/main/java/", "src/main/kotlin/", "src/main/scala/", "src/test/java/", "src/"}) {
    if (binary::Place{root, folder + path}.open()) return folder + path;
  }
  return path;
}

// As append_printable(), but what that would write as \xNN takes one column.
void append_in_columns(std::string& output, std::string_view text) {
  const std::string escaped = printable(text);
  size_t position = 0;
  for (const char byte : text) {
    const bool kept = escaped[position] == byte;
    output += kept ? std::string_view(&byte, 1) : "\uFFFD";
    position += kept ? 1 : std::string_view("\\xNN").size();
  }
}

}  // namespace

SourceStamp stamp_of_source(const binary::Module& module, const binary::SourceFrame& frame) {
  return {frame.file_md5, module.built_ns(), module.source_root(frame.file),
          module.kind() == binary::ModuleKind::runtime};
}

std::string SourcePaths::locate(std::string_view compiled_path) const {
  namespace fs = std::filesystem;
  const fs::path path = fs::path(compiled_path).lexically_normal();
  for (const auto& [old_folder, new_folder] : moved) {
    const fs::path inside = path.lexically_relative(fs::path(old_folder).lexically_normal());
    if (inside == ".") return new_folder;
    if (!inside.empty() && *inside.begin() != "..") return fs::path(new_folder) / inside;
  }
  if (prefix.empty() && prefix_strip == 0) return std::string(compiled_path);

  fs::path located = prefix;
  u32 depth = 0;
  for (const fs::path& folder : path.relative_path().parent_path()) {
    if (++depth > prefix_strip) located /= folder;
  }
  return located / path.filename();
}

bool SourcePaths::is_under_chosen_folder(const std::string& located) const {
  const auto holds = [&](const std::string& folder) {
    const auto inside = std::filesystem::path(located).lexically_normal().lexically_relative(
        std::filesystem::path(folder).lexically_normal());
    return !folder.empty() && !inside.empty() && *inside.begin() != "..";
  };
  return holds(prefix) ||
         std::ranges::any_of(moved, [&](const auto& move) { return holds(move.second); });
}

SourceFile::SourceFile(std::string_view compiled_path, const SourcePaths& paths,
                       const SourceStamp& stamp)
    : path_(compiled_path) {
  std::string located = paths.locate(compiled_path);
  if (stamp.is_interpreted) located = in_source_folder(located, stamp.container);
  const bool chosen_by_user = paths.is_under_chosen_folder(located);
  const Lookup<Descriptor> file =
      chosen_by_user ? open_foreign_file(located) : open_named_source({stamp.container, located});
  Lookup<std::string> content = file ? read_file(*file, largest_source_file) : file.miss();
  if (!content) {
    problem_ = fmt::format(
        "no source for {}: {}; use --source-map OLD=NEW, or --prefix and --prefix-strip",
        std::filesystem::path(located).lexically_normal().string(), content.miss().reason);
    return;
  }
  found_ = true;
  modified_ns_ = binary::FileStamp::of(*file).modified_ns;
  content_ = std::move(*content);
  if (const std::string_view why = why_stale(modified_ns_, content_, stamp); !why.empty()) {
    problem_ = fmt::format("{} {}, so its lines may not match; {}, or restore the file", located,
                           why, stamp.is_interpreted ? "run it again" : "rebuild");
  }
  for (std::string_view rest = without_byte_order_mark(content_); !rest.empty();) {
    const std::string_view text = take_line(rest);
    lines_.push_back(
        {static_cast<u32>(text.data() - content_.data()), static_cast<u32>(text.size())});
  }
}

std::string SourceFile::line(u32 number) const {
  constexpr size_t tab_width = 8;
  constexpr size_t longest_shown = 4096;
  if (number == 0 || number > lines_.size()) return {};
  const Extent extent = lines_[number - 1];
  std::string_view rest = std::string_view(content_).substr(extent.start, extent.size);
  rest = rest.substr(0, longest_shown);

  std::string text;
  for (size_t tab = 0; (tab = rest.find('\t')) != std::string_view::npos;) {
    append_in_columns(text, rest.substr(0, tab));
    text.append(tab_width - display_width(text) % tab_width, ' ');
    rest.remove_prefix(tab + 1);
  }
  append_in_columns(text, rest);
  return text;
}

}  // namespace hotline::analysis
