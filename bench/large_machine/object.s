# What each of the made-up machine's 2,000 objects holds. workload.h has the same sizes.

.macro function outermost=0
  .globl function_\@
  .type function_\@, @function
function_\@:
  .cfi_startproc
  .cfi_def_cfa_offset 256
  .if \outermost
  .cfi_undefined rip
  .endif
  .fill 256, 1, 0x90
  .cfi_endproc
  .size function_\@, 256
.endm

.text
function outermost=1
.rept 127
function
.endr

.section .note.GNU-stack, "", @progbits
