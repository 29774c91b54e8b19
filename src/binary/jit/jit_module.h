#pragma once

#include <memory>

#include "binary/jit/jit_process.h"

namespace hotline::binary {

// A process's anonymous code: either all of it, looked up by address, or one piece that a jitdump
// says was there at the time of a sample.
class JitModule : public Module {
 public:
  // `piece` is null for all of it.
  JitModule(ModuleId id, std::shared_ptr<JitProcess> process, SharedJitCode piece,
            const Context& context);

  const std::shared_ptr<JitProcess>& process() const { return process_; }

  BuildId build_id() const override { return process_->cache_id(); }
  Architecture architecture() const override { return architecture_; }
  const Symbol* function_at(ElfAddress address) const override;
  std::vector<const Symbol*> functions() const override;
  const SourceFunction* script_function_of(const Symbol& function) const override {
    return process_->script_function_named(function.linkage_name);
  }
  std::vector<SourceFrame> source_at(ElfAddress address) const override;
  std::optional<SourceLine> line_at(ElfAddress address) const override;
  Root source_root(std::string_view file) const override { return process_->source_root(file); }
  Lookup<ByteBuffer> read_code(ElfAddress start, u64 size) const override;
  std::optional<Diagnosis> why_no_names() const override { return process_->why_no_names(); }
  std::optional<Diagnosis> why_no_lines() const override;

 private:
  virtual const JitCode* code_at(ElfAddress address) const;

  std::shared_ptr<JitProcess> process_;
  SharedJitCode piece_;
  Architecture architecture_;
};

}  // namespace hotline::binary
