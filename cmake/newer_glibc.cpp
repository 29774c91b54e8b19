// What Debian 12's static libraries expect of glibc, and version 2.28 lacks.

// Zero is always true to its contract: the process may have several threads.
extern "C" char __libc_single_threaded;  // NOLINT: The name is glibc's.
char __libc_single_threaded = 0;         // NOLINT
