// Runs the programs of this folder, whose sharing is known by construction.
//
// Each starts with what `hotline c2c` must say of it: "verdict:" (none for a clean one), "fields:"
// and perhaps "flags:" to build it with. The lines that it must point to end in "// contended".
// One that uses APART has a padded twin, which -DPADDED builds. The twin is clean, unless "twin:"
// gives a verdict that it still has, as an OpenMP barrier is truly shared.
//
// Usage: PROGRAM [MILLISECONDS [pinned]]. It prints the nanoseconds that an operation took.

#pragma once

// The C programs include it too.
// NOLINTBEGIN(modernize-*)

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define LINE __attribute__((aligned(64)))
// Two lines apart, because prefetchers fetch them in pairs.
#ifdef PADDED
#define APART __attribute__((aligned(128)))
#else
#define APART
#endif
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

enum { batch = 4000 };

// Does some work as thread 0 or 1, and returns how many operations that was.
typedef long Work(int thread);

static struct LINE {
  double seconds;
  double deadline;
  int pinned;
} settings;

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline void start(int argc, char** argv) {
  settings.seconds = (argc > 1 ? atof(argv[1]) : 300) / 1000;
  settings.deadline = now() + settings.seconds;
  settings.pinned = argc > 2;
}

// To the first or the second of the CPUs that are allowed.
static inline void pin(int place) {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &cpus) || place-- > 0) continue;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    return;
  }
}

// Returns the nanoseconds that an operation took.
static inline double work_until_deadline(Work* work, int thread) {
  if (settings.pinned) pin(thread);
  long operations = 1;
  while (now() < settings.deadline) operations += work(thread);
  return settings.seconds * 1e9 / (double)operations;
}

struct LINE Worker {
  pthread_t handle;
  Work* work;
  int thread;
  double nanoseconds;
};

static inline void* run_worker(void* argument) {
  struct Worker* worker = (struct Worker*)argument;
  worker->nanoseconds = work_until_deadline(worker->work, worker->thread);
  return NULL;
}

static inline int run_two_threads(int argc, char** argv, Work* work) {
  start(argc, argv);
  struct Worker workers[2];
  for (int thread = 0; thread < 2; ++thread) {
    workers[thread].work = work;
    workers[thread].thread = thread;
    pthread_create(&workers[thread].handle, NULL, run_worker, &workers[thread]);
  }
  for (int thread = 0; thread < 2; ++thread) pthread_join(workers[thread].handle, NULL);
  printf("%.3f\n", (workers[0].nanoseconds + workers[1].nanoseconds) / 2);
  return 0;
}

// Arithmetic that touches no memory, and takes about a nanosecond a round.
static inline unsigned long stir(unsigned long state, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    state = (state ^ (state >> 29)) * 0xbf58476d1ce4e5b9UL + 1;
    __asm__ volatile("" : "+r"(state));
  }
  return state;
}

// Zero, but not before `value` is known. As an index, it keeps the CPU from fetching a line early,
// which hides the whole wait where the cores are close together.
static inline unsigned long zero_after(unsigned long value) {
  unsigned long copy = value;
  __asm__ volatile("" : "+r"(copy));
  return copy - value;
}

// NOLINTEND(modernize-*)
