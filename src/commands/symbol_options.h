#pragma once

#include "binary/module_table.h"
#include "commands/options.h"

namespace hotline::commands {

// For commands in which perf gives -k another meaning.
enum class ShortNames { yes, no };

// -k/--vmlinux, --kallsyms, --guestkallsyms, --symfs, --buildid-dir and --no-demangle, in a section
// of their own.
void declare_symbol_options(Options& options, binary::SymbolOptions& symbols,
                            ShortNames short_names = ShortNames::yes);

void declare_runtime_option(Options& options, binary::SymbolOptions& symbols);

}  // namespace hotline::commands
