// Functions so short that a few instructions later, another is running. Their frames are all alike,
// so the stack of one unwinds well by the rules of any other.
#define FUNCTION(name, body)                    \
  __attribute__((noipa)) void name(long turn) { \
    volatile long local = turn;                 \
    body;                                       \
    local += 1;                                 \
  }

FUNCTION(apple, local *= 3)
FUNCTION(berry, local *= 5)
FUNCTION(cherry, local *= 7)
FUNCTION(date, apple(local))

static void (*volatile chosen)(long) = cherry;

FUNCTION(orchard, apple(local); if (turn % 3 == 0) date(local))
FUNCTION(hedge, berry(local))
FUNCTION(market, chosen(local))
FUNCTION(farm, orchard(local); hedge(local); if (turn % 2 == 0) market(local))
FUNCTION(year, for (;;) farm(local++))

__asm__(
    ".globl _start; .type _start, @function; _start: .cfi_startproc; .cfi_undefined rip;"
    "xor %ebp, %ebp; xor %edi, %edi; call year; hlt; .cfi_endproc; .size _start, . - _start");
