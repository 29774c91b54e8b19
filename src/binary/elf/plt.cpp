// Linkers agree on neither the size of a stub nor the order of stubs, so counting entries gives
// wrong names. But every stub jumps through a slot of the GOT, and the relocation that fills the
// slot names the target. So each stub is decoded as far as its slot.

#include "binary/elf/plt.h"

#include <algorithm>
#include <array>
#include <map>

#include <elf.h>

#include "binary/elf/relocations.h"
#include "binary/elf/symbol_entries.h"

namespace hotline::binary {
namespace {

constexpr std::array<std::string_view, 4> plt_section_names{".plt", ".plt.got", ".plt.sec",
                                                            ".iplt"};
constexpr u64 usual_stub_size = 16;
// Each stub has its own copy of its name, however many lead to one slot.
constexpr u64 most_stub_name_bytes = 64 << 20;

struct StubCode {
  Bytes bytes;  // From the possible start of a stub to the end of the section.
  u64 address = 0;

  bool skip(std::string_view opcode, size_t operand_size = 0) {
    const size_t size = opcode.size() + operand_size;
    if (bytes.size() < size || !text_of(bytes).starts_with(opcode)) return false;
    bytes = bytes.subspan(size);
    address += size;
    return true;
  }
  i64 last_operand() const { return load<i32>(bytes.data() - 4); }
  u32 word(size_t index) const {
    return bytes.size() >= 4 * (index + 1) ? load<u32>(&bytes[4 * index]) : 0;
  }
};

// The slots that stubs may use, and what else it takes to find a stub's slot.
struct GotSlots {
  std::map<u64, std::string_view> names;
  std::vector<u64> lazy;  // In the order of .rela.plt.
  u64 base = 0;           // For 32-bit position-independent code.
};

std::optional<u64> x86_slot(StubCode code, const GotSlots& slots, bool is_64_bit) {
  const bool has_landing_pad = code.skip("\xf3\x0f\x1e\xfa") || code.skip("\xf3\x0f\x1e\xfb");
  if (has_landing_pad && code.skip("\x68", 4)) {  // push $index: the lazy half of a split stub.
    const u64 index = code.last_operand() / (is_64_bit ? 1 : sizeof(Elf32_Rel));
    return index < slots.lazy.size() ? std::optional(slots.lazy[index]) : std::nullopt;
  }
  code.skip(is_64_bit ? "\x41\xbb" : "\xb9", 4);  // mold's mov $index.
  code.skip("\xf2");                              // bnd
  if (code.skip("\xff\x25", 4)) {
    return is_64_bit ? code.address + code.last_operand() : static_cast<u32>(code.last_operand());
  }
  if (code.skip("\xff\xa3", 4)) return slots.base + code.last_operand();
  return std::nullopt;
}

// adrp x16, PAGE; ldr x17, [x16, OFFSET]
std::optional<u64> arm64_slot(StubCode code) {
  code.skip("\x5f\x24\x03\xd5");  // bti c
  const u32 adrp = code.word(0);
  const u32 ldr = code.word(1);
  if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211) return std::nullopt;
  const u32 pages = ((adrp >> 5) & 0x7ffff) << 2 | ((adrp >> 29) & 3);
  const i64 distance = i64{static_cast<i32>(pages << 11)} * 2;
  return align_down(code.address, 4096) + distance + ((ldr >> 10) & 0xfff) * 8;
}

// auipc t3, HIGH; ld t3, LOW(t3)
std::optional<u64> riscv_slot(StubCode code) {
  const u32 auipc = code.word(0);
  const u32 ld = code.word(1);
  if ((auipc & 0xfff) != 0xe17 || (ld & 0xfffff) != 0xe3e03) return std::nullopt;
  return code.address + static_cast<i32>(auipc & 0xfffff000) + (static_cast<i32>(ld) >> 20);
}

std::optional<u64> slot_of_stub(const ElfFile& file, StubCode code, const GotSlots& slots) {
  switch (file.machine()) {
    case EM_X86_64:
    case EM_386:
      return x86_slot(code, slots, file.machine() == EM_X86_64);
    case EM_AARCH64:
      return arm64_slot(code);
    case EM_RISCV:
      return riscv_slot(code);
    default:
      return std::nullopt;
  }
}

std::string_view name_of_resolver(const ElfFile& file, const Relocation& relocation,
                                  const SymbolTable& resolvers) {
  ElfAddress address(relocation.addend.value_or(0));
  if (!relocation.addend) {
    const Lookup<ByteBuffer> stored = file.read_loaded(ElfAddress(relocation.target), 4);
    if (stored && stored->size() == 4) address.value = load<u32>(stored->data());
  }
  const Symbol* resolver = resolvers.find(address);
  return resolver != nullptr && resolver->start == address ? resolver->linkage_name : "";
}

bool is_irelative(u16 machine, u32 type) {
  constexpr u32 riscv_irelative = 58;  // glibc 2.28 has no name for it.
  return (machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
         (machine == EM_386 && type == R_386_IRELATIVE) ||
         (machine == EM_AARCH64 && type == R_AARCH64_IRELATIVE) ||
         (machine == EM_RISCV && type == riscv_irelative);
}

// %ebx points to the start of .got.plt, except with mold, which is known by how its PLT begins.
u64 got_base(const ElfFile& file) {
  constexpr std::string_view mold_header = "\xf3\x0f\x1e\xfb\x51";  // endbr32; push %ecx
  const bool is_mold =
      file.machine() == EM_386 && text_of(file.bytes_of(".plt")).starts_with(mold_header);
  const Section* got = is_mold ? nullptr : file.find_section(".got.plt");
  if (got == nullptr) got = file.find_section(".got");
  return got != nullptr ? got->address.value : 0;
}

GotSlots read_got_slots(const ElfFile& file, const SymbolTable& resolvers) {
  GotSlots slots{.base = got_base(file)};
  std::optional<SymbolEntries> symbols;
  if (const Section* table = file.find_section(".dynsym")) symbols.emplace(file, *table);
  for (const std::string_view name :
       {".rela.plt", ".rel.plt", ".rela.dyn", ".rel.dyn", ".rela.iplt", ".rel.iplt"}) {
    const Section* section = file.find_section(name);
    if (section == nullptr || !holds_relocations(*section)) continue;
    for_each_relocation(file, *section, [&](const Relocation& relocation) {
      if (name.ends_with(".plt")) slots.lazy.push_back(relocation.target);
      if (is_irelative(file.machine(), relocation.type)) {
        slots.names[relocation.target] = name_of_resolver(file, relocation, resolvers);
      } else if (relocation.symbol != 0 && symbols && relocation.symbol < symbols->size()) {
        slots.names[relocation.target] = symbols->name_of((*symbols)[relocation.symbol]);
      }
    });
  }
  return slots;
}

void collect_stubs(const ElfFile& file, const Section& section, const GotSlots& slots,
                   std::vector<PltStub>& stubs) {
  u64 name_bytes = 0;
  const Blob content = file.read(section);
  const u64 step = file.machine() == EM_AARCH64 ? 4 : 8;
  for (u64 position = 0; position < content.size(); position += step) {
    const ElfAddress start = section.address + position;
    const auto slot = slot_of_stub(file, {content.bytes().subspan(position), start.value}, slots);
    const auto target = slot ? slots.names.find(*slot) : slots.names.end();
    if (target == slots.names.end()) continue;
    if (!stubs.empty() && start - stubs.back().start < stubs.back().size) {
      if (start - stubs.back().start == 4) continue;  // The same stub, past its landing pad.
      stubs.back().size = start - stubs.back().start;
    }
    if (target->second.empty()) continue;
    name_bytes += target->second.size();
    if (name_bytes > most_stub_name_bytes) {
      return file.note_damage(section.name, "The names of its stubs are over the limit of 64 MiB");
    }
    stubs.push_back({start, std::min(usual_stub_size, content.size() - position),
                     std::string(target->second) + "@plt"});
  }
}

}  // namespace

bool is_plt(const Section& section) {
  return std::ranges::count(plt_section_names, section.name) > 0;
}

std::vector<PltStub> read_plt_stubs(const ElfFile& file, const SymbolTable& resolvers) {
  std::vector<PltStub> stubs;
  const GotSlots slots = read_got_slots(file, resolvers);
  for (const std::string_view name : plt_section_names) {
    if (const Section* section = file.find_section(name)) {
      collect_stubs(file, *section, slots, stubs);
    }
  }
  return stubs;
}

}  // namespace hotline::binary
