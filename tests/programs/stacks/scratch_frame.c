// The prologue that gcc gives a 32-bit function which realigns its stack, with a thunk that is slow
// enough to be sampled. The CFA is in %ecx during the call.

__asm__(
    ".text\n"
    ".type slow_thunk, @function\n"
    "slow_thunk: .cfi_startproc\n"
    "  mov $400000000, %eax\n"
    "1: dec %eax\n"
    "  jnz 1b\n"
    "  ret\n"
    ".cfi_endproc\n"
    ".size slow_thunk, . - slow_thunk\n"
    ".type realigning, @function\n"
    "realigning: .cfi_startproc\n"
    "  lea 4(%esp), %ecx\n"
    "  .cfi_def_cfa %ecx, 0\n"
    "  and $-64, %esp\n"
    "  call slow_thunk\n"
    "  lea -4(%ecx), %esp\n"
    "  .cfi_def_cfa %esp, 4\n"
    "  ret\n"
    ".cfi_endproc\n"
    ".size realigning, . - realigning\n");

void realigning(void);

int main(void) {
  realigning();
  return 0;
}
