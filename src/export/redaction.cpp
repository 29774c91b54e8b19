// Nothing in a recording says where the homes of those who built and recorded it were, and a home
// can be anywhere. So every folder is taken to be private, unless it is known to be the system's.

#include "export/redaction.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <vector>

#include <fmt/format.h>

#include "base/file.h"
#include "base/printable.h"
#include "base/string_tools.h"
#include "export/numbering.h"

namespace hotline::exports {
namespace {

constexpr size_t nowhere = std::string_view::npos;

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != nowhere; }

std::string_view folder_above(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == nowhere ? 0 : slash);
}

std::string normal_path(std::string_view path) {
  std::string normal = std::filesystem::path(path).lexically_normal();
  if (normal.ends_with('/')) normal.pop_back();
  return normal;
}

// Chooses what is shown of each path, once it has seen them all.
class PathShortener {
 public:
  PathShortener() {
    if (const char* home = std::getenv("HOME")) own_home_ = normal_path(printable(home));
  }

  void add(std::string_view path) {
    const std::string normal = normal_path(path);
    if (is_private(normal)) shown_.try_emplace(normal);
  }

  void choose() {
    FlatMap<std::string_view, size_t> paths_by_ending;
    for (const auto& [path, shown] : shown_) {
      for (const std::string_view ending : harmless_endings(path)) ++paths_by_ending[ending];
    }
    FlatMap<std::string_view, size_t> last_numbers;
    for (auto& [path, shown] : shown_) {
      const std::vector<std::string_view> endings = harmless_endings(path);
      const auto unique = std::ranges::find(
          endings, size_t{1}, [&](std::string_view ending) { return paths_by_ending[ending]; });
      if (unique != endings.end()) {
        shown = fmt::format("…{}", *unique);
        continue;
      }
      const std::string_view name = endings.empty() ? "" : endings.front();
      const size_t number = ++last_numbers[name];
      shown = fmt::format("{}{}{}", name.empty() ? "~" : "…",
                          number == 1 ? "" : std::to_string(number), name);
    }
  }

  std::string shown(std::string_view path) const {
    const auto found = shown_.find(normal_path(path));
    return found == shown_.end() ? std::string(path) : found->second;
  }

 private:
  // It may also be a home's mirror, as in /usr/lib/debug/home/ann.
  bool is_home(std::string_view folder) const {
    const std::string_view above = base_name(folder_above(folder));
    return above == "home" || above == "Users" || folder.ends_with("/root") ||
           (!own_home_.empty() && folder.ends_with(own_home_));
  }

  bool is_private(std::string_view path) const {
    constexpr std::string_view debug_files = "/usr/lib/debug";
    constexpr auto system_folders = std::to_array<std::string_view>(
        {"/usr/", "/lib/", "/lib32/", "/lib64/", "/bin/", "/sbin/", "/boot/", "/etc/", "/dev/",
         "/proc/", "/sys/", "/rustc/", "/nix/store/", "/.build-id/", "/.dwz/"});
    if (!path.starts_with('/')) return path.starts_with("../") || path.starts_with("home/");
    for (std::string_view folder = path; !folder.empty(); folder = folder_above(folder)) {
      if (is_home(folder)) return true;
    }
    if (path.starts_with(debug_files)) path.remove_prefix(debug_files.size());
    const auto holds = [&](std::string_view folder) { return path.starts_with(folder); };
    return !folder_above(path).empty() && std::ranges::none_of(system_folders, holds);
  }

  // "/util.c", "/cart/util.c" and so on, for as long as they name no user. A home has none.
  std::vector<std::string_view> harmless_endings(std::string_view path) const {
    std::vector<std::string_view> endings;
    if (path == own_home_ || folder_above(path) == "/home") return endings;
    for (std::string_view folder = folder_above(path); !folder.empty();
         folder = folder_above(folder)) {
      const std::string_view ending = path.substr(folder.size());
      // Where one path mirrors another, only the whole of that would tell them apart.
      if (shown_.contains(ending)) break;
      endings.push_back(ending);
      if (is_home(folder)) break;
    }
    if (endings.empty()) endings.push_back(path.substr(folder_above(path).size()));
    return endings;
  }

  std::string own_home_;
  std::map<std::string, std::string, std::less<>> shown_;
};

bool starts_path(std::string_view text, size_t at) {
  const std::string_view before = text.substr(0, at);
  const std::string_view rest = text.substr(at);
  if (before.ends_with("file://")) return rest.starts_with('/');
  if (!before.empty() && !is_one_of(before.back(), " :=,([@'\"`")) return false;
  return rest.starts_with("../") ||
         (rest.starts_with('/') && rest.size() > 1 && !is_one_of(rest[1], "/ "));
}

// The path that `text` starts with. A folder may have a few words for a name, so the path goes on
// to the last slash before the clause ends, another path starts, or more words than that have come.
std::string_view leading_path(std::string_view text) {
  constexpr size_t most_spaces_in_a_folder = 3;
  size_t last_slash = 0;
  for (size_t at = 1, spaces = 0; at < text.size() && spaces <= most_spaces_in_a_folder; ++at) {
    if (starts_path(text, at) || (text[at] == ' ' && is_one_of(text[at - 1], ":;,)'\"`"))) break;
    if (text[at] == ' ') ++spaces;
    if (text[at] != '/') continue;
    last_slash = at;
    spaces = 0;
  }
  return text.substr(0, text.find_first_of(" :;,)]'\"`", last_slash));
}

// `text`, with `replace(path)` in place of each path within it.
template <typename Replace>
std::string with_paths_replaced(std::string_view text, const Replace& replace) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    if (is_one_of(text[at], "/.") && starts_path(text, at)) {
      const std::string_view path = leading_path(text.substr(at));
      result += replace(path);
      at += path.size();
    } else {
      result += text[at++];
    }
  }
  return result;
}

void remove_logins_from_urls(std::string& text) {
  for (size_t at = 0; (at = text.find("://", at)) != nowhere;) {
    at += 3;
    const std::string_view server =
        std::string_view(text).substr(at, text.find_first_of("/ ", at) - at);
    if (const size_t end = server.rfind('@'); end != nowhere) text.erase(at, end + 1);
  }
}

// `replace(number)` gives the text for each "0x…", or nothing to leave it as it is.
template <typename Replace>
void replace_hex_numbers(std::string& text, const Replace& replace) {
  for (size_t at = 0; (at = text.find("0x", at)) != nowhere; ++at) {
    const size_t end = std::min(text.find_first_not_of("0123456789abcdef", at + 2), text.size());
    const std::optional<u64> number = parse_hex(std::string_view(text).substr(at, end - at));
    const std::string replacement = number ? replace(*number) : "";
    if (!replacement.empty()) text.replace(at, end - at, replacement);
  }
}

// Masks and small negative numbers look much like them.
bool is_kernel_address(u64 number) {
  constexpr u64 highest = 0xffff'ffff'ff00'0000;
  return number >= lowest_kernel_address && number < highest && static_cast<u32>(number) != 0;
}

}  // namespace

void redact(std::span<std::string* const> paths, std::span<std::string* const> texts) {
  PathShortener shortener;
  for (const std::string* path : paths) shortener.add(*path);
  Numbering<u64> kernel_pages;
  std::vector<std::string*> with_slashes;
  for (std::string* text : texts) {
    replace_hex_numbers(*text, [&](u64 number) {
      if (!is_kernel_address(number)) return std::string();
      return fmt::format("kernel_page_{}+{:#x}", kernel_pages(number / kernel_page_size) + 1,
                         number % kernel_page_size);
    });
    if (text->find('/') == nowhere) continue;
    with_slashes.push_back(text);
    remove_logins_from_urls(*text);
    with_paths_replaced(*text, [&](std::string_view path) {
      shortener.add(path);
      return path;
    });
  }
  shortener.choose();
  const auto shown = [&](std::string_view path) { return shortener.shown(path); };
  for (std::string* path : paths) *path = shown(*path);
  for (std::string* text : with_slashes) *text = with_paths_replaced(*text, shown);
}

std::string without_long_numbers(std::string instruction) {
  constexpr u64 least_long = 0x1000'0000;
  replace_hex_numbers(instruction,
                      [](u64 number) { return std::string(number < least_long ? "" : "0x…"); });
  return instruction;
}

}  // namespace hotline::exports
