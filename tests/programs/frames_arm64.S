// Functions with known frames, for made-up samples. It is never run. A label NAME.WHERE marks a
// place to stop at or to return to.

#define BEGIN(name) .globl name; .type name, %function; name:
#define END(name) .size name, . - name

BEGIN(_start)
  .cfi_startproc
  .cfi_undefined x30
  bl signing
_start.back:
  brk #0
  .cfi_endproc
END(_start)

// As gcc -mbranch-protection=pac-ret has it. Its stack: x29, x30 with a signature, two locals.
BEGIN(signing)
  .cfi_startproc
  paciasp
  .cfi_negate_ra_state
signing.signed:
  stp x29, x30, [sp, #-32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
  mov x29, sp
  bl leaf
signing.back:
  ldp x29, x30, [sp], #32
  .cfi_restore x29
  .cfi_restore x30
  .cfi_def_cfa_offset 0
  autiasp
  .cfi_negate_ra_state
  ret
  .cfi_endproc
END(signing)

// With -fomit-frame-pointer. Its stack: x30, a gap.
BEGIN(plain)
  .cfi_startproc
  str x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x30, -16
  bl leaf
plain.back:
  brk #0
  .cfi_endproc
END(plain)

BEGIN(leaf)
  .cfi_startproc
  nop
leaf.back:
  ret
  .cfi_endproc
END(leaf)

// With no CFI and no frame, like the thunk by which 32-bit x86 code finds its data.
BEGIN(thunk)
  nop
thunk.last:
  ret
END(thunk)

// As in the vdso, the signal trampoline has no CFI.
  .skip 256
BEGIN(restorer)
  mov x8, #139
  svc #0
END(restorer)
