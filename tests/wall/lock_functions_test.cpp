#include "profile/lock_functions.h"

#include <gtest/gtest.h>

namespace hotline::profile::lock_functions_test {

using records::WaitKind;

TEST(LockFunctions, TheLibrariesOwnAreKnownUnderAllTheirNames) {
  for (const char* name :
       {"pthread_mutex_lock@@GLIBC_2.2.5", "___pthread_mutex_lock", "pthread_mutex_timedlock@plt",
        "<std::sys::sync::mutex::futex::Mutex>::lock_contended@got",
        "std::sys::unix::locks::futex_mutex::Mutex::lock_contended"}) {
    EXPECT_EQ(object_waited_at_by(name), WaitKind::mutex) << name;
  }
  EXPECT_EQ(object_waited_at_by("pthread_cond_clockwait"), WaitKind::condition);
  EXPECT_EQ(object_waited_at_by("pthread_rwlock_rdlock"), WaitKind::rwlock);
  for (const char* name : {"pthread_mutex_unlock", "Pool::sem_wait", "pthread_cond_signal"}) {
    EXPECT_EQ(object_waited_at_by(name), std::nullopt) << name;
  }
}

TEST(LockFunctions, OnlyWholeWordsCount) {
  for (const char* name :
       {"LockAcquireExtended", "LWLockAcquire", "take_gil", "ObjectMonitor::EnterI",
        "PyThread_acquire_lock_timed", "parking_lot::RawMutex::lock_slow"}) {
    EXPECT_TRUE(takes_lock(name, true)) << name;
  }
  for (const char* name : {"WaitReadBlock", "clock_wait", "run_with_lock", "lock_holder",
                           "Monitor::wait", "wait<std::unique_lock<std::mutex> >", "LockRelease"}) {
    EXPECT_FALSE(takes_lock(name, false)) << name;
  }
}

TEST(LockFunctions, AWrapperDoesNothingElse) {
  for (const char* name : {"port::Mutex::Lock", "uv_mutex_lock", "MutexLock::MutexLock",
                           "std::lock_guard<std::mutex>::lock_guard"}) {
    EXPECT_TRUE(wraps_lock(name)) << name;
  }
  for (const char* name : {"lock_both_accounts", "MutexLock::~MutexLock", "Mutex::Unlock"}) {
    EXPECT_FALSE(wraps_lock(name)) << name;
  }
}

}  // namespace hotline::profile::lock_functions_test
