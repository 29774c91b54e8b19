#include "commands/top/top_options.h"

#include <unistd.h>

#include "commands/sampling_options.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "commands/wall_options.h"

namespace hotline::commands {

void TopOptions::declare(Options& options) {
  options.action("--stdio", [this] { plain = true; }, "A plain refreshing table, as in a pipe");
  options.action("--tui", [this] { plain = false; }, "The terminal interface (the default)");
  declare_delay_option(options, delay);
  options.flag("-z,--zero", zeroing, "Clear the counts at each refresh, rather than fade them");
  options.number("-E,--entries", "ROWS", rows, "Show so many rows (default: what fits)");
  options.number("-f,--count-filter", "SAMPLES", least_samples,
                 "Hide rows with fewer samples (default 5 with --stdio)");
  options.flag("-K,--hide_kernel_symbols,--hide-kernel-symbols", hide_kernel, "Hide kernel code");
  options.flag("-U,--hide_user_symbols,--hide-user-symbols", hide_user, "Hide user code");
  options.text("--sym-annotate", "SYMBOL", annotated_symbol,
               "With --stdio: annotate this function once it has samples");
  options.flag("-D,--dump-symtab", dump_symbols, "On exit, print the symbol tables that were used");
  options.text("-o,--output", "FILE", recording.path,
               "Save the samples too, and print their totals on exit");
  options.flag("-N,--no-buildid-cache", recording.skip_cache,
               "With -o: keep no copies of the sampled binaries");
  options.flag("-v,--verbose", verbose, "Add addresses, and explain fallbacks");
  options.flag("--force", symbols.force, "Trust JIT maps whoever owns them");

  declare_target_options(options, request);
  options.action("-i", [this] { request.target.inherit = false; }, "The same as --no-inherit");
  declare_event_options(options, request);
  declare_wall_option(options, "--wall", request);
  declare_state_option(options, states);
  declare_hybrid_option(options, merge_core_types);
  calls.declare(options);
  list.declare(options, ListOptions::Dialect::top);
  annotation.declare(options);
  declare_symbol_options(options, symbols);
  declare_runtime_option(options, symbols);

  options.refuse(
      "-b,--branch-any,-j,--branch-filter,--branch-history,-w,--column-widths,--all-cgroups,"
      "--demangle-kernel,--group-sort-idx,--ignore-callees,--ignore-vmlinux,--namespaces,"
      "--no-bpf-event,--num-thread-synthesize,--objdump,--addr2line,--overwrite,"
      "--proc-map-timeout,--raw-trace,--show-on-off-events,--stitch-lbr,--switch-off,--switch-on,"
      "--filter");
}

void TopOptions::settle(const std::vector<std::string>& command) {
  if (recording.path == "-") {
    throw UsageError("top needs standard output for itself",
                     "give -o a file, or use `record -o -`");
  }
  if (!plain) plain = isatty(STDOUT_FILENO) == 0 || !annotated_symbol.empty();
  if (!*plain) list.default_to_functions();
  if (request.wall) list.expect_waits();
  request.target.command = command;
  settle_call_graph(request, calls.recording, symbols);
  request.fields.cpu = true;
  recording.keep_stacks = calls.recording.keep_stacks();
  symbols.interactive = true;
}

}  // namespace hotline::commands
