// Inlined functions that are private to this file, of which the debug information may say little.
namespace {

struct Box {
  [[gnu::always_inline]] long get(long by) const { return value / by; }
  long value;
};

struct Bag {
  [[gnu::always_inline]] long get(long by) const { return value % by; }
  long value;
};

}  // namespace

long (Box::* volatile get_by_itself)(long) const = &Box::get;

extern "C" [[gnu::noinline]] long host(long value, long one, long two, long three, long four) {
  const auto quotient = [=](long of) { return of / one; };
  const auto remainder = [=](long of) { return of % two; };
  return Bag{Box{remainder(quotient(value))}.get(three)}.get(four);
}

int main(int argc, char** /*argv*/) {
  return host(argc, 1, 2, 3, 4) + (Box{argc}.*get_by_itself)(5) == 0;
}
