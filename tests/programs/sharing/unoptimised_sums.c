// A line is fitted to points. Each thread's sums lie beside the next thread's pointer to its input.
// verdict: false
// fields: Job::points
// flags: -O0

#include "harness.h"

struct Point {
  char x;
  char y;
} points[batch];

struct Job {
  pthread_t handle;
  struct Point* points;
  long count;
  long sum_x;
  long sum_y;
  long sum_xx;
  long sum_yy;
  long sum_xy;
}* jobs;

static long work(int thread) {
#ifdef PADDED
  struct Job* job = &jobs[4L * thread];
#else
  struct Job* job = &jobs[thread];
#endif
  for (int i = 0; i < job->count; ++i) {
    job->sum_x += job->points[i].x;
    job->sum_xx += (long)job->points[i].x * job->points[i].x;
    job->sum_y += job->points[i].y;
    job->sum_yy += (long)job->points[i].y * job->points[i].y;
    job->sum_xy += (long)job->points[i].x * job->points[i].y;
  }
  return batch;
}

int main(int argc, char** argv) {
  // As malloc may place it.
  jobs = (struct Job*)((char*)aligned_alloc(64, 512) + 32);
  for (int i = 0; i < 5; ++i) jobs[i] = (struct Job){.points = points, .count = batch};
  return run_two_threads(argc, argv, work);
}
