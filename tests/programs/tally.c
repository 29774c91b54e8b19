// A loop, a call and a variable, for any architecture. It is never run.
long tallied;

__attribute__((noinline)) void note(long value) { tallied ^= value; }

__attribute__((noinline)) long tally(const long* values, long count) {
  for (long index = 0; index < count; ++index) {
    note(values[index]);
  }
  return tallied;
}

int main(int count, char** arguments) { return (int)tally((const long*)arguments, count); }
