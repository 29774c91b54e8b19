// The library that a launched Node program preloads. It has V8 write a jitdump, in hotline's
// folder.
//
// NODE_OPTIONS cannot do that safely. It allows --perf-prof, but none of the flags that say where
// V8's files go, so they go in the working directory. Where that is read-only, Node 18 and 20 write
// V8's log to standard output, and Node 26 aborts.
//
// Every descendant loads this, whatever it is. So it exports only one default, needs no library by
// name, calls nothing outside Node, and sets the flags only once all else has worked.

#include <atomic>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/node/agent/folder_variable.h"
#include "runtime/node/agent/imports.h"
#include "runtime/node/agent/own_flags.h"

using MainFunction = int(int, char**, char**);

#pragma GCC visibility push(default)
// Node exports these two for its add-ons. In any other program they are null.
[[gnu::weak]] void set_v8_flags(const char* flags) asm("_ZN2v82V818SetFlagsFromStringEPKc");
extern "C" [[gnu::weak]] void node_module_register(void* module);
extern "C" int __libc_start_main(MainFunction* main, int count, char** arguments, void* init,
                                 void* fini, void* loader_fini, void* stack_end);
// Without this, a program that links AddressSanitizer dynamically refuses any preloaded library.
extern "C" const char* __asan_default_options() { return "verify_asan_link_order=0"; }
#pragma GCC visibility pop

namespace hotline::runtime::node::agent {
namespace {

// A jitdump comes with a log. The plus sign stands for tmpfile().
constexpr const char* v8_flags =
    "--perf-prof --interpreted-frames-native-stack --logfile=+ --no-logfile-per-isolate";

MainFunction* main_of_node = nullptr;
char dump_path[PATH_MAX];
std::atomic<int> dump_descriptor = -1;

// The folder goes when hotline ends, and anyone may then make another of that name.
bool is_own_folder(const char* path) {
  struct statx status{};
  // Some C libraries have no wrapper, and would not start a program with this in it.
  return syscall(SYS_statx, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_UID, &status) ==
             0 &&
         S_ISDIR(status.stx_mode) && status.stx_uid == geteuid();
}

int open_for_v8(const char* path, int flags, mode_t mode) {
  const bool is_dump = dump_descriptor < 0 && (flags & O_CREAT) != 0 &&
                       strncmp(path, "./jit-", strlen("./jit-")) == 0;
  if (!is_dump) return openat(AT_FDCWD, path, flags, mode);
  // An earlier process may have had this pid.
  unlink(dump_path);
  const int file = openat(AT_FDCWD, dump_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // V8 aborts if it gets no file.
  return dump_descriptor = file >= 0 ? file : memfd_create("jitdump", MFD_CLOEXEC);
}

// V8 never flushes its jitdump, so the newest code, which is the hottest, would have no name while
// it runs, nor after a signal. It announces code under a lock, by writing this header, the name,
// and last the instructions.
struct LoadHeader {
  uint32_t type, size;
  uint64_t time, thread, mapped_at, address, code_size, index;
};

size_t write_for_v8(const void* bytes, size_t size, size_t count, FILE* stream) {
  static uint64_t code_size = 0;
  const size_t written = fwrite(bytes, size, count, stream);
  if (fileno(stream) != dump_descriptor) return written;
  if (size * count == code_size) fflush(stream);
  if (LoadHeader header{}; size * count == sizeof header) {
    memcpy(&header, bytes, sizeof header);
    if (header.type == 0) code_size = header.code_size;
  }
  return written;
}

// Given the path of a device, V8 refuses it and logs to standard output.
FILE* open_log_for_v8() { return fopen("/dev/null", "we"); }

bool redirect_v8(std::initializer_list<const char*> names, auto* replacement) {
  bool is_redirected = false;
  for (const char* name : names) {
    is_redirected |= redirect_import(reinterpret_cast<void*>(&set_v8_flags), name,
                                     reinterpret_cast<void*>(replacement));
  }
  return is_redirected;
}

bool take_over_files() {
  const char* folder = getenv(folder_variable);
  if (folder == nullptr || !is_own_folder(folder)) return false;
  if (snprintf(dump_path, sizeof dump_path, "%s/jit-%d.dump", folder, getpid()) >= PATH_MAX) {
    return false;
  }
  return access("/dev/null", W_OK) == 0 && redirect_v8({"open", "open64"}, open_for_v8) &&
         redirect_v8({"tmpfile", "tmpfile64"}, open_log_for_v8) &&
         redirect_v8({"fwrite"}, write_for_v8);
}

// V8's flags may be set only after the program's own constructors, which run later than this
// library's.
int main_with_flags(int count, char** arguments, char** environment) {
  if (!has_clashing_flag(arguments, getenv("NODE_OPTIONS")) && take_over_files()) {
    set_v8_flags(v8_flags);
  }
  return main_of_node(count, arguments, environment);
}

int start_main(MainFunction* main, int count, char** arguments, void* init, void* fini,
               void* loader_fini, void* stack_end) {
  main_of_node = main;
  return __libc_start_main(main_with_flags, count, arguments, init, fini, loader_fini, stack_end);
}

// Electron's programs export Node's functions too, and their sandbox forbids files. AT_EXECFN would
// be the script of a #! line.
bool is_called_node() {
  char path[PATH_MAX]{};
  if (readlink("/proc/self/exe", path, sizeof path - 1) <= 0) return false;
  const char* slash = strrchr(path, '/');
  return slash != nullptr && strncmp(slash, "/node", strlen("/node")) == 0;
}

[[gnu::constructor]] void on_load() {
  if (&set_v8_flags == nullptr || &node_module_register == nullptr || !is_called_node()) return;
  redirect_import(reinterpret_cast<void*>(getauxval(AT_ENTRY)), "__libc_start_main",
                  reinterpret_cast<void*>(&start_main));
}

}  // namespace
}  // namespace hotline::runtime::node::agent
