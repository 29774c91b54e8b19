// Functions with known frames, for made-up samples. It is never run. A label NAME.WHERE marks a
// place to stop at or to return to.

#define BEGIN(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

#ifdef ONLY_DEBUG_FRAME
  .cfi_sections .debug_frame
#endif

BEGIN(_start)
  .cfi_startproc
  .cfi_undefined rip
  call plain
_start.back:
  hlt
  .cfi_endproc
END(_start)

// Its stack: a local, rbx, the return address.
BEGIN(plain)
  .cfi_startproc
  push %rbx
  .cfi_def_cfa_offset 16
  .cfi_offset rbx, -16
plain.pushed:
  sub $8, %rsp
  .cfi_def_cfa_offset 24
  call leaf
plain.back:
  add $8, %rsp
  .cfi_def_cfa_offset 16
  pop %rbx
  .cfi_def_cfa_offset 8
plain.popped:
  ret
  .cfi_endproc
END(plain)

// Its return address is the first byte of the next function.
BEGIN(never_returns)
  .cfi_startproc
  call leaf
  .cfi_endproc
END(never_returns)

BEGIN(leaf)
  .cfi_startproc
  ret
  .cfi_endproc
END(leaf)

BEGIN(framed)
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register rbp
  call leaf
framed.back:
  pop %rbp
  .cfi_def_cfa rsp, 8
framed.popped:
  ret
  .cfi_endproc
END(framed)

// Like the dynamic loader's resolver, it keeps its frame in rbx.
BEGIN(based_on_rbx)
  .cfi_startproc
  push %rbx
  .cfi_offset rbx, -16
  mov %rsp, %rbx
  .cfi_def_cfa rbx, 16
  call leaf
based_on_rbx.back:
  hlt
  .cfi_endproc
END(based_on_rbx)

// Like a function that has realigned its stack: CFA = *(rsp + 8).
BEGIN(realigned)
  .cfi_startproc
  .cfi_escape 0x0f, 3, 0x77, 8, 0x06
  hlt
  .cfi_endproc
END(realigned)

// Like vfork, it holds its return address in rdi.
BEGIN(returns_by_register)
  .cfi_startproc
  .cfi_def_cfa_offset 0
  .cfi_register rip, rdi
  hlt
  .cfi_endproc
END(returns_by_register)

// Its CFA is an expression that jumps to itself.
BEGIN(endless_rule)
  .cfi_startproc
  .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff
  hlt
  .cfi_endproc
END(endless_rule)

#ifdef GREEDY
// It saves register 100,000,000, for which libdw would make room.
BEGIN(greedy_rule)
  .cfi_startproc
  .cfi_escape 0x05, 0x80, 0xc2, 0xd7, 0x2f, 1
  nop
  hlt
  .cfi_endproc
END(greedy_rule)
#endif

// The rest has no CFI, and is far from the entry.
  .skip 256

BEGIN(bare_framed)
  push %rbp
bare_framed.pushed:
  mov %rsp, %rbp
  call leaf
bare_framed.back:
  pop %rbp
bare_framed.popped:
  ret
END(bare_framed)

BEGIN(bare)
  call leaf
bare.back:
  ret
END(bare)

// Nothing says where these two return to.
BEGIN(dispatcher)
  call leaf
dispatcher.back:
  jmp *%rax
END(dispatcher)

BEGIN(pusher)
  push %rax
  dec %rdi
  jnz pusher
pusher.looped:
  test %rsi, %rsi
  jnz pusher
  ret
END(pusher)

// It would run on into a function that has no part in its stack.
BEGIN(bare_never_returns)
  sub $8, %rsp
  call leaf
END(bare_never_returns)

BEGIN(bare_leaf)
  ret
END(bare_leaf)

// The same, into one whose own call is aligned with its return.
BEGIN(bare_aborts)
  sub $8, %rsp
  call leaf
END(bare_aborts)

BEGIN(bare_caller)
  push %rbx
  call leaf
  pop %rbx
  ret
END(bare_caller)

  nop
restorer:
BEGIN(__restore_rt)
  mov $15, %rax
  syscall
END(__restore_rt)
