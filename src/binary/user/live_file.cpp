#include "binary/user/live_file.h"

#include <cerrno>

#include <fmt/format.h>
#include <unistd.h>

namespace hotline::binary {

LiveFile open_live_file(const FileIdentity& identity, const MappedRegion& region,
                        const Root& root) {
  const Place own_place{root, identity.path};
  LiveFile live{.root = root};
  const auto try_route = [&](const Place& route, FileSearch& search) {
    Lookup<Descriptor> file = route.open();
    if (!file) {
      search.note(route.describe(), file.miss().reason);
      return false;
    }
    live.descriptor = std::make_shared<const Descriptor>(std::move(*file));
    live.file = search.try_input(std::make_unique<InputFile>(own_place, live.descriptor),
                                 identity.objection(region.mapped_ns));
    return live.file != nullptr;
  };
  if (try_route(own_place, live.search) || identity.is_unverifiable()) return live;

  // Only these two reach a deleted file: the first for root alone, the second for programs alone.
  const Place mapped{.path = fmt::format("/proc/{}/map_files/{:x}-{:x}", region.pid,
                                         region.start.value, region.start.value + region.size)};
  if (try_route(mapped, live.search)) return live;
  live.needs_privilege = access(mapped.path.c_str(), R_OK) != 0 && errno == EPERM;
  FileSearch not_worth_telling;
  try_route({.path = fmt::format("/proc/{}/exe", region.pid)}, not_worth_telling);
  return live;
}

}  // namespace hotline::binary
