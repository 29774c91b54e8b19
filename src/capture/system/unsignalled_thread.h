#pragma once

#include <csignal>

#include <pthread.h>

namespace hotline::capture {

// Signals are for the program's own threads, and a new thread has its creator's mask.
template <typename Thread, typename Body>
Thread thread_without_signals(const Body& body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  Thread thread(body);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace hotline::capture
