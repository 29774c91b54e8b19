#include "fuzz/targets/sandbox.h"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "binary/elf_file.h"
#include "fuzz/targets/targets.h"

namespace hotline::fuzz {
namespace {

binary::ModuleId map_input(Bytes input, binary::ModuleTable& modules) {
  Sandbox::instance().store(input);
  return modules
      .add_user_mapping(
          {.start = MappedInput::start, .size = input.size(), .path = "/input", .executable = true})
      .module;
}

}  // namespace

void require(bool promise, std::source_location place) {
  if (promise) return;
  throw std::logic_error(fmt::format("broken promise at {}:{}", place.file_name(), place.line()));
}

const Sandbox& Sandbox::instance() {
  static const Sandbox sandbox;
  return sandbox;
}

Sandbox::Sandbox() : folder_(std::filesystem::temp_directory_path() / "hotline-fuzz-XXXXXX") {
  require(mkdtemp(folder_.data()) != nullptr);
  unsetenv("DEBUGINFOD_URLS");
  input_ = Descriptor(open((folder_ + "/input").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  // So that one input can hold a program and the rest of its DWARF.
  std::filesystem::create_symlink("input", folder_ + "/input.dwp");
  write("/tmp/perf-100.map", "10000000 800 _ZN3jit5firstEv\n10000400 800 second\n");
  write("/kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T schedule\n");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Sandbox::store(Bytes input) const {
  require(pwrite(input_.get(), input.data(), input.size(), 0) == std::ssize(input));
  require(ftruncate(input_.get(), std::ssize(input)) == 0);
  return folder_ + "/input";
}

void Sandbox::write(const std::string& path, std::string_view content) const {
  std::filesystem::create_directories(std::filesystem::path(folder_ + path).parent_path());
  replace_file(folder_ + path, content);
}

binary::SymbolOptions Sandbox::symbol_options() const {
  return {.symfs = folder_, .cache_folder = folder_ + "/cache"};
}

MappedInput::MappedInput(Bytes input)
    : modules(Sandbox::instance().symbol_options(), {}, notices),
      module(modules[map_input(input, modules)]) {}

std::vector<ElfAddress> MappedInput::code_addresses(u64 most) const {
  std::vector<ElfAddress> addresses;
  if (module.elf_file() == nullptr) return addresses;
  constexpr u64 most_parts = 6;
  for (const binary::Section& section : module.elf_file()->sections()) {
    if (!section.is_code() || addresses.size() > most_parts * most) continue;
    const u64 count = std::min(section.size, most);
    for (u64 index = 0; index < count; ++index) {
      addresses.push_back(section.address + section.size / count * index);
    }
  }
  return addresses;
}

}  // namespace hotline::fuzz
