#include "isa/llvm_decoder.h"

#include <mutex>
#include <string>

#include <fmt/format.h>

#include "base/error.h"
#include "isa/llvm_library.h"

namespace hotline::isa {
namespace {

// LLVM keeps its C interface stable. These few parts of it save installing 400 MB for the header.
using CreateDisassembler = void* (*)(const char* triple, const char* cpu, const char* features,
                                     void* data, int tag_type, void* describe_operand,
                                     void* look_up_symbol);
using DisposeDisassembler = void (*)(void* context);
using SetDisassemblerOptions = int (*)(void* context, u64 options);
constexpr u64 hex_immediates_option = 2;
constexpr u64 other_syntax_option = 4;

const LlvmLibrary& loaded_llvm() {
  static const Lookup<LlvmLibrary> llvm = LlvmLibrary::load();
  if (!llvm) throw Error("cannot disassemble: " + llvm.miss().reason, LlvmLibrary::remedy);
  return *llvm;
}

template <typename FunctionPointer>
FunctionPointer llvm_function(const LlvmLibrary& llvm, const std::string& name) {
  const auto function = llvm.functions.find<FunctionPointer>(name.c_str());
  if (!function) {
    throw Error(fmt::format("cannot disassemble: {} has no {}", llvm.origin, name),
                LlvmLibrary::remedy);
  }
  return function;
}

}  // namespace

LlvmDecoder::LlvmDecoder(const Dialect& dialect, Syntax syntax) {
  // LLVM keeps its list of backends for the whole process, and does not guard it.
  static std::mutex backends_mutex;
  const std::lock_guard lock(backends_mutex);

  const LlvmLibrary& llvm = loaded_llvm();
  for (const char* part : {"TargetInfo", "TargetMC", "Disassembler"}) {
    llvm_function<void (*)()>(llvm, fmt::format("LLVMInitialize{}{}", dialect.backend, part))();
  }
  const auto create = llvm_function<CreateDisassembler>(llvm, "LLVMCreateDisasmCPUFeatures");
  const auto dispose = llvm_function<DisposeDisassembler>(llvm, "LLVMDisasmDispose");
  const auto set = llvm_function<SetDisassemblerOptions>(llvm, "LLVMSetDisasmOptions");
  decode_ = llvm_function<Decode>(llvm, "LLVMDisasmInstruction");

  const std::string features = dialect.features(llvm.release);
  void* context = create(dialect.triple, "", features.c_str(), nullptr, 0, nullptr, nullptr);
  if (context == nullptr) {
    throw Error(fmt::format("{} cannot disassemble {}", llvm.origin, dialect.triple),
                LlvmLibrary::remedy);
  }
  context_.reset(context, dispose);
  // Changing the syntax resets the other options, so it comes first.
  if (syntax == Syntax::intel) set(context, other_syntax_option);
  set(context, hex_immediates_option);
}

LlvmDecoder::Decoded LlvmDecoder::decode_first(Bytes code) {
  const size_t size = decode_(context_.get(), const_cast<u8*>(code.data()), code.size(), 0,
                              text_.data(), text_.size());
  return {size, size == 0 ? "" : text_.data()};
}

}  // namespace hotline::isa
