#include "binary/build_id_cache.h"

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <functional>
#include <random>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "binary/cache_layout.h"
#include "binary/file_search.h"
#include "binary/jit/jit_module.h"
#include "binary/kernel/kallsyms_index.h"
#include "binary/kernel/running_kernel.h"

namespace hotline::binary {
namespace {

namespace fs = std::filesystem;

// btrfs, XFS and ZFS can give two files the same blocks, until either is written.
bool shares_blocks(const InputFile& source, const Descriptor& copy) {
  const Lookup<SharedDescriptor> original = source.open();
  if (!original || ioctl(copy.get(), FICLONE, (*original)->get()) != 0) return false;
  if (const Lookup<SharedDescriptor> still = source.open(); !still)
    throw Error(still.miss().reason);
  return true;
}

// The entries of one build. Everything throws Error or fs::filesystem_error.
class CachedBuild {
 public:
  CachedBuild(const SymbolOptions& options, std::string_view path, const BuildId& id,
              u64& copied_bytes)
      : options_(options), path_(path), id_(id), copied_bytes_(copied_bytes) {}

  // A stripped copy gives way to a whole one. A copy has the date of the original, because sources
  // are compared with that.
  void keep(std::string_view entry, const ElfFile& file) const {
    const std::string path = folder() / entry;
    const auto cached =
        FileSearch().try_place({.path = path}, unless_fingerprint_is(file.fingerprint()));
    if (!cached || cached->damage() || cached->input().size() < file.input().size()) {
      write(entry, file.input());
    }
    if (const std::optional<i64> modified_ns = file.input().modified_ns()) {
      const std::chrono::sys_time<std::chrono::nanoseconds> date{
          std::chrono::nanoseconds(*modified_ns)};
      std::error_code belongs_to_another_user;
      fs::last_write_time(path, std::chrono::file_clock::from_sys(date), belongs_to_another_user);
    }
  }

  void keep(std::string_view entry, std::string_view text) const {
    const Lookup<std::string> cached = read_file(folder() / entry);
    if (!cached || *cached != text) write(entry, InputFile("", Blob::copy_of(bytes_of(text))));
  }

 private:
  // A copy rather than perf's hard link, which `cp new old` would rewrite along with the original.
  // It is private, because the original may be.
  void write(std::string_view entry, const InputFile& source) const {
    publish(folder() / entry, [&](const fs::path& draft) {
      const Descriptor copy(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
      if (!copy) throw Error(errno_text(errno));
      if (shares_blocks(source, copy)) return;
      source.for_each_block([&](Bytes block) {
        if (const int failure = write_all(copy.get(), block)) throw Error(errno_text(failure));
      });
      copied_bytes_ += source.size();
    });
  }

  // Resolved, so that a draft is renamed where it was made, whatever becomes of the link. Its
  // date is that of the last recording that needed it.
  fs::path folder() const {
    const fs::path link = fs::path(cache_folder(options_)) / build_id_link(id_);
    if (!fs::is_directory(link)) make_folder(link);
    utimensat(AT_FDCWD, link.c_str(), nullptr, 0);
    return fs::canonical(link);
  }

  void make_folder(const fs::path& link) const {
    // The path is the profiled process's to choose, and must not lead out of the cache.
    fs::path relative;
    for (const std::string_view part : split(path_, '/')) {
      if (part != ".." && part != "." && part != ".build-id") relative /= part;
    }
    relative /= id_.hex();
    fs::create_directories(cache_folder(options_) / relative);
    fs::create_directories(link.parent_path());
    // Of recorders that know the build by different paths, the first decides. A dead link gives
    // way.
    const fs::path target = "../.." / relative;
    if (symlink(target.c_str(), link.c_str()) == 0 || fs::is_directory(link)) return;
    publish(link, [&](const fs::path& draft) { fs::create_symlink(target, draft); });
  }

  // Other recorders see all of it or none. Their pids may equal ours, in another container.
  static void publish(const fs::path& path, const std::function<void(const fs::path&)>& make) {
    const fs::path draft = fmt::format("{}.{:x}.tmp", path.string(), std::random_device()());
    try {
      make(draft);
      fs::rename(draft, path);
    } catch (...) {
      unlink(draft.c_str());
      throw;
    }
  }

  const SymbolOptions& options_;
  std::string_view path_;
  BuildId id_;
  u64& copied_bytes_;
};

void keep_kallsyms(const SymbolOptions& options, u64& copied_bytes) {
  const BuildId id = running_kernel_build_id();
  const Lookup<std::string> text = read_file(running_kallsyms);
  constexpr size_t telling_part = 1 << 16;
  if (id.empty() || !text || Kallsyms(text->substr(0, telling_part)).is_hidden()) return;
  const CachedBuild build(options, "[kernel.kallsyms]", id, copied_bytes);
  build.keep(cache_entry::kallsyms, *text);
  const ByteBuffer index = encode_kallsyms_index(Kallsyms(*text));
  if (!index.empty()) build.keep(cache_entry::kallsyms_index, text_of(index));
}

void keep_jit_files(JitProcess& process, const SymbolOptions& options, u64& copied_bytes) {
  const JitProcess::Files files = process.sampled_files();
  const CachedBuild build(options, process.map_path(), process.cache_id(), copied_bytes);
  if (!files.map.empty()) build.keep(cache_entry::jit_map, files.map);
  if (!files.dump.empty()) build.keep(cache_entry::jitdump, files.dump);
}

void keep_module(const Module& module, const SymbolOptions& options, u64& copied_bytes) {
  if (module.kind() == ModuleKind::kernel) return keep_kallsyms(options, copied_bytes);
  if (module.kind() == ModuleKind::jit) {
    return keep_jit_files(*static_cast<const JitModule&>(module).process(), options, copied_bytes);
  }
  const ElfFile* file = module.elf_file();
  if (file == nullptr || file->fingerprint().empty()) return;
  const CachedBuild build(options, module.path(), file->fingerprint(), copied_bytes);
  build.keep(module.kind() == ModuleKind::vdso ? cache_entry::vdso : cache_entry::elf, *file);
  // One from a package can be installed again; one from a build is overwritten by the next.
  const ElfFile* debug_file = module.separate_debug_file();
  if (debug_file != nullptr &&
      !debug_file->input().place().describe().starts_with("/usr/lib/debug/")) {
    build.keep(cache_entry::debug, *debug_file);
  }
}

}  // namespace

u64 keep_in_cache(const Module& module, const SymbolOptions& options, Notices& notices) {
  if (cache_folder(options).empty()) {
    notices.set("no cache", Severity::warning,
                "there is no home folder to keep copies of the binaries in, so they will have "
                "no names once they are replaced; set HOME, or give --buildid-dir");
    return 0;
  }
  const auto report = [&](const std::string& cause) {
    notices.add(Severity::warning,
                fmt::format("cannot keep {} in {}: {}; it will have no names once it is replaced",
                            module.name(), cache_folder(options), cause));
  };
  u64 copied_bytes = 0;
  try {
    keep_module(module, options, copied_bytes);
  } catch (const fs::filesystem_error& error) {
    report(error.code().message());
  } catch (const Error& error) {
    report(error.what());
  }
  return copied_bytes;
}

}  // namespace hotline::binary
