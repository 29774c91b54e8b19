#include "capture/system/kernel_snapshot.h"

#include <fstream>
#include <limits>

#include <fmt/format.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "capture/system/module_list.h"

namespace hotline::capture {
namespace {

struct TextMarker {
  std::string name;
  ProcessAddress address;
};

// arm64 lists only _stext. Either is among the first symbols that are code.
std::optional<TextMarker> find_text_marker() {
  std::ifstream symbols("/proc/kallsyms");
  std::optional<TextMarker> marker;
  for (std::string line; std::getline(symbols, line);) {
    std::string_view rest = line;
    const ProcessAddress address(parse_hex(take_word(rest)).value_or(0));
    take_word(rest);
    if (marker && address != marker->address) break;
    if (rest == "_text" || rest == "_stext") marker = {std::string(rest), address};
    if (marker && (address.value == 0 || rest == "_text")) break;
  }
  return marker && marker->address.value != 0 ? marker : std::nullopt;
}

records::RecordedBuildId kernel_file(const std::string& name, const std::string& notes_path) {
  const Lookup<std::string> notes = read_file(notes_path);
  return {name, notes ? BuildId::from_notes(bytes_of(*notes)) : BuildId(),
          records::CpuMode::kernel};
}

KernelPart kernel_image() {
  constexpr ProcessAddress upper_half(u64{1} << 63);
  const std::string name = "[kernel.kallsyms]";
  const std::optional<TextMarker> text = find_text_marker();
  const ProcessAddress start = text ? text->address : upper_half;
  return {.mapping_name = name + (text ? text->name : "_text"),
          .file = kernel_file(name, "/sys/kernel/notes"),
          .start = start,
          .size = std::numeric_limits<u64>::max() - start.value,
          .offset = FileOffset(text ? start.value : 0)};
}

KernelPart module_part(const LoadedModule& module) {
  const std::string notes = fmt::format("/sys/module/{}/notes/.note.gnu.build-id", module.name);
  return {.mapping_name = module.mapping_name(),
          .file = kernel_file(module.mapping_name(), notes),
          .start = module.start,
          .size = module.size};
}

}  // namespace

std::optional<ProcessAddress> kernel_text_start() {
  const std::optional<TextMarker> text = find_text_marker();
  return text ? std::optional(text->address) : std::nullopt;
}

std::vector<KernelPart> find_kernel_parts() {
  std::vector<KernelPart> parts{kernel_image()};
  for (const LoadedModule& module : list_loaded_modules()) parts.push_back(module_part(module));
  return parts;
}

void describe_kernel_part(const KernelPart& part, records::Encoder& output,
                          const records::SampleId& id) {
  output.mmap({.mode = records::CpuMode::kernel,
               .pid = -1,
               .start = part.start,
               .size = part.size,
               .offset = part.offset,
               .protection = PROT_READ | PROT_EXEC,
               .path = part.mapping_name},
              id);
}

}  // namespace hotline::capture
