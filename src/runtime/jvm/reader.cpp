#include "runtime/jvm/reader.h"

#include <elf.h>
#include <fmt/format.h>

#include "binary/elf/symbol_entries.h"
#include "runtime/jvm/jvm.h"

namespace hotline::runtime::jvm {
namespace {

constexpr double percent_of_java_worth_noting = 0.5;

// By their ELF addresses.
ByName<u64> variables_of_jvm(const binary::ElfFile& file) {
  ByName<u64> variables;
  for (const binary::Section& section : file.sections()) {
    if (section.type != SHT_DYNSYM && section.type != SHT_SYMTAB) continue;
    const binary::SymbolEntries entries(file, section);
    for (size_t index = 0; index < entries.size(); ++index) {
      const binary::SymbolEntry entry = entries[index];
      if (entry.type != STT_OBJECT || entry.section == nullptr) continue;
      const std::string_view name = entries.name_of(entry);
      if (name.starts_with("gHotSpotVM") || name == stub_list_symbol) {
        variables.emplace(name, entry.address.value);
      }
    }
  }
  return variables;
}

class JvmReader final : public Reader {
 public:
  bool recognises(const binary::Module& module) const override {
    return module.name().starts_with("libjvm.so");
  }

  Lookup<std::shared_ptr<Runtime>> attach(const Host& host) override {
    const binary::ElfFile* file = host.module.elf_file();
    if (file == nullptr) return Miss{"the file could not be read"};
    if (file->architecture() != Architecture::x86_64) {
      return Miss{"hotline reads the JVM only on x86-64"};
    }
    const auto [entry, is_new] = variables_.try_emplace(host.module.id());
    if (is_new) entry->second = variables_of_jvm(*file);
    ByName<u64> symbols = entry->second;
    if (!symbols.contains("gHotSpotVMStructs")) {
      return Miss{"it is not HotSpot, or was built without its tables for debuggers"};
    }
    auto memory = std::make_unique<LiveMemory>(host.pid);
    if (memory->is_refused()) {
      return Miss{"this user may not read its memory; start it from hotline, or run as root"};
    }
    for (auto& [name, address] : symbols) address += host.bias;
    if (!shared_) shared_ = std::make_shared<Shared>(host.modules);
    return std::shared_ptr<Runtime>(
        std::make_shared<Jvm>(std::move(memory), std::move(symbols), shared_));
  }

  void report(Notices& notices) override {
    if (!shared_) return;
    const auto tell = [&](std::string_view topic, u64 stacks, Severity severity,
                          const std::string& what) {
      if (stacks == 0) return;
      const double percent = 100.0 * stacks / shared_->stacks;
      notices.set(topic, percent < percent_of_java_worth_noting ? Severity::detail : severity,
                  fmt::format("{:.1f}% of Java stacks ({} of {}) {}", percent, stacks,
                              shared_->stacks, what));
    };
    tell("unread JVM", shared_->unread_stacks, Severity::warning,
         "have no names, as their JVM could not be read: " + shared_->why_unread);
    tell("unread Java code", shared_->unnamed_stacks, Severity::note,
         "have [unread Java code], which was freed, or whose JVM had ended, before it could be "
         "read");
  }

 private:
  FlatMap<binary::ModuleId, ByName<u64>> variables_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace

std::unique_ptr<Reader> make_reader() { return std::make_unique<JvmReader>(); }

}  // namespace hotline::runtime::jvm
