#include "isa/llvm_decoder.h"

#include <mutex>
#include <string>

#include <fmt/format.h>
#include <llvm-c/Disassembler.h>

#include "base/error.h"
#include "base/shared_library.h"

namespace hotline::isa {
namespace {

constexpr const char* llvm_file = "libLLVM.so.19.1";
constexpr const char* llvm_remedy = "install LLVM 19's library (Debian: apt install libllvm19)";

SharedLibrary load_llvm() {
  const Lookup<SharedLibrary> library = SharedLibrary::load(llvm_file);
  if (!library) throw Error("cannot disassemble: " + library.miss().reason, llvm_remedy);
  return *library;
}

template <typename FunctionPointer>
FunctionPointer llvm_function(const SharedLibrary& llvm, const std::string& name) {
  const auto function = llvm.find<FunctionPointer>(name.c_str());
  if (!function) {
    throw Error(fmt::format("cannot disassemble: {} has no {}", llvm_file, name), llvm_remedy);
  }
  return function;
}

}  // namespace

LlvmDecoder::LlvmDecoder(const Dialect& dialect, Syntax syntax) {
  // LLVM keeps its list of backends for the whole process, and does not guard it.
  static std::mutex backends_mutex;
  const std::lock_guard lock(backends_mutex);

  const SharedLibrary llvm = load_llvm();
  for (const char* part : {"TargetInfo", "TargetMC", "Disassembler"}) {
    llvm_function<void (*)()>(llvm, fmt::format("LLVMInitialize{}{}", dialect.backend, part))();
  }
  const auto create =
      llvm_function<decltype(&LLVMCreateDisasmCPUFeatures)>(llvm, "LLVMCreateDisasmCPUFeatures");
  const auto dispose = llvm_function<decltype(&LLVMDisasmDispose)>(llvm, "LLVMDisasmDispose");
  const auto set = llvm_function<decltype(&LLVMSetDisasmOptions)>(llvm, "LLVMSetDisasmOptions");
  decode_ = llvm_function<decltype(&LLVMDisasmInstruction)>(llvm, "LLVMDisasmInstruction");

  void* context = create(dialect.triple, "", dialect.features, nullptr, 0, nullptr, nullptr);
  if (context == nullptr) {
    throw Error(fmt::format("{} cannot disassemble {}", llvm_file, dialect.triple), llvm_remedy);
  }
  context_.reset(context, dispose);
  // Changing the syntax resets the other options, so it comes first.
  if (syntax == Syntax::intel) set(context, LLVMDisassembler_Option_AsmPrinterVariant);
  set(context, LLVMDisassembler_Option_PrintImmHex);
}

LlvmDecoder::Decoded LlvmDecoder::decode_first(Bytes code) {
  const size_t size = decode_(context_.get(), const_cast<u8*>(code.data()), code.size(), 0,
                              text_.data(), text_.size());
  return {size, size == 0 ? "" : text_.data()};
}

}  // namespace hotline::isa
