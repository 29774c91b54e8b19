// Never run. Tests put samples on the instructions whose comments name them.

.globl work
.type work, %function
work:
1:udiv x0, x0, x1       // division
  add x2, x2, x0        // after division
  eor x3, x3, x2        // second after division
  dmb ish               // fence
  ldr x4, [x4]          // load
  cbz x4, 2f            // after load
  fsqrt d0, d0          // root before join
2:subs x5, x5, #1       // join
  b.ne 1b
  ret
.size work, . - work
