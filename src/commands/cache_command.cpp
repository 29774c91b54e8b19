#include <set>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/local_time.h"
#include "base/printable.h"
#include "base/units.h"
#include "binary/cache_contents.h"
#include "binary/cache_layout.h"
#include "commands/command.h"
#include "commands/console.h"
#include "session/recorded_builds.h"

namespace hotline::commands {
namespace {

using binary::CachedEntry;

std::string cache_rows(const std::vector<CachedEntry>& entries) {
  if (entries.empty()) return "";
  std::string text =
      fmt::format("{:>10}  {:<16}  {:<40}  {}\n", "Size", "Last recorded", "Build id", "File");
  for (const CachedEntry& entry : entries) {
    text += fmt::format("{:>10}  {:%F %R}  {:<40}  {}\n", byte_size_text(entry.bytes),
                        local_time(entry.last_used), printable(entry.id), printable(entry.path));
  }
  return text;
}

std::string cache_totals(const std::vector<CachedEntry>& entries) {
  return fmt::format("{} ({})", counted(entries.size(), "build"),
                     byte_size_text(total_bytes_of(entries)));
}

// What both subcommands have.
class CacheSubcommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("--buildid-dir", "DIR", symbols_.cache_folder, "The cache (default: ~/.debug)");
  }

 protected:
  std::string folder() const {
    std::string folder = binary::cache_folder(symbols_);
    if (folder.empty()) throw Error("there is no home folder", "set HOME, or give --buildid-dir");
    return folder;
  }

  binary::SymbolOptions symbols_;
};

class CacheListCommand : public CacheSubcommand {
 public:
  CommandHelp help() const override {
    return {"list",
            "List the cached binaries, the latest first",
            "",
            {{"hotline cache list", "With their sizes and dates"}}};
  }

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty())
      throw UsageError(fmt::format("unexpected argument '{}'", operands.front()),
                       "use list or prune");
    const std::vector<CachedEntry> entries = binary::list_cache(folder());
    print(fmt::format("{}{} in {}\n", cache_rows(entries), cache_totals(entries),
                      printable(folder())));
    return 0;
  }
};

class CachePruneCommand final : public CacheSubcommand {
 public:
  CommandHelp help() const override {
    return {
        "prune",
        "Remove cached binaries; recordings of them may lose their names",
        "",
        {{"hotline cache prune --older-than 30d", "Those that no recorder has needed since"},
         {"hotline cache prune --max-size 500M -n", "What would go to make it fit"},
         {"hotline cache prune --all --keep perf.data", "All that this recording does not need"}}};
  }

  void declare(Options& options) override {
    options.value(
        "--older-than", "TIME", [this](std::string_view text) { oldest_ = parse_duration(text); },
        "Those that were last recorded before then: 30d");
    options.value(
        "--max-size", "SIZE",
        [this](std::string_view text) { most_bytes_ = parse_byte_size(text); },
        "The oldest, until the rest fit: 500M");
    options.action("--all", [this] { most_bytes_ = 0; }, "All of them");
    options.value(
        "--keep", "FILE", [this](std::string_view path) { kept_recordings_.emplace_back(path); },
        "But none that this recording needs; may be repeated");
    options.flag("-n,--dry-run", is_dry_run_, "Only list what would go");
    CacheSubcommand::declare(options);
  }

  // `--keep *.data` gives all but the first as operands.
  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty() && kept_recordings_.empty()) {
      throw UsageError(fmt::format("unexpected argument '{}'", operands.front()),
                       "name a recording with --keep");
    }
    if (!oldest_ && !most_bytes_)
      throw UsageError("nothing is chosen to go", "give --older-than, --max-size or --all");
    kept_recordings_.insert(kept_recordings_.end(), operands.begin(), operands.end());
    std::vector<CachedEntry> staying = binary::list_cache(folder());
    const std::vector<CachedEntry> going = take_out_chosen(staying);
    if (!is_dry_run_) {
      for (const CachedEntry& entry : going) binary::remove_from_cache(folder(), entry);
    }
    print(fmt::format("{}{} {}, leaving {} in {}\n", cache_rows(going),
                      is_dry_run_ ? "Would remove" : "Removed", cache_totals(going),
                      cache_totals(staying), printable(folder())));
    return 0;
  }

 private:
  std::set<std::string> needed_ids() const {
    std::set<std::string> ids;
    for (const std::string& path : kept_recordings_) {
      session::Input input({.path = path, .force = true}, symbols_, std::make_shared<Notices>());
      for (const session::RecordedBuild& found : session::builds_in(input))
        ids.insert(found.build.id.hex());
    }
    return ids;
  }

  std::vector<CachedEntry> take_out_chosen(std::vector<CachedEntry>& entries) const {
    const std::set<std::string> needed = needed_ids();
    const std::time_t now = std::time(nullptr);
    u64 bytes = total_bytes_of(entries);
    std::vector<CachedEntry> going;
    for (size_t index = entries.size(); index-- > 0;) {
      const CachedEntry& entry = entries[index];
      const bool is_old = oldest_ && std::cmp_greater(now - entry.last_used, *oldest_ / one_second);
      const bool is_too_much = most_bytes_ && (*most_bytes_ == 0 || bytes > *most_bytes_);
      if (needed.contains(entry.id) || !(is_old || is_too_much)) continue;
      bytes -= entry.bytes;
      going.push_back(entry);
      entries.erase(entries.begin() + static_cast<long>(index));
    }
    return going;
  }

  std::optional<u64> oldest_;
  std::optional<u64> most_bytes_;
  std::vector<std::string> kept_recordings_;
  bool is_dry_run_ = false;
};

class CacheCommand final : public CacheListCommand {
 public:
  CommandHelp help() const override {
    return {
        "cache",
        "List or prune the copies of binaries that recordings depend on",
        "[list|prune]",
        {{"hotline cache", "List them"}, {"hotline cache prune --older-than 30d", "Make room"}}};
  }

  std::vector<std::unique_ptr<Command>> subcommands() const override {
    std::vector<std::unique_ptr<Command>> commands;
    commands.push_back(std::make_unique<CacheListCommand>());
    commands.push_back(std::make_unique<CachePruneCommand>());
    return commands;
  }
};

}  // namespace

std::unique_ptr<Command> make_cache_command() { return std::make_unique<CacheCommand>(); }

}  // namespace hotline::commands
