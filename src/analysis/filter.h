#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/keys.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

enum class Admission : u8 {
  hidden,    // As if it had never been sampled: it leaves the totals too.
  unwanted,  // It stays in the totals.
  wanted,
};

// What becomes of parked threads. Those that a filter leaves out are in no total either.
enum class Parked : u8 {
  included,
  folded,  // They are left out, unless the filter names them.
  only,
};

// Which samples a view is about. Every command, and every zoom, filters with this.
struct Filter {
  // For some keys, the values to let through, as label_of() gives them. An empty list lets all.
  std::map<Field, std::vector<std::string>> values;
  std::string search;  // Part of a function's name; in any letter case, if it is all lower case.
  bool only_kernel = false;

  bool hide_kernel = false;
  bool hide_user = false;
  bool hide_idle = false;
  bool hide_unresolved = false;
  Parked parked = Parked::included;

  // Those of one key, which may be none.
  const std::vector<std::string>& values_of(Field key) const;
  // The keys that it has values for.
  Fields keys() const;
  // A filter with only the values of the keys of one scope.
  Filter part(Key::Scope scope) const;
  // The part that chooses threads, whatever state they are in.
  Filter of_threads() const;
  // The values that `narrower` has take the place of its own.
  void narrow_to(const Filter& narrower);

  bool tests(Key::Scope scope) const;
  bool hides_code() const { return hide_kernel || hide_user || hide_idle || hide_unresolved; }

  bool names_threads() const;
  bool admits(const Task& task) const;
  Admission judge(const KeySource& code) const;
  bool admits(const NamedFrame& code) const { return judge({.code = &code}) == Admission::wanted; }

  bool operator==(const Filter&) const = default;
};

// The kernel runs it when it has nothing to do.
bool is_idle(const NamedFrame& code);

// Applies a filter to many samples or counts, and judges each distinct task and frame only once.
// Both arguments must outlive it. It may load symbols, so it is not for the screen's thread.
class FilterCache {
 public:
  FilterCache(const binary::ModuleTable& modules, const Filter& filter);

  // `number` is the same for the same thread under the same name, and for no other.
  bool admits(u32 number, const process::ThreadLabel& thread, const profile::LabelSet& labels);
  bool admits_task_of(const profile::Snapshot& snapshot, const profile::Count& count) {
    return !tests_tasks_ ||
           admits(count.thread, snapshot.threads[count.thread], snapshot.labels_of(count));
  }
  // For whether it is parked, it is in no total.
  bool folds_away(const profile::Snapshot& snapshot, const profile::Count& count);
  Admission judge(const profile::Frame& sampled);

  // Its task is wanted, and it is not hidden. For views of whole stacks, to which the function that
  // was sampled is only one among the others.
  bool in_scope(const profile::Snapshot& snapshot, const profile::Count& count);
  // It is in scope, and the code that was sampled is wanted too.
  bool admits(const profile::Snapshot& snapshot, const profile::Count& count);

 private:
  const binary::ModuleTable& modules_;
  const Filter& filter_;
  bool tests_tasks_;
  bool tests_code_;
  Naming naming_;
  FlatMap<std::pair<u32, profile::LabelSet>, bool> tasks_;
  FlatMap<profile::Frame, Admission> frames_;
};

}  // namespace hotline::analysis
