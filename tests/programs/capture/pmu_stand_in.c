// A stand-in for the PMUs of machines that the tests do not run on, for LD_PRELOAD. It refuses what
// their kernels refuse, and opens cpu-clock in place of whatever they would accept. CPU 0 is of the
// first type of core, and all others of the second.
//
// PMU_MACHINE names the machine. PMU_LOG is a file that gets a line for each event that is opened.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { first_core_pmu = 4, second_core_pmu = 10, ibs_pmu = 11, mem_loads = 0x1cd };
enum { most_descriptors = 4096 };

// For each descriptor, how much of its running time the PMU takes from it.
static unsigned char percent_denied[most_descriptors];

static bool is(const char* machine) { return strcmp(getenv("PMU_MACHINE"), machine) == 0; }
static bool is_amd(void) { return strncmp(getenv("PMU_MACHINE"), "zen4", 4) == 0; }

static int refusal_of_ibs(const struct perf_event_attr* attr, int pid) {
  const bool filters = is("zen4_linux_6_14") && attr->type == ibs_pmu && (attr->config2 & 1) != 0;
  if (attr->exclude_guest || attr->exclude_host || attr->exclude_idle) return EINVAL;
  if (!filters && (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv)) return EINVAL;
  return is("zen4_linux_6_1") && pid != -1 ? EINVAL : 0;
}

static int refusal(const struct perf_event_attr* attr, int pid, int cpu) {
  const bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
  const unsigned pmu = is_generic ? attr->config >> 32 : attr->type;
  if (is_amd() && attr->precise_ip > 2) return EOPNOTSUPP;
  if (is_amd() && (pmu == ibs_pmu || attr->precise_ip > 0)) return refusal_of_ibs(attr, pid);
  if (is("intel_guest") && !is_generic && attr->config == mem_loads) return ENXIO;
  if (is("intel_guest") && attr->precise_ip > 0) return EOPNOTSUPP;
  if (is("old_big_little") && is_generic && pmu != 0) return ENOENT;
  const bool has_two_types = is("hybrid") || is("big_little") || is("old_big_little");
  if (has_two_types && pmu != 0 && cpu >= 0 && (pmu == first_core_pmu) != (cpu == 0)) return ENOENT;
  return 0;
}

static void log_opening(const struct perf_event_attr* attr) {
  const int log = open(getenv("PMU_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0666);
  dprintf(log, "type %u config %#llx precision %u\n", attr->type, attr->config, attr->precise_ip);
  close(log);
}

long syscall(long number, ...) {
  long (*const real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  long word[6];
  va_list arguments;
  va_start(arguments, number);
  for (int index = 0; index < 6; ++index) word[index] = va_arg(arguments, long);
  va_end(arguments);
  const struct perf_event_attr* asked = (const void*)word[0];
  if (number != SYS_perf_event_open || asked->type == PERF_TYPE_SOFTWARE ||
      asked->type == PERF_TYPE_TRACEPOINT || asked->type == PERF_TYPE_BREAKPOINT) {
    return real(number, word[0], word[1], word[2], word[3], word[4], word[5]);
  }
  const int failure = refusal(asked, (int)word[1], (int)word[2]);
  if (failure != 0) {
    errno = failure;
    return -1;
  }

  // On the crowded machine, events take turns, and `branches` never gets one.
  const bool starves = is("few_counters") && asked->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
  struct perf_event_attr timer = *asked;
  timer.size = sizeof timer;
  timer.type = PERF_TYPE_SOFTWARE;
  timer.config = starves ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
  timer.config1 = timer.config2 = timer.precise_ip = 0;
  const long descriptor = real(number, &timer, word[1], word[2], word[3], word[4]);
  if (descriptor < 0 || descriptor >= most_descriptors) return descriptor;
  percent_denied[descriptor] = starves ? 100 : is("few_counters") ? 60 : 0;
  if ((int)word[1] != 0) log_opening(asked);
  return descriptor;
}

// The running time is the third word of a reading, in a group and alone.
ssize_t read(int descriptor, void* buffer, size_t size) {
  ssize_t (*const real)(int, void*, size_t) = dlsym(RTLD_NEXT, "read");
  const ssize_t count = real(descriptor, buffer, size);
  if (count >= 24 && descriptor < most_descriptors && percent_denied[descriptor] != 0) {
    __u64* running = (__u64*)buffer + 2;
    *running = *running * (100 - percent_denied[descriptor]) / 100;
  }
  return count;
}

int close(int descriptor) {
  int (*const real)(int) = dlsym(RTLD_NEXT, "close");
  if (descriptor >= 0 && descriptor < most_descriptors) percent_denied[descriptor] = 0;
  return real(descriptor);
}
