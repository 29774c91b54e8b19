#include "binary/jit/jit_module.h"

#include <fmt/format.h>

namespace hotline::binary {

JitModule::JitModule(ModuleId id, std::shared_ptr<JitProcess> process, SharedJitCode piece,
                     const Context& context)
    : Module(id, ModuleKind::jit, fmt::format("[JIT] tid {}", process->pid()), process->map_path(),
             context.options.demangle),
      process_(std::move(process)),
      piece_(std::move(piece)),
      architecture_(context.machine.architecture) {}

const JitCode* JitModule::code_at(ElfAddress address) const {
  if (!piece_) return process_->code_at(address.value);
  return piece_->symbol.contains(address) ? piece_.get() : nullptr;
}

const Symbol* JitModule::function_at(ElfAddress address) const {
  const JitCode* code = code_at(address);
  return code != nullptr ? &code->symbol : nullptr;
}

std::vector<const Symbol*> JitModule::functions() const {
  return piece_ ? std::vector{&piece_->symbol} : process_->functions();
}

std::vector<SourceFrame> JitModule::source_at(ElfAddress address) const {
  const JitCode* code = code_at(address);
  if (code == nullptr) return {};
  const std::optional<SourceLine> line = code->line_at(address);
  if (const SourceFunction* function = script_function_of(code->symbol)) {
    const SourceLine reached = line.value_or(SourceLine{function->definition.file});
    return {{function->name, reached.file, reached.line, {}, function}};
  }
  if (!line) return {};
  return {{name_of(code->symbol), line->file, line->line}};
}

std::optional<SourceLine> JitModule::line_at(ElfAddress address) const {
  const JitCode* code = code_at(address);
  return code != nullptr ? code->line_at(address) : std::nullopt;
}

Lookup<ByteBuffer> JitModule::read_code(ElfAddress start, u64 size) const {
  const JitCode* code = code_at(start);
  return code != nullptr ? code->read(start, size) : Miss{process_->why_no_names().reason};
}

std::optional<Diagnosis> JitModule::why_no_lines() const {
  return Diagnosis{
      .reason = "the runtime gave no lines for this code",
      .remedy = process_->has_dump() ? "" : "have it write a jitdump rather than a map"};
}

}  // namespace hotline::binary
