#include "commands/symbol_options.h"

#include "session/messages.h"

namespace hotline::commands {

void declare_symbol_options(Options& options, binary::SymbolOptions& symbols,
                            ShortNames short_names) {
  symbols.show_progress = [](std::function<std::string()> status) {
    return std::make_shared<session::Progress>(std::move(status));
  };
  options.section("Names");
  options.text(short_names == ShortNames::yes ? "-k,--vmlinux" : "--vmlinux", "FILE",
               symbols.vmlinux, "Take the kernel's names, lines and code from this vmlinux");
  options.text("--kallsyms", "FILE", symbols.kallsyms,
               "Take the kernel's names from this copy of /proc/kallsyms");
  options.text("--guestkallsyms", "FILE", symbols.guest_kallsyms,
               "Name guest kernel samples from this copy of the guest's /proc/kallsyms");
  options.text("--symfs", "DIR", symbols.symfs, "Look for binaries under this folder");
  options.text("--buildid-dir", "DIR", symbols.cache_folder,
               "The cache of binaries by build id (default: ~/.debug)");
  options.flag("--demangle", symbols.demangle,
               "Demangle C++ and Rust names (the default; --no-demangle turns it off)");
}

void declare_runtime_option(Options& options, binary::SymbolOptions& symbols) {
  options.flag("--runtime", symbols.runtimes,
               "Show Python and Java functions; --no-runtime gives the runtime's own code");
}

}  // namespace hotline::commands
