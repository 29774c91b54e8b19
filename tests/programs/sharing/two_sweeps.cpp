// Each thread sweeps its own member of every element. The twin has an array for each member.
// verdict: false
// fields: Body::position Body::charge

#include <vector>

#include "harness.h"

struct Body {
  double position;
  double mass;
  double charge;
};

std::vector<Body> bodies(batch);
#ifdef PADDED
std::vector<Body> charges(batch);
#else
std::vector<Body>& charges = bodies;
#endif

static long work(int thread) {
  if (thread == 0) {
    for (Body& body : bodies) body.position += 0.5;  // contended
  } else {
    for (Body& body : charges) body.charge = body.charge * 0.5 + 1;  // contended
  }
  KEEP(bodies.data());
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
