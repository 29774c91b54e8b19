#include "perfdata/not_a_recording.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/format.h>

namespace hotline::perfdata {
namespace {

using namespace std::string_view_literals;

struct KnownKind {
  std::string_view magic;
  const char* description;
  const char* remedy;
  size_t offset = 0;
};

constexpr const char* name_a_recording = "name a perf.data file with -i";

constexpr std::array known_kinds{
    KnownKind{"\x1f\x8b", "compressed with gzip", "unpack it, or use `zcat FILE | hotline report`"},
    KnownKind{"\x28\xb5\x2f\xfd", "compressed with zstd",
              "unpack it, or use `zstdcat FILE | hotline report`"},
    KnownKind{"\xfd\x37zXZ", "compressed with xz",
              "unpack it, or use `xzcat FILE | hotline report`"},
    KnownKind{"BZh", "compressed with bzip2", "unpack it, or use `bzcat FILE | hotline report`"},
    KnownKind{"PK\x03\x04", "a zip archive", "unpack it first"},
    KnownKind{"ustar", "a tar archive", "unpack it first", 257},
    KnownKind{"\177ELF", "an ELF file (a program, a library or a core dump)",
              "to profile a program, use `hotline record -- PROGRAM`"},
    KnownKind{"DTiJ", "a jitdump file", "name the perf.data file that was recorded with it"},
    KnownKind{"\027\010\104tracing", "a trace-cmd file", "read it with `trace-cmd report`"},
    KnownKind{"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"},
};

bool looks_like_text(Bytes start) {
  return std::ranges::none_of(start, [](u8 byte) {
    return byte < ' ' && "\t\n\r\f\x1b"sv.find(static_cast<char>(byte)) == std::string_view::npos;
  });
}

}  // namespace

bool starts_like_a_recording(Bytes start) {
  // Little-endian, big-endian, and either from perf 3.3 and older.
  constexpr std::array magics{"PERFILE2"sv, "2ELIFREP"sv, "PERFFILE"sv};
  return std::ranges::any_of(magics, [&](std::string_view magic) {
    return magic.starts_with(text_of(start).substr(0, magic.size()));
  });
}

Error not_a_recording(const std::string& name, Bytes start) {
  const std::string_view text = text_of(start);
  if (text.empty()) return Error(name + " is empty", "its recorder wrote nothing: record again");
  if (starts_like_a_recording(start)) {
    return Error(name + " is cut short inside its header", "copy or record it again");
  }
  const auto refusal = [&](const char* description, const char* remedy) {
    return Error(fmt::format("{} is {}, not a perf.data recording", name, description), remedy);
  };
  for (const KnownKind& kind : known_kinds) {
    if (text.size() > kind.offset && text.substr(kind.offset).starts_with(kind.magic)) {
      return refusal(kind.description, kind.remedy);
    }
  }
  return refusal(looks_like_text(start) ? "text" : "binary data of an unknown kind",
                 name_a_recording);
}

}  // namespace hotline::perfdata
