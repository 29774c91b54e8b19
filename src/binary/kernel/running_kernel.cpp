#include "binary/kernel/running_kernel.h"

#include <fmt/format.h>

#include "binary/file_search.h"

namespace hotline::binary {
namespace {

BuildId build_id_in(const std::string& notes_path) {
  const Lookup<std::string> notes = read_file(notes_path);
  return notes ? BuildId::from_notes(bytes_of(*notes)) : BuildId();
}

}  // namespace

BuildId running_kernel_build_id() { return build_id_in("/sys/kernel/notes"); }

BuildId running_module_build_id(std::string_view name) {
  return build_id_in(fmt::format("/sys/module/{}/notes/.note.gnu.build-id", name));
}

Lookup<ByteBuffer> read_running_kernel(u64 address, u64 size) {
  const Place place{.path = "/proc/kcore"};
  Lookup<Descriptor> file = open_regular_file(place.path);
  if (!file) return Miss{fmt::format("{}: {}", place.path, file.miss().reason)};
  const auto held = std::make_shared<const Descriptor>(std::move(*file));
  FileSearch search;
  const std::unique_ptr<ElfFile> memory =
      search.try_input(std::make_unique<InputFile>(place, held),
                       [](const ElfFile& /*file*/) { return std::nullopt; });
  if (!memory) return Miss{search.searched().front()};
  return memory->read_loaded(ElfAddress(address), size);
}

}  // namespace hotline::binary
