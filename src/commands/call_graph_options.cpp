#include "commands/call_graph_options.h"

#include <initializer_list>
#include <utility>

#include <fmt/format.h>

namespace hotline::commands {
namespace {

using analysis::CallGraphStyle;
using capture::CallGraphMode;

// A record holds at most 65,535 bytes, and the kernel takes only whole words.
constexpr u32 largest_stack_copy = 65528;

// As in perf, a word may be cut short.
template <typename Choice>
bool choose_by_word(std::string_view word, Choice& target,
                    std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  for (const auto& [name, choice] : choices) {
    if (!name.starts_with(word)) continue;
    target = choice;
    return true;
  }
  return false;
}

u32 stack_copy_size(u64 bytes) {
  if (bytes == 0 || bytes > largest_stack_copy) {
    throw UsageError(fmt::format("cannot copy {} bytes of stack", bytes),
                     fmt::format("give a size from 8 to {}", largest_stack_copy));
  }
  return align_up(bytes, sizeof(u64));
}

}  // namespace

void CallGraphRecording::declare(Options& options) {
  declare_enabling(options);
  const auto choose_mode = [this](std::string_view text) {
    const std::vector<std::string_view> all = split(text, ',');
    std::span<const std::string_view> words = all;
    if (!take_mode(words, true) || !words.empty()) {
      throw UsageError(fmt::format("'{}' is no way to take stacks", text),
                       "use dwarf, dwarf,SIZE, fp, fp,DEPTH or lbr");
    }
  };
  options.value("--call-graph", "MODE", choose_mode,
                "Take stacks by dwarf (as -g), dwarf,SIZE (one fixed copy), fp[,DEPTH] or lbr");
  declare_keeping(options);
}

void CallGraphRecording::declare_enabling(Options& options) {
  options.section("Call graphs");
  options.action(
      "-g", [this] { enable(); }, "Take each sample's stack, with or without frame pointers");
}

void CallGraphRecording::declare_keeping(Options& options) {
  options.flag("--keep-stacks", keep_stacks_,
               "Store the raw stack memory, as perf does, not the unwound chains");
}

bool CallGraphRecording::take_mode(std::span<const std::string_view>& words, bool takes_depth) {
  if (words.empty()) return false;
  if (words[0] == "fp") {
    call_graph_.mode = CallGraphMode::frame_pointers;
    // After the mode, `top` has a least percentage.
    if (const auto depth =
            words.size() > 1 && takes_depth ? parse_number<u16>(words[1]) : std::nullopt) {
      call_graph_.most_frames = *depth;
      words = words.subspan(1);
    }
  } else if (words[0] == "lbr") {
    call_graph_.mode = CallGraphMode::lbr;
  } else if (words[0] == "dwarf") {
    call_graph_.mode = CallGraphMode::dwarf;
    if (const auto size = words.size() > 1 ? parse_number<u64>(words[1]) : std::nullopt) {
      call_graph_.stack_size = stack_copy_size(*size);
      has_size_ = true;
      words = words.subspan(1);
    }
  } else {
    return false;
  }
  words = words.subspan(1);
  return true;
}

capture::CallGraph CallGraphRecording::request() const {
  if (keep_stacks_ && call_graph_.mode != CallGraphMode::dwarf) {
    throw UsageError("--keep-stacks has no stack copies to keep", "add -g or --call-graph dwarf");
  }
  capture::CallGraph request = call_graph_;
  // perf would show the kernel's chain and its own unwinding one after the other.
  request.walk_frame_pointers = !keep_stacks_;
  request.reaches_deeper = request.mode == CallGraphMode::dwarf && !has_size_ && !keep_stacks_;
  return request;
}

void CallGraphViewing::declare(Options& options) {
  options.section("Call graphs");
  const auto take = [this](std::optional<std::string_view> text) {
    was_asked_for_ = true;
    take_print_options(split(text.value_or(""), ','));
  };
  options.optional_value("-g,--call-graph", "STYLE", take,
                         "Any of: graph, fractal, flat, folded or none; a least percentage, and "
                         "then the most branches; caller or callee; function, srcline or address; "
                         "percent, period or count");
  options.action(
      "-G,--inverted", [this] { order_ = analysis::CallOrder::caller; }, "Put callers first");
  declare_children(options);
}

void CallGraphViewing::declare_children(Options& options) {
  merges_stacks_ = true;
  options.flag("--children", children_,
               "Add each function's callees to it, and rank by that (the default)");
  declare_frames(options);
}

void CallGraphViewing::declare_frames(Options& options) {
  options.flag("--inline", inlined_, "Show inlined functions as frames (the default)");
  options.number("--max-stack", "FRAMES", max_stack_,
                 "Keep only so many innermost frames, and mark the cut");
}

void CallGraphViewing::take_print_options(std::span<const std::string_view> words) {
  using enum CallGraphStyle::Layout;
  using enum CallGraphStyle::Value;
  using enum analysis::CallOrder;
  using enum analysis::FrameKey;
  const auto take_word = [this](std::string_view word) {
    return choose_by_word(word, style_.layout,
                          {{"graph", graph},
                           {"flat", flat},
                           {"fractal", fractal},
                           {"folded", folded},
                           {"none", none}}) ||
           choose_by_word(word, order_, {{"caller", caller}, {"callee", callee}}) ||
           choose_by_word(word, style_.key,
                          {{"function", function}, {"srcline", line}, {"address", address}}) ||
           choose_by_word(word, style_.value,
                          {{"percent", percent}, {"period", period}, {"count", count}});
  };

  size_t numbers = 0;
  for (const std::string_view word : words) {
    if (take_word(word)) continue;
    const auto threshold = parse_number<double>(word);
    const auto limit = parse_number<size_t>(word);
    if (numbers == 0 && threshold && *threshold >= 0 && *threshold <= 100) {
      style_.threshold_percent = *threshold;
    } else if (numbers == 1 && limit) {
      style_.print_limit = *limit;
    } else {
      throw UsageError(fmt::format("'{}' is not a call graph option that hotline has", word),
                       "write them as in graph,0.5,caller,function,percent");
    }
    ++numbers;
  }
}

CallGraphStyle CallGraphViewing::style() const {
  CallGraphStyle style = style_;
  style.order =
      order_.value_or(children_ ? analysis::CallOrder::caller : analysis::CallOrder::callee);
  return style;
}

analysis::Naming CallGraphViewing::naming() const {
  return {.inlined = inlined_, .lines = style_.key != analysis::FrameKey::function};
}

ingest::IngestOptions CallGraphViewing::ingest_options() const {
  return {.max_stack = max_stack_, .trim_stray_callers = merges_stacks_};
}

void LiveCallGraphs::declare(Options& options) {
  recording.declare_enabling(options);
  const auto take = [this](std::string_view text) {
    const std::vector<std::string_view> all = split(text, ',');
    std::span<const std::string_view> words = all;
    if (!recording.take_mode(words, false) && !recording.enabled()) {
      recording.call_graph_.mode = CallGraphMode::dwarf;
    }
    viewing.take_print_options(words);
  };
  options.value("--call-graph", "MODE[,STYLE]", take,
                "Take stacks by dwarf[,SIZE], fp or lbr, and show them as `report -g STYLE` does");
  recording.declare_keeping(options);
  viewing.declare_children(options);
}

}  // namespace hotline::commands
