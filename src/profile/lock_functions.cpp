#include "profile/lock_functions.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "base/string_tools.h"

namespace hotline::profile {
namespace {

using records::WaitKind;
using NameWords = std::vector<std::string>;

// "LWLockAcquire" and "lw_lock_acquire" both have three.
NameWords words_of_name(std::string_view name) {
  NameWords words(1);
  const auto is_upper = [&](size_t at) { return at < name.size() && std::isupper(u8(name[at])); };
  const auto is_lower = [&](size_t at) { return at < name.size() && std::islower(u8(name[at])); };
  for (size_t at = 0; at < name.size(); ++at) {
    const bool starts = is_upper(at) && (!is_upper(at - 1) || is_lower(at + 1));
    if ((starts || !(is_upper(at) || is_lower(at))) && !words.back().empty()) words.emplace_back();
    if (is_upper(at) || is_lower(at)) words.back() += lower_case(name.substr(at, 1));
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_any(const NameWords& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

// A name without its template arguments, its version, and what a compiler or hotline has added.
struct PlainName {
  explicit PlainName(std::string_view name) {
    // Rust puts a method's type in brackets.
    if (name.starts_with('<')) name.remove_prefix(1);
    int depth = 0;
    for (const char letter : name.substr(0, std::min(name.find('@'), name.find(" [")))) {
      if (letter == '>' && depth == 0) continue;
      depth += letter == '<' ? 1 : 0;
      if (depth == 0) whole += letter;
      depth -= letter == '>' && depth > 0 ? 1 : 0;
    }
    const size_t colons = whole.rfind("::");
    own = colons == whole.npos ? whole : whole.substr(colons + 2);
    own = own.substr(0, std::min({own.find(".part"), own.find(".isra"), own.find(".constprop"),
                                  own.find(".cold")}));
    scope = colons == whole.npos ? "" : whole.substr(0, colons);
  }

  std::string whole;
  std::string scope;
  std::string own;
};

bool has_lock_word(const NameWords& words) {
  return has_any(words, {"lock", "rwlock", "spinlock", "lwlock", "rdlock", "wrlock", "gil"}) &&
         !has_any(words, {"with", "when", "under", "release", "drop"});
}

}  // namespace

std::optional<WaitKind> object_waited_at_by(std::string_view function) {
  const PlainName name(function);
  const auto has = [&](std::string_view part) { return name.whole.find(part) != name.whole.npos; };
  std::string_view bare = name.own;
  for (const std::string_view prefix : {"__GI_", "___", "__", "new_"}) {
    if (bare.starts_with(prefix)) bare.remove_prefix(prefix.size());
  }
  const auto is = [&](std::string_view start, std::string_view part) {
    return name.scope.empty() && bare.starts_with(start) &&
           bare.find(part, start.size()) != bare.npos && bare.find("unlock") == bare.npos;
  };
  if (is("pthread_mutex_", "lock") || is("mtx_", "lock") || has("Mutex::lock_contended")) {
    return WaitKind::mutex;
  }
  if (is("pthread_rwlock_", "lock") || (has("RwLock::") && has("_contended"))) {
    return WaitKind::rwlock;
  }
  if (is("pthread_cond_", "wait") || is("cnd_", "wait") || has("std::condition_variable::wait") ||
      has("futex::Condvar::wait")) {
    return WaitKind::condition;
  }
  if (is("sem_", "wait")) return WaitKind::semaphore;
  if (is("pthread_barrier_", "wait")) return WaitKind::barrier;
  if (is("pthread_", "join")) return WaitKind::join;
  return std::nullopt;
}

bool mentions_lock(std::string_view function) {
  const PlainName name(function);
  return has_lock_word(words_of_name(name.own)) || takes_lock(function, true);
}

bool takes_lock(std::string_view function, bool explicit_about_it) {
  const PlainName name(function);
  const NameWords words = words_of_name(name.own);
  if (name.scope.ends_with("Monitor") && has_any(words, {"enter"})) return true;
  if (!has_lock_word(words)) return false;
  return has_any(words, {"acquire", "wait", "take", "slow", "contended"}) ||
         (!explicit_about_it && wraps_lock(function));
}

bool wraps_lock(std::string_view function) {
  const PlainName name(function);
  const NameWords words = words_of_name(name.own);
  if (name.own.starts_with('~') || releases_lock(function)) return false;
  if (!name.scope.empty() && name.scope.ends_with(name.own)) {
    return has_any(words, {"lock", "locker", "guard"});
  }
  const auto is_plain = [](const std::string& word) {
    return has_any({word}, {"lock", "rdlock", "wrlock", "shared", "exclusive", "read", "reader",
                            "write", "writer", "slow", "rw", "lw", "spin"});
  };
  return has_lock_word(words) &&
         (has_any(words, {"mutex", "rwlock", "semaphore"}) || std::ranges::all_of(words, is_plain));
}

bool constructs_guard(std::string_view function) {
  const PlainName name(function);
  const auto is_plain = [](const std::string& word) {
    return has_any({word}, {"lock", "locker", "guard", "unique", "shared", "scoped", "auto",
                            "mutex", "reader", "writer"});
  };
  return !name.scope.empty() && name.scope.ends_with(name.own) && wraps_lock(function) &&
         std::ranges::all_of(words_of_name(name.own), is_plain) &&
         function.find(',') == std::string_view::npos;
}

bool releases_lock(std::string_view function) {
  const PlainName name(function);
  const NameWords words = words_of_name(name.own);
  return has_any(words, {"unlock"}) || (has_any(words, {"lock", "locker", "guard"}) &&
                                        (name.own.starts_with('~') || has_any(words, {"release"})));
}

bool is_synchronising_type(std::string_view type) {
  return has_any(words_of_name(type), {"mutex", "mtx", "lock", "rwlock", "cond", "condition",
                                       "condvar", "cnd", "sem", "semaphore", "barrier"});
}

}  // namespace hotline::profile
