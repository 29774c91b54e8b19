# Never run. Tests put samples on the instructions whose comments name them.

.macro function name
  .globl \name
  .hidden \name
  .type \name, @function
\name:
.endm

function divide
1:xor %edx, %edx        # loop head
  div %r8               # division
  mov %rax, %rcx        # after division
  add %rsi, %rcx        # second after division
  imul %rcx, %rax       # multiplication
  dec %rdi              # after multiplication
  jne 1b                # loop end
  ret
.size divide, . - divide

function chase
  div %r8               # division before loop
1:mov (%rdi), %rdi      # load
  add $1, %rax          # after load
  cmp (%rsi), %rdi      # compare with memory
  jne 1b                # branch after compare
  ret
.size chase, . - chase

function spin
  xor %edx, %edx
  div %r8
1:add $1, %rax          # head of tight loop
  cmp %rax, %rdi
  jne 1b                # end of tight loop
  ret
.size spin, . - spin

function choose
  test $1, %dil
  jne 1f                # unpredictable branch
  mov %rax, (%rsi)      # first of even side
  ret                   # second of even side
1:add $3, %rax          # first of odd side
  ret                   # second of odd side
.size choose, . - choose

function join
  test $1, %dil
  jne 1f                # branch round division
  xor %edx, %edx
  div %r8               # division before join
1:add $3, %rax          # join
  ret
.size join, . - join

function scale
  addsd %xmm1, %xmm0    # entry of callee
  divsd %xmm1, %xmm0    # last division of callee
  ret
.size scale, . - scale

function flip
  not %rdi              # entry of target
  mov %rdi, %rax        # second of target
  ret
.size flip, . - flip

function drive
  push %rbx
  call scale            # direct call
  mov %rbx, %rdi        # after direct call
  nop
  nop
  nop
  call *(%rbx)          # indirect call
  pop %rbx              # after indirect call
  ret
.size drive, . - drive

function other
  push %rbx
  call *8(%rbx)         # other indirect call
  pop %rbx              # after other indirect call
  ret
.size other, . - other

.section .note.GNU-stack, "", @progbits
