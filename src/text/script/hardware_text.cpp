#include "text/script/hardware_text.h"

#include <array>
#include <span>

#include <fmt/format.h>

namespace hotline::text {
namespace {

using NameList = std::span<const char* const>;

const char* name_in_list(NameList names, u64 index, const char* otherwise = "") {
  return index < names.size() ? names[index] : otherwise;
}

// "L1 or L2"
std::string names_of_bits(u64 bits, NameList names) {
  std::string text;
  for (size_t bit = 0; bit < names.size(); ++bit) {
    if ((bits >> bit & 1) != 0) text += fmt::format("{}{}", text.empty() ? "" : " or ", names[bit]);
  }
  return text.empty() ? "N/A" : text;
}

// Cache and TLB levels both start with the bits for not known, hit and miss.
constexpr int outcome_bits = 3;

std::string with_outcome(const std::string& level, u64 bits) {
  if (level == "N/A") return level;
  if ((bits & PERF_MEM_LVL_HIT) != 0) return level + " hit";
  return (bits & PERF_MEM_LVL_MISS) != 0 ? level + " miss" : level;
}

std::string memory_level_text(perf_mem_data_src source) {
  constexpr std::array numbered{
      "",    "L1",  "L2",        "L3",      "L4",  "L2 MHB", "Memory-side Cache", "L0", "Uncached",
      "CXL", "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM"};
  constexpr std::array by_bit{"L1",
                              "LFB/MAB",
                              "L2",
                              "L3",
                              "Local RAM",
                              "Remote RAM (1 hop)",
                              "Remote RAM (2 hops)",
                              "Remote Cache (1 hop)",
                              "Remote Cache (2 hops)",
                              "I/O",
                              "Uncached"};
  constexpr std::array hops{"", "core, same node ", "node, same socket ", "socket, same board ",
                            "board "};
  const std::string level = name_in_list(numbered, source.mem_lvl_num);
  if (level.empty()) {
    return with_outcome(names_of_bits(source.mem_lvl >> outcome_bits, by_bit), source.mem_lvl);
  }
  const std::string where = source.mem_remote != 0 ? "Remote " : "";
  return with_outcome(where + name_in_list(hops, source.mem_hops) + level, source.mem_lvl);
}

std::string register_name(Architecture architecture, unsigned number) {
  constexpr std::array x86{"AX", "BX",    "CX", "DX", "SI", "DI", "BP", "SP",
                           "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS"};
  constexpr std::array arm64_last{"lr", "sp", "pc"};
  constexpr std::array arm32_last{"fp", "ip", "sp", "lr", "pc"};
  constexpr std::array riscv{"pc", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
                             "a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
                             "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
  switch (architecture) {
    case Architecture::x86_64:
    case Architecture::x86_32:
      if (number >= 32) return fmt::format("XMM{}", (number - 32) / 2);
      return number < x86.size() ? x86[number] : fmt::format("R{}", number - 8);
    case Architecture::arm64:
      return number < 30 ? fmt::format("x{}", number) : name_in_list(arm64_last, number - 30, "vg");
    case Architecture::arm32:
      return number < 11 ? fmt::format("r{}", number) : name_in_list(arm32_last, number - 11, "?");
    case Architecture::riscv64:
      return name_in_list(riscv, number, "?");
    default:
      return fmt::format("#{}", number);
  }
}

}  // namespace

std::string data_source_text(u64 data_source) {
  constexpr std::array operations{"LOAD", "STORE", "PFETCH", "EXEC"};
  constexpr std::array snoops{"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"};
  constexpr std::array tlb_levels{"L1", "L2", "Walker", "Fault"};
  constexpr std::array blocks{"Data", "Addr"};
  const perf_mem_data_src source{.val = data_source};
  const char* lock = (source.mem_lock & PERF_MEM_LOCK_NA) != 0       ? "N/A"
                     : (source.mem_lock & PERF_MEM_LOCK_LOCKED) != 0 ? "Yes"
                                                                     : "No";
  return fmt::format(
      "|OP {}|LVL {}|SNP {}|TLB {}|LCK {}|BLK  {}", names_of_bits(source.mem_op >> 1, operations),
      memory_level_text(source), names_of_bits(source.mem_snoop | source.mem_snoopx << 5, snoops),
      with_outcome(names_of_bits(source.mem_dtlb >> outcome_bits, tlb_levels), source.mem_dtlb),
      lock, names_of_bits(source.mem_blk >> 1, blocks));
}

std::string registers_text(const records::Registers& registers, Architecture architecture) {
  if (registers.empty()) return "";
  std::string text = fmt::format(" ABI:{} ", registers.abi);
  for (unsigned number = 0; number < 64; ++number) {
    if (const std::optional<u64> value = registers[number]) {
      text += fmt::format("{:>5}:{:#x} ", register_name(architecture, number), *value);
    }
  }
  return text;
}

std::string branch_flags_text(const records::BranchEntry& branch) {
  constexpr std::array kinds{"",         "COND", "UNCOND",  "IND",    "CALL",
                             "IND_CALL", "RET",  "SYSCALL", "SYSRET", "COND_CALL",
                             "COND_RET", "ERET", "IRQ",     "SERROR", "NO_TX"};
  const bool in_transaction = (branch.flags & 4) != 0;
  const bool aborted = (branch.flags & 8) != 0;
  const char prediction = branch.predicted() ? 'P' : branch.mispredicted() ? 'M' : '-';
  return fmt::format("/{}/{}/{}/{}/{} ", prediction, in_transaction ? 'X' : '-',
                     aborted ? 'A' : '-', branch.cycles(),
                     name_in_list(kinds, branch.flags >> 20 & 0xf));
}

std::string page_size_text(u64 size) {
  if (size == 0) return "N/A";
  std::string_view units = "BKMG";
  for (; size >= 1024 && units.size() > 1; size /= 1024) units.remove_prefix(1);
  return fmt::format("{}{}", size, units.front());
}

}  // namespace hotline::text
