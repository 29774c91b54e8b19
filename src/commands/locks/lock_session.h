#pragma once

#include "commands/locks/lock_options.h"

namespace hotline::commands {

// Each is one run of `hotline locks`, and returns its exit status. They throw Error.
int read_locks(const LockOptions& options);
int watch_locks(const LockOptions& options);

}  // namespace hotline::commands
