// Loads a BPF program named "spinner", prints "ready", and keeps running it for a minute at most.
// With any argument it has BTF, which names its function a_spinner_with_a_long_name.
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int load_types(void) {
  static const struct {
    struct btf_header header;
    struct {
      struct btf_type integer;
      __u32 integer_bits;
      struct btf_type record;
      struct btf_member member;
      struct btf_type prototype;
      struct btf_type function;
    } types;
    char names[32];
  } btf = {{BTF_MAGIC, BTF_VERSION, 0, sizeof btf.header, 0, sizeof btf.types, sizeof btf.types,
            sizeof btf.names},
           {{1, BTF_KIND_INT << 24, {4}},
            32,
            {0, BTF_KIND_STRUCT << 24 | 1, {4}},
            {1, 1, 0},
            {0, BTF_KIND_FUNC_PROTO << 24, {1}},
            {5, BTF_KIND_FUNC << 24, {3}}},
           "\0int\0a_spinner_with_a_long_name"};
  static union bpf_attr load;
  load.btf = (unsigned long)&btf;
  load.btf_size = sizeof btf;
  return syscall(SYS_bpf, BPF_BTF_LOAD, &load, sizeof load);
}

int main(int argc, char** argv) {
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
  static const struct bpf_func_info function = {.type_id = 4};
  if (argc > 1) {
    load.prog_btf_fd = load_types();
    load.func_info = (unsigned long)&function;
    load.func_info_rec_size = sizeof function;
    load.func_info_cnt = 1;
  }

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
