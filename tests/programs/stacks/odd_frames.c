// odd_frames SCENE: spins in one of several places that an unwinder finds hard to leave.
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#define FUNCTION __attribute__((noipa))

static volatile long sink;

FUNCTION void spin(long milliseconds) {
  for (const clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;) {
    for (int turn = 0; turn < 100000; ++turn) sink += turn;
  }
}

// Each leaves by a jump. From either(), two ways lead to spin().
FUNCTION void second_hop(long time) { spin(time + 1); }
FUNCTION void first_hop(long time) { second_hop(time + 1); }
FUNCTION void other_hop(long time) { spin(time + 2); }
FUNCTION void either(long time) { sink % 2 == 0 ? second_hop(time) : other_hop(time); }

// Assembly with no CFI. The second is hopeless, since it leaves by an indirect jump.
void by_hand(long time);
void hopeless(long time);
__asm__(
    ".text; .skip 128, 0xcc; .type by_hand, @function\n"
    "by_hand: push %rbx; push %r12; sub $24, %rsp; mov %rdi, %rbx; call spin\n"
    "  add $24, %rsp; pop %r12; pop %rbx; ret; .size by_hand, . - by_hand\n"
    ".type hopeless, @function\n"
    "hopeless:\n"
#ifdef DESCRIBED
    ".cfi_startproc; sub $8, %rsp; .cfi_def_cfa_offset 16\n"
#else
    "sub $8, %rsp\n"
#endif
    "  call spin; pop %rax; pop %rax; jmp *%rax\n"
#ifdef DESCRIBED
    ".cfi_endproc\n"
#endif
    ".size hopeless, . - hopeless");

FUNCTION void fiber(void) {
  spin(100);
  sink += 1;
}

FUNCTION void start_fiber(void) {
  static char stack[1 << 16];
  static ucontext_t caller, context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  context.uc_link = &caller;
  makecontext(&context, fiber, 0);
  swapcontext(&caller, &context);
}

FUNCTION void huge(void) {
  char frame[500000];
  memset(frame, 1, sizeof frame);
  __asm__ volatile("" : : "r"(frame) : "memory");
  spin(600);
  sink += frame[sink % 7];
}

__attribute__((noipa, section(".far"))) void far_away(void) {
  spin(100);
  sink += 1;
}

// As CPython 3.12 runs each function under -X perf: by a stub that keeps no frame pointer.
FUNCTION void _PyEval_EvalFrameDefault(long time) {
  spin(time);
  sink += 1;
}

FUNCTION void through_trampoline(void) {
  static const char code[] = "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3";
  void* stub =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(stub, code, sizeof code);
  ((void (*)(long, long, long, void (*)(long)))stub)(100, 0, 0, _PyEval_EvalFrameDefault);
  sink += 1;
}

int main(int argc, char** argv) {
  const char* scene = argv[argc - 1];
  if (strcmp(scene, "hops") == 0) first_hop(100);
  if (strcmp(scene, "either") == 0) either(100);
  if (strcmp(scene, "by_hand") == 0) by_hand(100);
  if (strcmp(scene, "hopeless") == 0) hopeless(100);
  if (strcmp(scene, "fiber") == 0) start_fiber();
  if (strcmp(scene, "huge") == 0) huge();
  if (strcmp(scene, "far") == 0) far_away();
  if (strcmp(scene, "trampoline") == 0) through_trampoline();
  return sink == 1;
}
