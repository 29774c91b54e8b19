#include "isa/llvm_decoder.h"

#include <mutex>
#include <string>

#include <fmt/format.h>

#include "base/error.h"
#include "base/shared_library.h"

namespace hotline::isa {
namespace {

constexpr const char* llvm_file = "libLLVM.so.19.1";
constexpr const char* llvm_remedy = "install LLVM 19's library (Debian: apt install libllvm19)";

// LLVM keeps its C interface stable. These few parts of it save installing 400 MB for the header.
using CreateDisassembler = void* (*)(const char* triple, const char* cpu, const char* features,
                                     void* data, int tag_type, void* describe_operand,
                                     void* look_up_symbol);
using DisposeDisassembler = void (*)(void* context);
using SetDisassemblerOptions = int (*)(void* context, u64 options);
constexpr u64 hex_immediates_option = 2;
constexpr u64 other_syntax_option = 4;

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
  const auto create = llvm_function<CreateDisassembler>(llvm, "LLVMCreateDisasmCPUFeatures");
  const auto dispose = llvm_function<DisposeDisassembler>(llvm, "LLVMDisasmDispose");
  const auto set = llvm_function<SetDisassemblerOptions>(llvm, "LLVMSetDisasmOptions");
  decode_ = llvm_function<Decode>(llvm, "LLVMDisasmInstruction");

  void* context = create(dialect.triple, "", dialect.features, nullptr, 0, nullptr, nullptr);
  if (context == nullptr) {
    throw Error(fmt::format("{} cannot disassemble {}", llvm_file, dialect.triple), llvm_remedy);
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
