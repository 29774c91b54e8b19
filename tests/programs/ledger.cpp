// Ordinary C++: a loop over a vector, with inlined helpers, library templates and a real call.
// Runs for as many seconds of CPU time as its argument says.

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <vector>

long audited = 0;

namespace ledger {

[[gnu::noinline]] void audit(long amount) { audited += amount * 31; }

inline long share_of(long amount, long balance) {
  const long larger = std::max(amount, balance);
  return larger / (amount | 3);
}

[[gnu::noinline]] long settle(const std::vector<long>& amounts) {
  long balance = 0;
  for (const long amount : amounts) {
    // Most amounts are odd.
    if (amount % 2 != 0) {
      balance += share_of(amount, balance);
    } else {
      audit(amount);
    }
  }
  return balance;
}

[[gnu::noinline]] long scale(long amount) { return amount * audited; }
[[gnu::noinline]] double scale(double amount) { return amount * 1.5; }

}  // namespace ledger

int main(int count, char** arguments) {
  const double seconds = count > 1 ? std::atof(arguments[1]) : 0.3;
  std::vector<long> amounts(100'000);
  long index = 0;
  for (long& amount : amounts) amount = ++index % 50 != 0 ? 2 * index + 1 : index;
  while (static_cast<double>(std::clock()) < seconds * CLOCKS_PER_SEC) {
    audited += ledger::settle(amounts);
  }
  return 0;
}
