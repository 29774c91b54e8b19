#pragma once

#include <memory>

#include "binary/elf_object.h"
#include "binary/module.h"

namespace hotline::binary {

// The end of the search for a module's file.
struct FoundObject {
  std::unique_ptr<ElfObject> object;
  Diagnosis failure;  // Where there is no object.
  std::vector<SharedDescriptor> held;
};

// A module whose answers come from an ELF file, which is sought when it is first needed.
class ElfModule : public Module {
 public:
  std::optional<i64> built_ns() const override;
  Architecture architecture() const override;
  const Symbol* function_at(ElfAddress address) const override;
  std::vector<const Symbol*> functions() const override;
  std::span<const Symbol> sharers_of(const Symbol& function) const override;
  std::string_view unit_of(const Symbol& function) const override;
  const Symbol* variable_at(ElfAddress address) const override;
  std::vector<SourceFrame> source_at(ElfAddress address) const override;
  std::optional<SourceLine> line_at(ElfAddress address) const override;
  bool may_have_lines() const override;
  Root source_root(std::string_view file) const override;
  Lookup<ByteBuffer> read_code(ElfAddress start, u64 size) const override;
  const ElfFile* elf_file() const override;
  const ElfFile* separate_debug_file() const override;
  const DebugInfo* debug_info() const override;
  std::optional<Diagnosis> why_no_names() const override;
  std::optional<Diagnosis> why_no_lines() const override;

  // Null if the file was not found.
  const ElfObject* object() const { return found().object.get(); }

 protected:
  ElfModule(ModuleId id, ModuleKind kind, std::string name, std::string path,
            const Context& context);

  virtual const FoundObject& found() const = 0;
  const Context& context() const { return context_; }

 private:
  const Context& context_;
};

}  // namespace hotline::binary
