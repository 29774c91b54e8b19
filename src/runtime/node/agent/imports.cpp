#include "runtime/node/agent/imports.h"

#include <cstdint>
#include <cstring>
#include <span>

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

namespace hotline::runtime::node::agent {
namespace {

struct LoadedFile {
  uintptr_t bias = 0;
  std::span<const Elf64_Phdr> segments;

  bool has(uint32_t segment_type, uintptr_t address) const {
    for (const Elf64_Phdr& segment : segments) {
      if (segment.p_type == segment_type && address - bias - segment.p_vaddr < segment.p_memsz) {
        return true;
      }
    }
    return false;
  }

  // Zero if the dynamic section has no such entry.
  uintptr_t value_of(int64_t tag) const {
    for (const Elf64_Phdr& segment : segments) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(bias + segment.p_vaddr);
           entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == tag) return entry->d_un.d_val;
      }
    }
    return 0;
  }

  // glibc adds the bias to these entries in place, and musl does not.
  template <typename Entry>
  const Entry* table(int64_t tag) const {
    const uintptr_t address = value_of(tag);
    return reinterpret_cast<const Entry*>(has(PT_LOAD, address) ? address : bias + address);
  }

  std::span<const Elf64_Rela> relocations(int64_t tag, int64_t size_tag) const {
    return {table<Elf64_Rela>(tag), value_of(size_tag) / sizeof(Elf64_Rela)};
  }
};

LoadedFile file_that_holds(const void* inside) {
  struct Search {
    uintptr_t address;
    LoadedFile found;
  } search{reinterpret_cast<uintptr_t>(inside)};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        auto& [address, found] = *static_cast<Search*>(data);
        const LoadedFile file{info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
        if (file.has(PT_LOAD, address)) found = file;
        return 0;
      },
      &search);
  return search.found;
}

bool overwrite_slot(const LoadedFile& file, uintptr_t slot, void* value) {
  const uintptr_t page_size = getauxval(AT_PAGESZ);
  const uintptr_t page = slot - slot % page_size;
  // The loader protects only the pages whose ends are in that segment.
  const bool is_protected = file.has(PT_GNU_RELRO, page + page_size - 1);
  if (mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0) return false;
  *reinterpret_cast<void**>(slot) = value;
  if (is_protected) mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ);
  return true;
}

}  // namespace

bool redirect_import(const void* inside, const char* name, void* replacement) {
  const LoadedFile file = file_that_holds(inside);
  const auto* symbols = file.table<Elf64_Sym>(DT_SYMTAB);
  const char* names = file.table<char>(DT_STRTAB);
  bool is_redirected = false;
  for (const std::span<const Elf64_Rela> relocations :
       {file.relocations(DT_JMPREL, DT_PLTRELSZ), file.relocations(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& relocation : relocations) {
      const size_t symbol = ELF64_R_SYM(relocation.r_info);
      if (symbol == 0 || symbols[symbol].st_shndx != SHN_UNDEF) continue;
      if (strcmp(names + symbols[symbol].st_name, name) != 0) continue;
      is_redirected |= overwrite_slot(file, file.bias + relocation.r_offset, replacement);
    }
  }
  return is_redirected;
}

}  // namespace hotline::runtime::node::agent
