#include "modules_fixture.h"

#include <algorithm>

#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::binary {
namespace {

SymbolOptions with_cache(SymbolOptions options, const TempDir& cache) {
  if (options.cache_folder.empty()) options.cache_folder = cache.path();
  return options;
}

}  // namespace

TestModules::TestModules(SymbolOptions options, SampledMachine machine)
    : table(with_cache(std::move(options), cache), std::move(machine), notices) {}

std::string TestModules::notice_text() const {
  std::string text;
  for (const Notice& notice : notices.list()) text += notice.text + "\n";
  return text;
}

std::string shell(const TempDir& folder, const std::string& script) {
  return output_of({"sh", "-ec", script}, {.folder = folder.path()});
}

std::string program_source(const std::string& name) {
  return source_path("tests/programs/names/" + name);
}

BuildId build_id_of(const std::string& path) {
  const std::string notes = output_of({"readelf", "-n", path});
  std::string_view rest = std::string_view(notes).substr(notes.find("Build ID: ") + 10);
  ByteBuffer bytes;
  for (std::string_view hex = take_line(rest); !hex.empty(); hex.remove_prefix(2)) {
    bytes.push_back(*parse_hex(hex.substr(0, 2)));
  }
  return BuildId(bytes);
}

FileOffset offset_of_mark(const std::string& path, std::string_view mark) {
  const size_t offset = read_file(path)->find(mark);
  if (offset == std::string::npos) throw Error(fmt::format("{} lacks {}", path, mark));
  return FileOffset(offset);
}

std::string name_at(const Module& module, FileOffset offset) {
  const Symbol* function = module.function_at_offset(offset);
  return std::string(function != nullptr ? module.name_of(*function) : "?");
}

std::vector<std::string> chain_at(const Module& module, FileOffset offset) {
  std::vector<std::string> chain;
  for (const SourceFrame& frame :
       module.source_at(module.address_of(offset).value_or(ElfAddress()))) {
    chain.push_back(fmt::format("{} {}:{}", frame.function, base_name(frame.file), frame.line));
  }
  return chain;
}

std::string line_with_comment(const std::string& source, const std::string& comment) {
  const std::string text = *read_file(program_source(source));
  const std::string before = text.substr(0, text.find("// " + comment + "\n"));
  return fmt::format("{}:{}", source, std::ranges::count(before, '\n') + 1);
}

}  // namespace hotline::binary
