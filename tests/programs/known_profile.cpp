// Functions for made-up samples to land in. Tests name its lines, so add new ones at the end.
#include <map>
#include <string>
#include <vector>

volatile long total;

#define KEPT extern "C" __attribute__((noipa))

__attribute__((always_inline)) inline void bump() { total = 1; }

KEPT void heavy() { total = total * 3 + 1; }
KEPT void light() { bump(); }
KEPT void copy_part() { total = total * 5 + 2; }
KEPT void recurse() { total = total * 7 + 3; }
KEPT void serve() { total = total * 9 + 4; }

namespace warehouse {
template <typename Index>
struct Shelf {
  __attribute__((noipa)) static void restock() { total = total * 11; }
};
template struct Shelf<std::map<std::string, std::vector<std::pair<int, std::string>>>>;
}  // namespace warehouse

int main() { return static_cast<int>(total * 13); }
