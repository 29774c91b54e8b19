#include "analysis/filter.h"

#include <algorithm>
#include <string_view>

namespace hotline::analysis {
namespace {

using records::CpuMode;

bool has_part(std::string_view name, std::string_view part) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const bool any_case = std::ranges::none_of(part, is_upper);
  const auto same = [&](char in_name, char in_part) {
    return in_name == in_part || (any_case && is_upper(in_name) && in_name - 'A' + 'a' == in_part);
  };
  return !std::ranges::search(name, part, same).empty();
}

bool runs_in_kernel(const NamedFrame& code) {
  return code.frame.mode == CpuMode::kernel || code.frame.mode == CpuMode::guest_kernel;
}

bool runs_in_user_space(const NamedFrame& code) {
  return code.frame.mode == CpuMode::user || code.frame.mode == CpuMode::guest_user;
}

bool passes_keys(const Filter& filter, Key::Scope scope, const KeySource& source) {
  return std::ranges::all_of(filter.values, [&](const auto& entry) {
    const Key& key = key_of(entry.first);
    const auto is_it = [&](const std::string& wanted) { return matches(key, source, wanted); };
    return key.scope != scope || entry.second.empty() || std::ranges::any_of(entry.second, is_it);
  });
}

}  // namespace

const std::vector<std::string>& Filter::values_of(Field key) const {
  static const std::vector<std::string> none;
  const auto found = values.find(key);
  return found != values.end() ? found->second : none;
}

Fields Filter::keys() const {
  Fields keys;
  for (const auto& [key, wanted] : values) {
    if (!wanted.empty()) keys.push_back(key);
  }
  return keys;
}

Filter Filter::part(Key::Scope scope) const {
  Filter part{values};
  if (scope == Key::Scope::task) part.parked = parked;
  std::erase_if(part.values,
                [scope](const auto& entry) { return key_of(entry.first).scope != scope; });
  return part;
}

Filter Filter::of_threads() const {
  Filter threads = part(Key::Scope::task);
  threads.values.erase(Field::state);
  return threads;
}

void Filter::narrow_to(const Filter& narrower) {
  for (const Field key : narrower.keys()) values[key] = narrower.values_of(key);
  if (!narrower.search.empty()) search = narrower.search;
  only_kernel |= narrower.only_kernel;
  parked = std::max(parked, narrower.parked);
}

bool Filter::tests(Key::Scope scope) const {
  if (scope == Key::Scope::code && (!search.empty() || only_kernel || hides_code())) return true;
  return !part(scope).keys().empty() || part(scope).parked != Parked::included;
}

bool Filter::names_threads() const {
  return std::ranges::any_of(
      std::array{Field::pid, Field::tid, Field::tgid, Field::comm, Field::cmdline},
      [this](Field key) { return !values_of(key).empty(); });
}

bool Filter::admits(const Task& task) const {
  if (task.is_parked ? parked == Parked::folded && !names_threads() : parked == Parked::only) {
    return false;
  }
  return passes_keys(*this, Key::Scope::task, {.task = &task});
}

Admission Filter::judge(const KeySource& code) const {
  const NamedFrame& frame = *code.code;
  if ((hide_kernel && runs_in_kernel(frame)) || (hide_user && runs_in_user_space(frame)) ||
      (hide_idle && is_idle(frame)) || (hide_unresolved && frame.is_unnamed())) {
    return Admission::hidden;
  }
  const bool is_wanted = passes_keys(*this, Key::Scope::code, code) &&
                         (search.empty() || has_part(frame.function, search)) &&
                         (!only_kernel || runs_in_kernel(frame));
  return is_wanted ? Admission::wanted : Admission::unwanted;
}

bool is_idle(const NamedFrame& code) {
  // The scheduler's idle loop, and the places where each idle driver waits.
  constexpr std::string_view idle_functions[] = {
      "acpi_idle_do_entry",
      "acpi_processor_ffh_cstate_enter",
      "acpi_safe_halt",
      "amd_e400_idle",
      "arch_cpu_idle",
      "cpu_do_idle",
      "cpu_idle",
      "cpu_idle_poll",
      "cpu_startup_entry",
      "cpuidle_enter_state",
      "cpuidle_idle_call",
      "default_idle",
      "default_idle_call",
      "do_idle",
      "intel_idle",
      "intel_idle_ibrs",
      "intel_idle_irq",
      "intel_idle_xstate",
      "io_idle",
      "mwait_idle",
      "mwait_idle_with_hints",
      "native_safe_halt",
      "poll_idle",
      "pv_native_safe_halt",
      "snooze_loop",
  };
  if (!runs_in_kernel(code)) return false;
  const std::string_view without_clone_suffix = code.function.substr(0, code.function.find('.'));
  return std::ranges::count(idle_functions, without_clone_suffix) > 0;
}

FilterCache::FilterCache(const binary::ModuleTable& modules, const Filter& filter)
    : modules_(modules),
      filter_(filter),
      tests_tasks_(filter.tests(Key::Scope::task)),
      tests_code_(filter.tests(Key::Scope::code)),
      naming_{.inlined = false,
              .lines = needs_lines(filter.keys()),
              .as_written = contains(filter.keys(), Field::function)} {}

bool FilterCache::admits(u32 number, const process::ThreadLabel& thread,
                         const profile::LabelSet& labels) {
  if (!tests_tasks_) return true;
  const auto [known, is_new] = tasks_.try_emplace({number, labels});
  if (is_new) known->second = filter_.admits(Task::of(thread, labels));
  return known->second;
}

bool FilterCache::folds_away(const profile::Snapshot& snapshot, const profile::Count& count) {
  if (filter_.parked == Parked::included) return false;
  const bool is_parked = snapshot.threads[count.thread].is_parked;
  return filter_.parked == Parked::only ? !is_parked
                                        : is_parked && !admits_task_of(snapshot, count);
}

Admission FilterCache::judge(const profile::Frame& sampled) {
  if (!tests_code_) return Admission::wanted;
  const auto [known, is_new] = frames_.try_emplace(sampled);
  if (is_new) {
    const NamedFrame code = sampled_code_in(name_frame(modules_, sampled, naming_));
    known->second = filter_.judge({.code = &code});
  }
  return known->second;
}

bool FilterCache::in_scope(const profile::Snapshot& snapshot, const profile::Count& count) {
  // To tell whether code is hidden it must be named, which loads every sampled object's symbols.
  return admits_task_of(snapshot, count) &&
         (!filter_.hides_code() || judge(snapshot.leaf_of(count)) != Admission::hidden);
}

bool FilterCache::admits(const profile::Snapshot& snapshot, const profile::Count& count) {
  return admits_task_of(snapshot, count) && judge(snapshot.leaf_of(count)) == Admission::wanted;
}

}  // namespace hotline::analysis
