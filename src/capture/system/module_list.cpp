#include "capture/system/module_list.h"

#include <algorithm>

#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {

// A line is "ext4 983040 1 - Live 0xffffffffc0400000 (E)".
std::vector<LoadedModule> list_loaded_modules() {
  std::vector<LoadedModule> modules;
  const std::string listing = read_value("/proc/modules");
  for (const std::string_view line : split(listing, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    const u64 start = words.size() >= 6 ? parse_hex(words[5]).value_or(0) : 0;
    if (start == 0) continue;
    modules.push_back(
        {std::string(words[0]), ProcessAddress(start), parse_number<u64>(words[1]).value_or(0)});
  }
  // The size includes data that newer kernels keep elsewhere, so it can run into the next module.
  std::ranges::sort(modules, {}, &LoadedModule::start);
  for (size_t next = 1; next < modules.size(); ++next) {
    LoadedModule& module = modules[next - 1];
    module.size = std::min(module.size, modules[next].start - module.start);
  }
  return modules;
}

}  // namespace hotline::capture
