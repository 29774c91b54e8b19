#include "support/objdump.h"

#include "base/string_tools.h"

namespace hotline::test {

std::vector<ObjdumpLine> objdump_lines(const Arguments& command) {
  const std::string listing = output_of(command + Arguments{"--no-show-raw-insn"});
  std::vector<ObjdumpLine> lines;
  for (const std::string_view line : split(listing, '\n')) {
    const size_t colon = line.find(":\t");
    if (colon == std::string_view::npos) continue;
    lines.push_back({*parse_hex(line.substr(0, colon)), std::string(line.substr(colon + 2))});
  }
  return lines;
}

std::vector<ObjdumpLine> objdump_of(const std::string& program, const std::string& linkage_name,
                                    const std::string& objdump) {
  return objdump_lines({objdump, "--disassemble=" + linkage_name, program});
}

}  // namespace hotline::test
