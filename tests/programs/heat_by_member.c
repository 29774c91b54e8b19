// One thread. Its time goes on chasing Node::next through memory, and on little else.

#include <stdlib.h>

enum { node_count = 1 << 19 };

struct Node {
  char kind;
  unsigned next;
  char label[60];
  long visits;
};

__attribute__((noinline)) static unsigned walk(struct Node* nodes, unsigned place) {
  for (int step = 0; step < node_count; ++step) place = nodes[place].next;
  return place;
}

int main(void) {
  struct Node* nodes = calloc(node_count, sizeof *nodes);
  for (unsigned i = 0; i < node_count; ++i) nodes[i].next = (i * 40501 + 1) % node_count;
  unsigned place = 0;
  for (int round = 0; round < 16; ++round) place = walk(nodes, place);
  free(nodes);
  return place >= node_count;
}
