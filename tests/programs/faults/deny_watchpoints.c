// A library for LD_PRELOAD that makes the kernel seem to have no breakpoint events, as some
// hypervisors do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

typedef long Call(long, long, long, long, long, long, long);

long syscall(long number, long first, long second, long third, long fourth, long fifth,
             long sixth) {
  if (number == SYS_perf_event_open &&
      ((const struct perf_event_attr*)first)->type == PERF_TYPE_BREAKPOINT) {
    errno = ENOENT;
    return -1;
  }
  return ((Call*)dlsym(RTLD_NEXT, "syscall"))(number, first, second, third, fourth, fifth, sixth);
}
