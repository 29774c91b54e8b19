// Never run: tests make up samples at its labels, and so know every address and register.

struct Pair {
  long left;
  long right;
} pair __attribute__((aligned(64)));

#define FUNCTION(name, body) \
  __asm__(".text\n.type " #name ",@function\n" #name ":\n" body "\nret\n.size " #name ",.-" #name)

FUNCTION(update, "lock addq $1,8(%rdi)\n after_update:");
FUNCTION(chase, "mov (%rax),%rax\n after_chase:");
FUNCTION(rebuilt,
         "lea 8(%rbx),%rax\n shl $2,%rcx\n add %rcx,%rax\n mov 4(%rax),%eax\n after_rebuilt:");
FUNCTION(source_gone, "lea 8(%rbx),%rax\n xor %rdx,%rbx\n mov (%rax),%rax\n after_source_gone:");
FUNCTION(global, "lea pair(%rip),%rax\n movzwl 8(%rax),%eax\n after_global:");
FUNCTION(from_slot, "mov 16(%rsp),%rax\n mov 8(%rax),%rax\n after_from_slot:");
FUNCTION(from_argument,
         "mov %rdi,-8(%rbp)\n mov %esi,-12(%rbp)\n mov -12(%rbp),%eax\n cltq\n shl $3,%rax\n"
         "add -8(%rbp),%rax\n mov (%rax),%rax\n after_from_argument:");
FUNCTION(slot_changed,
         "mov 16(%rsp),%rax\n movq $0,16(%rsp)\n mov (%rax),%rax\n after_slot_changed:");
FUNCTION(accessor, "push %rbp\n mov %rsp,%rbp\n lea 24(%rdi),%rax\n xor %edi,%edi\n pop %rbp");
FUNCTION(from_call, "mov 16(%rsp),%rdi\n call accessor\n mov (%rax),%eax\n after_from_call:");
FUNCTION(thread_local, "mov %fs:8,%rax\n after_thread_local:");
FUNCTION(fused, "cmpb $0,16(%rsi)\n je fused_taken\n fused_not_taken: ret\n nop\n fused_taken:");
FUNCTION(join, "test %edx,%edx\n jne after_join\n mov %rax,(%rdi)\n after_join:");
FUNCTION(loop, "mov $300,%ecx\n lock incq (%rdi)\n loop_head: dec %rcx\n jne loop_head");
FUNCTION(stalled_store, "inc %rax\n at_store: movups %xmm0,(%rdi,%rcx,8)");
FUNCTION(increment, "mov (%rdi),%rax\n after_load: inc %rax\n mov %rax,(%rdi)");
FUNCTION(indirect_call, "call *(%rdi)\n after_call:");
FUNCTION(no_access, "prefetcht0 (%rdi)\n after_prefetch: push %rax\n after_push:");
// The constant ends in the bytes of mov %rax,(%rdi).
FUNCTION(disguise, "movabs $0x0789480000000000,%rax\n after_disguise:");

long load_left(struct Pair* both) { return both->left; }
long load_right(struct Pair* both) { return both->right; }
void store_left(struct Pair* both, long value) { both->left = value; }
void store_right(struct Pair* both, long value) { both->right = value; }

int main(void) { return 0; }
