#pragma once

#include <csignal>

#include <pthread.h>

namespace hotline {

// Signals are for the program's own threads, and a new thread has its creator's mask.
template <typename Thread, typename Body>
Thread thread_without_signals(const Body& body) {
  struct SignalsBlocked {
    sigset_t before{};
    SignalsBlocked() {
      sigset_t all;
      sigfillset(&all);
      // A crash must still reach the handler that restores the terminal.
      for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&all, fault);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } const blocked;
  return Thread(body);
}

}  // namespace hotline
