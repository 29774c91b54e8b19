#include "binary/kernel/kernel_code.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/file.h"

namespace hotline::binary {

KernelCode::KernelCode(ModuleId id, ModuleKind kind, std::string name, std::string path,
                       std::shared_ptr<const SampledKernel> kernel)
    : ElfModule(id, kind, std::move(name), std::move(path), kernel->context()),
      kernel_(std::move(kernel)) {}

const KernelCode::FileSource& KernelCode::file_source() const {
  return file_source_.get([this] { return find_file(); });
}

const KernelCode::ListSource& KernelCode::list_source() const {
  return list_source_.get([this] { return find_in_kallsyms(); });
}

u64 KernelCode::shift() const {
  return object() != nullptr ? file_source().shift : list_source().shift;
}

std::optional<ElfAddress> KernelCode::address_of(FileOffset offset) const {
  return ElfAddress(offset.value - shift());
}

std::optional<FileOffset> KernelCode::offset_of(ElfAddress address) const {
  return FileOffset(address.value + shift());
}

const Symbol* KernelCode::function_at(ElfAddress address) const {
  if (object() != nullptr) return ElfModule::function_at(address);
  for (const SymbolTable* table : list_source().tables) {
    if (const Symbol* function = table->find(address)) return function;
  }
  return nullptr;
}

std::vector<const Symbol*> KernelCode::functions() const {
  if (object() != nullptr) return ElfModule::functions();
  std::vector<const Symbol*> list;
  if (!list_source().tables.empty()) list_source().tables.front()->list_in(list);
  return list;
}

// Memory comes first, because a kernel patches its code as it starts.
Lookup<ByteBuffer> KernelCode::read_code(ElfAddress start, u64 size) const {
  Lookup<ByteBuffer> in_memory = is_unchanged_in_memory()
                                     ? kernel_->read_memory(offset_of(start)->value, size)
                                     : Miss{"/proc/kcore: The module has moved or changed"};
  if (in_memory) return in_memory;
  Lookup<ByteBuffer> in_file = ElfModule::read_code(start, size);
  if (in_file) return in_file;
  return Miss{fmt::format("{}; {}; {}name the kernel's vmlinux with -k", in_memory.miss().reason,
                          in_file.miss().reason,
                          needs_root_to_read("/proc/kcore") ? "run as root, or " : "")};
}

std::optional<Diagnosis> KernelCode::why_no_names() const {
  if (object() != nullptr || !list_source().tables.empty()) {
    return Diagnosis{.reason = "no function of the kernel covers these addresses"};
  }
  Diagnosis diagnosis = list_source().failure;
  std::ranges::copy(found().failure.searched, std::back_inserter(diagnosis.searched));
  return diagnosis;
}

}  // namespace hotline::binary
