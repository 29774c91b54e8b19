// Two lambdas that differ only in the column where they start.
template <typename First, typename Second>
[[gnu::always_inline]] inline long both(long value, First first, Second second) {
  return second(first(value));
}

extern "C" [[gnu::noinline]] long host(long value, long one, long two) {
  // clang-format off
  return both(value, [=](long of) { return of / one; }, [=](long of) { return of % two; });
  // clang-format on
}

int main(int argc, char** /*argv*/) { return host(argc, 1, 2) == 0; }
