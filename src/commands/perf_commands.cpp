#include "commands/perf_commands.h"

#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"

namespace hotline::commands {

void refuse_perf_command(std::string_view name) {
  constexpr const char* use_perf = "use perf for this: it reads the same files";
  constexpr auto remedies = std::to_array<std::pair<std::string_view, const char*>>({
      {"bench", "to time a program, use `hotline stat -r 10 -- COMMAND`"},
      {"buildid-cache", "use `hotline cache`"},
      {"check", "use `hotline doctor`"},
      {"config", "give options on the command line: hotline reads no settings"},
      {"daemon", "use `hotline record --last 60s`, or the systemd unit hotline.service"},
      {"data", "to convert a recording, use `hotline export`"},
      {"ftrace", "use `hotline record -g -e TRACEPOINT`, or trace-cmd"},
      {"inject",
       "leave it out: hotline reads jitdumps and build ids itself. For hardware traces, use perf"},
      {"iostat", "to see what waits for the disk, use `hotline top --wall`"},
      {"kallsyms", "search /proc/kallsyms"},
      {"kmem", "use `hotline record -g -e 'kmem:*'`"},
      {"kvm", "use `hotline record` and `hotline report --guestkallsyms FILE`"},
      {"kwork", "use `hotline record -a -e 'irq:*,workqueue:*'`"},
      {"lock", "use `hotline locks`"},
      {"mem", "use `hotline c2c`, or `hotline record -d -W` and `hotline script -F +data_src`"},
      {"probe", use_perf},
      {"sched", "use `hotline record --wall` and `hotline report`"},
      {"test", "use `hotline doctor`"},
      {"timechart", "use `hotline timeline`"},
      {"trace", "use strace, or `hotline top --wall` for the calls that take the time"},
  });
  for (const auto& [command, remedy] : remedies) {
    if (command == name)
      throw UsageError(fmt::format("hotline does not have perf's command '{}'", name), remedy);
  }
}

// hotline does not link libtraceevent. The line means that tracepoints work, as they do.
std::string_view build_options_text() {
  return "                 dwarf: [ on  ]\n"
         "         libtraceevent: [ on  ]\n"
         "                  zstd: [ on  ]\n";
}

}  // namespace hotline::commands
