// linux_4_18 ENOSYS|EPERM COMMAND...: runs it as if on that kernel. Every later system call fails
// with the error named, and perf_event_open refuses every later attribute. Container runtimes of
// that time said EPERM for calls that they did not know.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static int is_too_new(const struct perf_event_attr* attr) {
  enum { known_flags = 29 };  // The last is `namespaces`.
  uint64_t flags = 0;
  memcpy(&flags, &attr->read_format + 1, sizeof flags);
  return flags >> known_flags != 0 || attr->read_format >= PERF_FORMAT_LOST ||
         attr->sample_type >= PERF_SAMPLE_AUX;
}

static void judge_attributes(int listener) {
  for (;;) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) continue;
    struct perf_event_attr attr = {0};
    const struct iovec ours = {&attr, PERF_ATTR_SIZE_VER5};
    const struct iovec theirs = {(void*)call.data.args[0], PERF_ATTR_SIZE_VER5};
    struct seccomp_notif_resp answer = {.id = call.id};
    if (process_vm_readv(call.pid, &ours, 1, &theirs, 1, 0) < 0 || is_too_new(&attr)) {
      answer.error = -EINVAL;
    } else {
      answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  }
}

int main(int argc, char** argv) {
  if (argc < 3) return 126;
  const int refusal = strcmp(argv[1], "EPERM") == 0 ? EPERM : ENOSYS;
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
      // With any other error for this one, glibc starts no thread.
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone3, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SYS_rseq, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | refusal),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {sizeof steps / sizeof steps[0], steps};
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return 126;
  const int listener =
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
  if (listener < 0) return 126;
  if (fork() == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    judge_attributes(listener);
  }
  execvp(argv[2], argv + 2);
  return 127;
}
