#pragma once

// What the name of a function says of its part in locking. Names are demangled.

#include <optional>
#include <string_view>

#include "records/thread_state.h"

namespace hotline::profile {

// For a function of glibc, libstdc++ or Rust whose first argument is the object that it waits at.
std::optional<records::WaitKind> object_waited_at_by(std::string_view function);

// It has a word for a lock: "LWLockAcquire", "heap_lock_tuple", but not "ReadBlock" or "unlock".
bool mentions_lock(std::string_view function);
// It is there to get a lock. Only one that is `explicit_about_it` has a verb that says so.
bool takes_lock(std::string_view function, bool explicit_about_it);
// It does nothing but take a lock for its caller: "Mutex::Lock", "uv_mutex_lock", a guard's
// constructor.
bool wraps_lock(std::string_view function);
// It is that of a guard for one lock, which is its argument.
bool constructs_guard(std::string_view function);
bool releases_lock(std::string_view function);

// For the name of a type: "pthread_mutex_t", "Condvar", "SpinLock".
bool is_synchronising_type(std::string_view type);

}  // namespace hotline::profile
