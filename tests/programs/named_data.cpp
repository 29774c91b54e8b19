// Makes one access to each kind of data, and prints where it really was:
//
//   EXPECTED-NAME LINE DATA-ADDRESS INSTRUCTION CALLER...
//
// The data's page is protected first, so that the fault gives the instruction and its callers.

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>

constexpr size_t page = 4096;

struct Counter {
  int id;
  long count;
  std::atomic<long> hits;
};
struct Base {
  long spare;
  long inherited;
};
struct Shard : Base {
  short depth[2][3];
  Counter inner;
  Counter* next;
};
template <typename T>
struct alignas(page) OwnPage {
  T value;
};

namespace app {
alignas(page) Shard shards[page];
alignas(page) std::array<std::atomic<int>, page> flags;
}  // namespace app

struct {
  void* page;
  void* address;
  void* frames[8];
  int depth;
} thread_local fault;

void on_fault(int, siginfo_t* details, void*) {
  mprotect(fault.page, page, PROT_READ | PROT_WRITE);
  fault.address = details->si_addr;
  fault.depth = backtrace(fault.frames, 8);
}

template <typename Access>
void show(const char* name, int line, const void* data, Access access) {
  fault.page = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(data) / page * page);
  mprotect(fault.page, page, PROT_NONE);
  access();
  std::printf("%s %d %p", name, line, fault.address);
  // The first two are the handler and the kernel's trampoline.
  for (int frame = 2; frame < fault.depth; ++frame) std::printf(" %p", fault.frames[frame]);
  std::puts("");
}

// Defines a function that the optimiser can neither inline nor specialise, and its line.
#define ACCESS(name, parameters, statement) \
  constexpr int name##_line = __LINE__;     \
  void name##_code parameters {             \
    statement;                              \
    asm volatile("nop");                    \
  }                                         \
  auto* volatile name = name##_code;  // NOLINT(bugprone-macro-parentheses): it is declared here.
#define SHOW(expected, data, name, ...) \
  show(expected, name##_line, &(data), [&] { name(__VA_ARGS__); })

// clang-format off
ACCESS(global_member, (int index), app::shards[index].inner.count = 1)
ACCESS(global_element, (), app::shards[1].depth[1][2] = 1)
ACCESS(global_atomic, (int index), ++app::flags[index])
ACCESS(member, (Shard* shard), shard->inherited = 1)
ACCESS(nested, (Shard& shard), shard.inner.hits.fetch_add(1))
ACCESS(wrapped, (Counter* counter), ++counter->hits)
ACCESS(second_hop, (Shard* shard), shard->next->count = 1)
ACCESS(element, (Counter* counters, int index), counters[index].count = 1)
ACCESS(scalar, (long* sums, int index), sums[index] = 1)
ACCESS(in_vector, (std::vector<Counter>& all, int index), all[index].count = 1)
ACCESS(owned, (std::unique_ptr<Counter>& counter), counter->id = 1)
// clang-format on

int main() {
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
  backtrace(fault.frames, 1);

  SHOW("Counter::count", app::shards[2], global_member, 2);
  SHOW("Shard::depth[1][2]", app::shards[1], global_element);
  SHOW("app::flags[5]", app::flags, global_atomic, 5);

  Shard& shard = (new OwnPage<Shard>{})->value;
  Counter* counters = (new OwnPage<Counter[8]>{})->value;
  shard.next = counters;
  SHOW("Base::inherited", shard, member, &shard);
  SHOW("Counter::hits", shard, nested, shard);
  SHOW("Counter::hits", *counters, wrapped, counters);
  SHOW("Counter::count", *counters, second_hop, &shard);
  SHOW("Counter::count", *counters, element, counters, 3);
  long* sums = (new OwnPage<long[8]>{})->value;
  SHOW("sums[i]", *sums, scalar, sums, 3);

  std::vector<Counter> all(1000);
  SHOW("Counter::count", all[500], in_vector, all, 500);
  auto& pointer = *new std::unique_ptr<Counter>(counters);
  SHOW("Counter::id", *counters, owned, pointer);

  OwnPage<Shard> on_stack{};
  SHOW("Counter::hits", on_stack, nested, on_stack.value);
}
