#include "binary/user/file_module.h"

#include <algorithm>

#include <fmt/format.h>

#include "binary/cache_layout.h"
#include "binary/user/process_facts.h"
#include "binary/user/process_roots.h"

namespace hotline::binary {

FileModule::FileModule(ModuleId id, const MappedFile& mapping, LiveFile live,
                       const Context& context)
    : ElfModule(id, ModuleKind::file, std::string(base_name(mapping.path)),
                std::string(mapping.path), context),
      identity_(FileIdentity::of(mapping)),
      build_id_(live.file ? live.file->build_id() : mapping.build_id),
      fingerprint_(live.file ? live.file->fingerprint() : identity_.fingerprint()),
      region_{mapping.pid, mapping.start, mapping.size, mapping.mapped_ns},
      live_search_(std::move(live.search)),
      needs_privilege_(live.needs_privilege) {
  if (live.file) found_.get([&] { return adopt(std::move(live.file), live.root); });
}

// The file at hand may be a copy that has the date of its copying, as debuginfod's have. The
// original says better, for as long as it is there.
std::optional<i64> FileModule::built_ns() const {
  return built_ns_.get([this] {
    const auto original =
        FileSearch().try_place({.path = identity_.path}, identity_.objection(region_.mapped_ns));
    const bool is_verified = original && !identity_.is_unverifiable();
    return is_verified ? original->input().modified_ns() : ElfModule::built_ns();
  });
}

std::optional<ElfAddress> FileModule::address_of(FileOffset offset) const {
  return object() != nullptr ? object()->file().address_of(offset) : std::nullopt;
}

std::optional<FileOffset> FileModule::offset_of(ElfAddress address) const {
  return object() != nullptr ? object()->file().offset_of(address) : std::nullopt;
}

const ElfFile* FileModule::file_at_hand() const {
  const FoundObject* found = found_.peek();
  return found != nullptr && found->object ? &found->object->file() : nullptr;
}

const FoundObject& FileModule::found() const {
  const FoundObject& local = found_.get([this] { return search_for_file(); });
  if (local.object) return local;
  const bool may_fetch = downloaded_.peek() != nullptr || context().waits_for_downloads() ||
                         context().downloads.has_ended(Wanted::executable, build_id_, name());
  return may_fetch ? downloaded_.get([&] { return download(local.failure); }) : local;
}

FoundObject FileModule::download(const Diagnosis& local_failure) const {
  FileSearch search;
  std::unique_ptr<ElfFile> file = context().downloads.fetch(Wanted::executable, build_id_, name(),
                                                            unless_build_id_is(build_id_), search);
  if (file) return adopt(std::move(file), context().files_root());
  FoundObject missing{.failure = local_failure};
  std::ranges::copy(search.searched(), std::back_inserter(missing.failure.searched));
  return missing;
}

FoundObject FileModule::search_for_file() const {
  FileSearch search = live_search_;
  std::unique_ptr<ElfFile> file = search.try_each(places(), objection());
  if (!file) return search_through_process(search);
  if (identity_.fingerprint().empty() &&
      (identity_.inode == 0 || !context().options.symfs.empty())) {
    context().notices.add(Severity::note,
                          fmt::format("the names in {} are unverified: the recording has no build "
                                      "id for it",
                                      name()));
  }
  return adopt(std::move(file), context().files_root());
}

// The process in a recording may still be running, in its container or with its deleted files.
FoundObject FileModule::search_through_process(FileSearch& search) const {
  if (context().machine.live || !context().files_root().is_ours() || identity_.is_unverifiable() ||
      !still_maps(region_.pid, region_.start)) {
    return {.failure = explain(search)};
  }
  const HeldRoot held = ProcessRoots().of(region_.pid);
  LiveFile live = open_live_file(identity_, region_, held.root);
  if (!live.file) return {.failure = explain(search)};
  FoundObject found = adopt(std::move(live.file), live.root);
  found.held = {live.descriptor, held.folder};
  return found;
}

// The cache comes before the file's own path, where a rebuild may replace it at any moment.
std::vector<Place> FileModule::places() const {
  std::vector<Place> places;
  const Root root = context().files_root();
  if (!root.is_ours()) places.push_back({root, identity_.path});
  if (!identity_.fingerprint().empty()) {
    places.push_back(context().cached_file(identity_.fingerprint(), cache_entry::elf));
  }
  if (root.is_ours()) places.push_back({root, identity_.path});
  if (!root.is_ours() && !root.archive) {
    places.push_back({root, "/" + std::string(base_name(identity_.path))});
  }
  return places;
}

Objection FileModule::objection() const {
  if (!identity_.fingerprint().empty()) return identity_.objection(region_.mapped_ns);
  // The user vouches for --symfs, where every file is a copy with an inode of its own. An
  // archive has the file that passed this check when it was made.
  if (!context().files_root().is_ours()) return FileIdentity().objection(0);
  const bool is_foreign = !context().machine.os_release.empty() && !context().has_local_release();
  if (!identity_.is_unverifiable() || !is_foreign) return identity_.objection(region_.mapped_ns);
  return [](const ElfFile& /*file*/) {
    return "Recorded on another system, with no build id to check this file by";
  };
}

Diagnosis FileModule::explain(const FileSearch& search) const {
  Diagnosis diagnosis{.searched = search.searched()};
  if (needs_privilege_) {
    diagnosis.reason = "the file was deleted or replaced, and only root can reach the old one";
    diagnosis.remedy = "run hotline as root, or restart the program";
    return diagnosis;
  }
  diagnosis.reason =
      search.first_refusal().empty()
          ? "the file was not found"
          : fmt::format("the file that ran is not at hand ({})", search.first_refusal());
  diagnosis.remedy =
      "put the build that ran under a folder, at its own path, and name it with --symfs";
  return diagnosis;
}

FoundObject FileModule::adopt(std::unique_ptr<ElfFile> file, const Root& root) const {
  return {std::make_unique<ElfObject>(std::move(file), Place{root, identity_.path},
                                      CodeKind::program, context())};
}

}  // namespace hotline::binary
