// As many kinds of DWARF entry as fit in a few kilobytes, for the fuzzer to start from.

extern "C" int outside(void* object);

struct Base {
  long inherited;
};

struct Slot : Base {
  unsigned flag : 3;
  short grid[2][3];
  Slot* next;
};

Slot slots[2] = {{{1}}};

namespace seed {

[[gnu::always_inline]] inline int inner(Slot& slot) {
  if (__builtin_expect(slot.flag == 0, 0)) __builtin_trap();
  return outside(slot.next);
}

Slot* outer(Slot* slot, int count) {
  Slot local = *slot;
  for (int index = 0; index < count; ++index) slot->inherited += inner(local) + outside(&local);
  return slot;
}

}  // namespace seed
