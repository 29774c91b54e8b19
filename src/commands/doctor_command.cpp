#include <fmt/format.h>

#include "base/optional_libraries.h"
#include "base/printable.h"
#include "base/units.h"
#include "binary/cache_contents.h"
#include "binary/cache_layout.h"
#include "capture/abilities.h"
#include "commands/command.h"
#include "commands/console.h"
#include "isa/llvm_library.h"

namespace hotline::commands {
namespace {

std::string ability_rows(const capture::Ability& ability, bool colour) {
  std::string verdict = ability.present ? "yes" : "no ";
  if (colour) verdict = fmt::format("\033[{}m{}\033[0m", ability.present ? 32 : 31, verdict);
  std::string rows =
      fmt::format("{:<17} {}  {}\n", ability.name, verdict, printable(ability.detail));
  if (!ability.remedy.empty()) rows += fmt::format("{:23}-> {}\n", "", printable(ability.remedy));
  return rows;
}

capture::Ability state_of_cache() {
  constexpr const char* name = "Cache of binaries";
  const std::string folder = binary::cache_folder({});
  if (folder.empty())
    return {name, false, "there is no home folder", "set HOME, or give --buildid-dir"};
  try {
    const std::vector<binary::CachedEntry> entries = binary::list_cache(folder);
    return {name, true,
            fmt::format("{} in {}; `hotline cache` lists and prunes it",
                        byte_size_text(total_bytes_of(entries)), folder)};
  } catch (const Error& error) {
    return {name, false, error.what(), error.remedy()};
  }
}

capture::Ability state_of_disassembler() {
  constexpr const char* name = "Annotation";
  const Lookup<isa::LlvmLibrary> llvm = isa::LlvmLibrary::load();
  if (!llvm) return {name, false, llvm.miss().reason, isa::LlvmLibrary::remedy};
  return {name, true, fmt::format("LLVM {} ({})", llvm->release, llvm->origin)};
}

capture::Ability state_of(const OptionalLibrary& library, std::string name, std::string_view use) {
  const Lookup<SharedLibrary> loaded = SharedLibrary::load(library.file_name);
  if (loaded) return {std::move(name), true, fmt::format("{}, with {}", use, library.file_name)};
  return {std::move(name), false, fmt::format("{} needs {}", use, library.file_name),
          fmt::format("install it; Debian's package is {}", library.debian_package)};
}

class DoctorCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"doctor",
            "Say what this machine and user can sample, and how to get the rest",
            "",
            {{"hotline doctor", "Check before profiling"}, {"sudo hotline doctor", "As root"}}};
  }

  void declare(Options& /*options*/) override {}

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty()) throw UsageError("doctor takes no arguments");
    std::string text = printable(capture::machine_and_user()) + "\n\n";
    std::vector<capture::Ability> abilities = capture::find_abilities();
    abilities.insert(
        abilities.end(),
        {state_of_disassembler(), state_of(libpfm, "Vendor events", "-e by a vendor's name"),
         state_of(libdebuginfod, "Debug downloads", "DEBUGINFOD_URLS"),
         state_of(libcurl, "Pushing", "record --push"), state_of_cache()});
    for (const capture::Ability& ability : abilities) text += ability_rows(ability, wants_colour());
    print(text);
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace hotline::commands
