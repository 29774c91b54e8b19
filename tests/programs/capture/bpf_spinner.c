// Loads a BPF program named "spinner", prints "ready", and keeps running it for a minute at most.
#include <linux/bpf.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
  enum { length = 2000 };
  static struct bpf_insn code[length];
  code[0] = (struct bpf_insn){.code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1};
  // Emulators take interrupts only between blocks, so there are branches among the arithmetic.
  code[1] = (struct bpf_insn){.code = BPF_LDX | BPF_MEM | BPF_W, .dst_reg = 2, .src_reg = 1};
  for (int index = 2; index < length - 1; ++index) {
    code[index] = index % 100 == 0
                      ? (struct bpf_insn){.code = BPF_JMP | BPF_JEQ | BPF_K,
                                          .dst_reg = 2,
                                          .off = length - 2 - index,
                                          .imm = index}
                      : (struct bpf_insn){.code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 3};
  }
  code[length - 1] = (struct bpf_insn){.code = BPF_JMP | BPF_EXIT};

  static union bpf_attr load;
  load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
  load.insn_cnt = length;
  load.insns = (unsigned long)code;
  load.license = (unsigned long)"MIT";
  strcpy(load.prog_name, "spinner");

  static char packet[64];
  static union bpf_attr run;
  run.test.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof load);
  run.test.data_in = (unsigned long)packet;
  run.test.data_size_in = sizeof packet;
  run.test.repeat = 10000;
  puts("ready");
  fflush(stdout);
  alarm(60);
  while (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof run) == 0) run.test.data_size_out = 0;
  perror("bpf");
  return 1;
}
