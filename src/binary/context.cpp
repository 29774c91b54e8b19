#include "binary/context.h"

#include <cerrno>

#include <fmt/format.h>
#include <sys/utsname.h>

#include "archive/format.h"
#include "base/error.h"
#include "binary/cache_layout.h"

namespace hotline::binary {

Context::Context(SymbolOptions chosen, SampledMachine sampled, Notices& sink)
    : options(std::move(chosen)), machine(std::move(sampled)), notices(sink) {
  if (options.symfs.empty()) return;
  symfs_ = open_folder(options.symfs);
  if (!symfs_) {
    throw Error(fmt::format("cannot use --symfs {}: {}", options.symfs, errno_text(errno)),
                "name the folder that stands for the sampled machine's root");
  }
}

Root Context::files_root() const {
  if (symfs_ || !machine.archive) return {options.symfs, symfs_};
  return Root::in_archive(machine.archive, archive::section::files);
}

Root Context::source_root(std::string_view file) const {
  if (!machine.archive) return {};
  const Place archived{Root::in_archive(machine.archive, archive::section::sources),
                       std::string(file)};
  return archived.is_archived() ? archived.root : Root();
}

Place Context::cached_file(const BuildId& id, std::string_view entry) const {
  if (machine.archive) {
    Place archived{Root::in_archive(machine.archive, archive::section::cache),
                   path_in_cache(id, entry)};
    if (archived.is_archived()) return archived;
  }
  return binary::cached_file(options, id, entry);
}

bool Context::has_local_release() const {
  utsname local{};
  uname(&local);
  return machine.live ||
         (machine.os_release == local.release && machine.architecture == host_architecture());
}

}  // namespace hotline::binary
