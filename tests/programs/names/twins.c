// Two functions with the same code, for a linker to fold, and one that has an alias.

volatile long sink;

__attribute__((noinline)) void often(long value) { sink += value; }
__attribute__((noinline)) void rarely_called(long value) { sink += value; }

__attribute__((noinline)) void __own_name(void) { sink *= 3; }
void public_name(void) __attribute__((weak, alias("__own_name")));

int main(void) { return 0; }
