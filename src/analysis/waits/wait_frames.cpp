#include "analysis/waits/wait_frames.h"

#include <fmt/format.h>

#include "base/file.h"
#include "profile/lock_functions.h"

namespace hotline::analysis {
namespace {

using profile::StackId;
using profile::WaitLabel;

// "read …/app.log" for "read /home/ann/app.log", and "read socket to …:5432".
std::string without_private_parts(std::string_view wait) {
  if (const size_t path = wait.find(" /"); path != wait.npos) {
    return fmt::format("{} …/{}", wait.substr(0, path), base_name(wait));
  }
  const size_t subject = wait.rfind(' ');
  if (wait.find(" socket ") == wait.npos) return std::string(wait);
  const size_t port = wait.rfind(':');
  return fmt::format("{} …{}", wait.substr(0, subject), port != wait.npos ? wait.substr(port) : "");
}

// For "lock in FUNCTION": the stack of that function's caller. Otherwise the whole.
StackId beyond_lock_function(const profile::Snapshot& snapshot, const profile::Count& count) {
  constexpr std::string_view start = "lock in ";
  const std::string_view wait = snapshot.labels_of(count)[profile::Label::wait].text_or_empty();
  if (!wait.starts_with(start)) return count.stack;
  for (StackId id = count.stack; id != profile::empty_stack; id = snapshot.stacks[id].caller) {
    const profile::Frame& frame = snapshot.stacks[id].frame;
    const binary::Module& module = snapshot.module_of(frame);
    const binary::Symbol* function = module.function_at_offset(frame.code_offset());
    if (function != nullptr && module.name_of(*function) == wait.substr(start.size())) {
      return snapshot.stacks[id].caller;
    }
  }
  return count.stack;
}

}  // namespace

std::string_view what_is_waited_for(const profile::LabelSet& labels) {
  const WaitLabel wait = WaitLabel::of(labels);
  const std::string_view text = labels[profile::Label::wait].text_or_empty();
  if (wait.role == records::Role::own && wait.state == records::ThreadState::running) return {};
  if (wait.role == records::Role::own && wait.state == records::ThreadState::runnable) return "CPU";
  return text.empty() ? "(not seen)" : text;
}

StackSite own_site(const profile::Snapshot& snapshot, StackId stack, const FrameNames& names,
                   bool (*is_skipped)(std::string_view function)) {
  StackSite unnamed;
  for (StackId id = stack; id != profile::empty_stack; id = snapshot.stacks[id].caller) {
    for (const NamedFrame& code : names.numbered(names.number_at(id))) {
      if (!code.is_own || (is_skipped != nullptr && is_skipped(code.function))) continue;
      if (!code.is_unnamed()) return {id, &code};
      if (unnamed.function == nullptr) unnamed = {id, &code};
    }
    // A name is worth a step or two outwards, but `main` is no answer.
    if (unnamed.function != nullptr && id != unnamed.stack) break;
  }
  return unnamed;
}

StackSite waiting_site(const profile::Snapshot& snapshot, const profile::Count& count,
                       const FrameNames& names) {
  const WaitLabel wait = WaitLabel::of(snapshot.labels_of(count));
  return own_site(snapshot, wait.is_waiting() ? beyond_lock_function(snapshot, count) : count.stack,
                  names, wait.kind >= records::WaitKind::futex ? profile::wraps_lock : nullptr);
}

profile::Snapshot with_waits_at_callers(profile::Snapshot snapshot, const FrameNames& names) {
  FlatMap<std::pair<StackId, u32>, StackId> moved;
  snapshot.recount([&](profile::Count count) {
    const WaitLabel wait = WaitLabel::of(snapshot.labels_of(count));
    // A thread that was preempted is in the code that it was running.
    if (wait.state != records::ThreadState::blocked && wait.kind == records::WaitKind::unknown) {
      return count;
    }
    if (wait.role != records::Role::own && wait.state != records::ThreadState::blocked)
      return count;
    const auto [entry, is_new] = moved.try_emplace({count.stack, count.labels});
    if (is_new) entry->second = waiting_site(snapshot, count, names).stack;
    if (entry->second != profile::empty_stack) count.stack = entry->second;
    return count;
  });
  return snapshot;
}

profile::Snapshot with_waits_on_top(profile::Snapshot snapshot, bool redact) {
  FlatMap<std::string_view, profile::Frame> frames;
  FlatMap<profile::StackNode, StackId> added;
  snapshot.recount([&](profile::Count count) {
    const profile::LabelSet& labels = snapshot.labels_of(count);
    const bool has_no_stack = binary::ModuleTable::is_unseen(snapshot.leaf_of(count).module);
    if (!WaitLabel::of(labels).is_waiting() || has_no_stack) return count;
    const std::string_view wait = what_is_waited_for(labels);
    const auto [frame, is_new_wait] = frames.try_emplace(wait);
    if (is_new_wait) {
      std::string name = redact ? without_private_parts(wait) : std::string(wait);
      if (wait == "CPU") name = "waiting for a CPU";
      if (wait == "(not seen)") name = "blocked";
      frame->second = {snapshot.modules->wait_named(fmt::format("[{}]", name)),
                       binary::ModuleTable::waits, records::CpuMode::user};
    }
    const auto [node, is_new] =
        added.try_emplace({frame->second, count.stack}, snapshot.stacks.size());
    if (is_new) snapshot.stacks.push_back(node->first);
    count.stack = node->second;
    return count;
  });
  return snapshot;
}

}  // namespace hotline::analysis
