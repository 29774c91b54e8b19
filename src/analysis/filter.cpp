#include "analysis/filter.h"

#include <algorithm>
#include <string_view>

namespace hotline::analysis {
namespace {

using records::CpuMode;

template <typename List, typename Value>
bool passes_list(const List& list, const Value& value) {
  return list.empty() || std::find(list.begin(), list.end(), value) != list.end();
}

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

// A stripped file has functions too, which are called by their addresses.
bool is_unnamed(const NamedFrame& code) {
  return code.function.empty() || (code.symbol && code.symbol->linkage_name.empty());
}

bool runs_in_user_space(const NamedFrame& code) {
  return code.frame.mode == CpuMode::user || code.frame.mode == CpuMode::guest_user;
}

}  // namespace

bool Filter::admits(const process::ThreadLabel& thread, i32 cpu) const {
  return passes_list(comms, thread.comm) && passes_list(pids, thread.pid) &&
         passes_list(tids, thread.tid) && passes_list(cpus, cpu);
}

bool Filter::admits(const NamedFrame& code) const {
  return (passes_list(dsos, code.module->name()) || passes_list(dsos, code.module->path())) &&
         (symbols.empty() || is_among(code, symbols)) &&
         (search.empty() || has_part(code.function, search)) &&
         (!only_kernel || runs_in_kernel(code)) && !hides(code);
}

bool Filter::hides(const NamedFrame& code) const {
  return (hide_kernel && runs_in_kernel(code)) || (hide_user && runs_in_user_space(code)) ||
         (hide_idle && is_idle(code)) || (hide_unresolved && is_unnamed(code));
}

bool is_among(const NamedFrame& code, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return name == code.function || answers_to(code.shown(), name);
  });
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

bool CountFilter::in_scope(const profile::Count& count) {
  // To tell whether code is hidden it must be named, which loads every sampled object's symbols.
  const bool hides_code =
      filter_.hide_kernel || filter_.hide_user || filter_.hide_idle || filter_.hide_unresolved;
  if (!hides_code) return filter_.admits(snapshot_.threads[count.thread], count.cpu);
  return verdict_on(count) != Verdict::hidden;
}

bool CountFilter::admits(const profile::Count& count) {
  if (filter_ == Filter()) return true;
  return verdict_on(count) == Verdict::wanted;
}

CountFilter::Verdict CountFilter::verdict_on(const profile::Count& count) {
  if (!filter_.admits(snapshot_.threads[count.thread], count.cpu)) return Verdict::hidden;
  const profile::Frame& leaf = snapshot_.leaf_of(count);
  const auto [known, is_new] = verdicts_.try_emplace(leaf, Verdict::hidden);
  if (is_new) {
    const NamedFrame code = name_frame(*snapshot_.modules, leaf, {.inlined = false}).back();
    if (!filter_.hides(code)) {
      known->second = filter_.admits(code) ? Verdict::wanted : Verdict::unwanted;
    }
  }
  return known->second;
}

}  // namespace hotline::analysis
