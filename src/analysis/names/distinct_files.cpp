#include "analysis/names/distinct_files.h"

#include <filesystem>

#include "base/file.h"

namespace hotline::analysis {
namespace {

// `ending` is the last parts of `path`. The result has one more, or is all of it.
std::string_view longer_ending(std::string_view path, std::string_view ending) {
  const size_t slash = path.size() - ending.size() - 1;
  return slash == 0 ? path : path.substr(path.rfind('/', slash - 1) + 1);
}

}  // namespace

std::string_view normal_path(const binary::Module& module, std::string_view path) {
  if (path.find("./") == path.npos && path.find("//") == path.npos) return path;
  return module.keep(std::filesystem::path(path).lexically_normal());
}

bool DistinctFiles::add(const binary::Module& module, std::string_view path, u32 tree) {
  if (path.empty() || !added_.emplace(path.data(), tree).second) return false;
  const size_t ambiguous_before = ambiguous_endings_.size();
  const std::string_view normal = normal_path(module, path);
  for (std::string_view ending = base_name(normal);; ending = longer_ending(normal, ending)) {
    if (first_paths_.try_emplace({ending, tree}, normal).first->second != normal) {
      ambiguous_endings_.insert(ending);
    }
    if (ending.size() == normal.size()) return ambiguous_endings_.size() != ambiguous_before;
  }
}

std::string_view DistinctFiles::name_of(const binary::Module& module, std::string_view path) const {
  if (!ambiguous_endings_.contains(base_name(path))) return base_name(path);
  const std::string_view normal = normal_path(module, path);
  std::string_view ending = base_name(normal);
  while (ending.size() < normal.size() && ambiguous_endings_.contains(ending)) {
    ending = longer_ending(normal, ending);
  }
  return ending;
}

}  // namespace hotline::analysis
