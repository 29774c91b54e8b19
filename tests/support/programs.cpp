#include "support/programs.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::test {
namespace {

namespace fs = std::filesystem;

std::string default_compiler(const fs::path& source) {
  if (source.extension() == ".rs") return "rustc";
  return source.extension() == ".cpp" ? "g++" : "gcc";
}

// The source, and the headers beside it.
std::string text_compiled(const fs::path& source) {
  std::string text = *read_file(source);
  for (const fs::directory_entry& neighbour : fs::directory_iterator(source.parent_path())) {
    if (neighbour.path().extension() == ".h") text += *read_file(neighbour.path());
  }
  return text;
}

}  // namespace

RunOptions as_the_user() {
  RunOptions options{.timeout = std::chrono::minutes(25)};
  for (const char* name : {"PATH", "HOME", "XDG_CACHE_HOME", "RUSTUP_HOME", "http_proxy",
                           "https_proxy", "SSL_CERT_FILE"}) {
    if (const char* value = std::getenv(name)) {
      options.environment.push_back(fmt::format("{}={}", name, value));
    }
  }
  return options;
}

std::string build_program(const std::string& source, const BuildOptions& options) {
  const fs::path path = source_path("tests/programs/" + source);
  const std::string compiler = options.compiler.empty() ? default_compiler(path) : options.compiler;
  Arguments command = Arguments{compiler, path} + options.flags;
  if (compiler.ends_with("rustc")) {
    std::ranges::replace(command, std::string("-O2"), std::string("-O"));
  }

  const std::string recipe = fmt::format("{} {}", fmt::join(command, " "), text_compiled(path));
  const fs::path folder =
      build_path(fmt::format("programs/{:016x}", std::hash<std::string>()(recipe)));
  const fs::path program = folder / path.stem();
  fs::create_directories(folder);
  // Tests run side by side, and the compiler may leave more files than the program.
  if (!fs::exists(folder / ".built")) {
    const std::string script = R"([ -e .built ] || { "$@" && touch .built; })";
    RunOptions in_folder = as_the_user();
    in_folder.folder = folder;
    output_of(
        Arguments{"flock", ".", "sh", "-c", script, "sh"} + command + Arguments{"-o", program},
        in_folder);
  }
  return program;
}

Arguments as_on_linux_4_18(const std::string& refusal) {
  return {build_program("capture/linux_4_18.c"), refusal};
}

std::string path_from_script(const std::string& script, const Arguments& arguments) {
  const Arguments command = Arguments{source_path("scripts/" + script)} + arguments;
  return std::string(trim(output_of(command, as_the_user())));
}

std::string newer_perf() { return path_from_script("build-newer-perf"); }

}  // namespace hotline::test
