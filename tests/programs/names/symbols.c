// Symbols of the awkward kinds. Tests find places in it by the eight bytes in quotes.

#define MARK(text) __asm__ volatile(".ascii \"" text "\"")

long table[100];

void exported(void) { MARK("EXPORTED"); }

static __attribute__((noinline, used)) void hidden(void) {
  MARK("HIDDEN#1");
  MARK("HIDDEN#2");
}

static __attribute__((noinline, used)) void hidden_too(void) { MARK("HIDDEN#3"); }

void __internal_name(void) { MARK("ALIASED!"); }
void public_name(void) __attribute__((alias("__internal_name")));
void weak_and_longer_name(void) __attribute__((weak, alias("__internal_name")));

void folded_a(void) { MARK("FOLDED!!"); }
void folded_b(void) { MARK("FOLDED!!"); }

__asm__(
    ".pushsection .text.by_hand, \"ax\"\n"
    ".globl sizeless\n"
    "sizeless: .ascii \"SIZELESS\"\n"
    ".type sized, @function\n"
    "sized: ret\n"
    ".size sized, 1\n"
    ".ascii \"PADDING!\"\n"
    ".popsection");
