#include "planted.h"

struct node {
  struct node* next;
  uint64_t weight[7];
};
enum { nodes = large / 8 };

NOINLINE uint64_t work(uint64_t seed) {
  struct node* all = calloc(nodes, sizeof *all);
  for (uint32_t at = 0; at < nodes; ++at) all[at].next = &all[(at * 69069u + 1) % nodes];
  const struct node* node = all;
  uint64_t odd = 0, even = 0;
  for (uint64_t round = 0; round < 8000000; ++round) {
    if (round & seed) {
      odd += round;
    } else {
      even ^= round;
    }
    node = PLANTED(node->next, all + (round & 7));
  }
  return odd + even + (uint64_t)(node - all);
}
