#include "binary/context.h"

#include <cerrno>

#include <fmt/format.h>
#include <sys/utsname.h>

#include "base/error.h"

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

Root Context::files_root() const { return {options.symfs, symfs_}; }

bool Context::has_local_release() const {
  utsname local{};
  uname(&local);
  return machine.live ||
         (machine.os_release == local.release && machine.architecture == host_architecture());
}

}  // namespace hotline::binary
