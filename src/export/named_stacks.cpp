#include "export/named_stacks.h"

#include <algorithm>
#include <ranges>

#include "base/printable.h"
#include "export/numbering.h"
#include "export/stack_translator.h"

namespace hotline::exports {
namespace {

class StackFolder {
 public:
  StackFolder(const Subject& subject, const std::function<std::string(std::string)>& spell)
      : snapshot_(*subject.snapshot),
        spell_(spell),
        frames_(*snapshot_.modules, subject.naming(false)),
        translator_(snapshot_.stacks, no_caller) {
    frames_.prepare(snapshot_);
    for (const process::ThreadLabel& thread : snapshot_.threads) {
      thread_names_.push_back(number_of(printable(thread.comm), CodeKind::unknown));
    }
  }

  void add(const profile::Count& count) {
    const u32 stack = translator_.translate(count.stack, [this](u32 node, const auto& frame) {
      for (const u32 name : names_at(frame)) node = nodes_({node, name});
      return node;
    });
    weights_[{thread_names_[count.thread], stack}] += count.weight;
  }

  NamedStacks result() const {
    NamedStacks named{{names_.keys().begin(), names_.keys().end()}, kinds_};
    named.stacks.reserve(weights_.size());
    for (const auto& [key, weight] : weights_) {
      std::vector<u32>& names =
          named.stacks.emplace_back(NamedStacks::Stack{.weight = weight}).names;
      for (u32 node = key.second; node != no_caller; node = nodes_.keys()[node].first) {
        names.push_back(nodes_.keys()[node].second);
      }
      names.push_back(key.first);
      std::ranges::reverse(names);
    }
    const std::vector<u32> ranks = ranks_of_names();
    const auto rank = [&](u32 name) { return ranks[name]; };
    std::ranges::sort(named.stacks, [&](const auto& left, const auto& right) {
      return std::ranges::lexicographical_compare(left.names, right.names, {}, rank, rank);
    });
    return named;
  }

 private:
  static constexpr u32 no_caller = UINT32_MAX;

  u32 number_of(std::string name, CodeKind kind) {
    const u32 number = names_(spell_(std::move(name)));
    if (number == kinds_.size()) kinds_.push_back(kind);
    return number;
  }

  // Outermost first.
  const std::vector<u32>& names_at(const profile::Frame& frame) {
    std::vector<u32>& names = frame_names_[frame];
    if (!names.empty()) return names;
    for (const analysis::NamedFrame& code : std::views::reverse(frames_[frame])) {
      names.push_back(number_of(function_or_object(code), kind_of(*code.module)));
    }
    return names;
  }

  std::vector<u32> ranks_of_names() const {
    std::vector<std::string_view> sorted(names_.keys().begin(), names_.keys().end());
    std::ranges::sort(sorted);
    std::vector<u32> ranks;
    for (const std::string_view name : names_.keys()) {
      ranks.push_back(std::ranges::lower_bound(sorted, name) - sorted.begin());
    }
    return ranks;
  }

  const profile::Snapshot& snapshot_;
  const std::function<std::string(std::string)>& spell_;
  analysis::FrameNames frames_;
  StackTranslator translator_;
  Numbering<std::string> names_;
  std::vector<CodeKind> kinds_;
  std::vector<u32> thread_names_;
  FlatMap<profile::Frame, std::vector<u32>> frame_names_;
  Numbering<std::pair<u32, u32>> nodes_;                   // A caller and a name.
  FlatMap<std::pair<u32, u32>, profile::Weight> weights_;  // By the thread's name and the node.
};

}  // namespace

NamedStacks name_stacks(const Subject& subject,
                        const std::function<std::string(std::string)>& spell) {
  StackFolder folder(subject, spell);
  for (const profile::Count& count : subject.snapshot->counts) {
    if (std::ranges::count(subject.metrics, count.metric) > 0) folder.add(count);
  }
  return folder.result();
}

}  // namespace hotline::exports
