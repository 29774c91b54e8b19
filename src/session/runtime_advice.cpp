#include "session/runtime_advice.h"

#include <fmt/format.h>

#include "binary/jit/jit_module.h"
#include "binary/jit/known_runtimes.h"

namespace hotline::session {
namespace {

constexpr u64 fewest_samples_for_advice = 50;
constexpr double least_unnamed_jit_share = 0.01;
constexpr double least_interpreter_share = 0.25;

}  // namespace

void RuntimeAdvice::on_sample(const profile::Sample& sample) {
  samples_ += sample.count;
  const auto index = static_cast<size_t>(sample.leaf().module);
  if (index >= module_samples_.size()) module_samples_.resize(index + 1);
  module_samples_[index] += sample.count;
}

void RuntimeAdvice::on_batch_end() {
  if (std::chrono::steady_clock::now() - last_update_ > std::chrono::seconds(1)) update();
}

void RuntimeAdvice::update() {
  last_update_ = std::chrono::steady_clock::now();
  if (samples_ < fewest_samples_for_advice) return;
  std::map<const binary::KnownRuntime*, double> generated;
  std::map<const binary::KnownRuntime*, double> interpreted;
  for (size_t index = 0; index < module_samples_.size(); ++index) {
    if (module_samples_[index] == 0) continue;
    const double share = static_cast<double>(module_samples_[index]) / samples_;
    const binary::Module& module = modules_[static_cast<binary::ModuleId>(index)];
    if (module.kind() == binary::ModuleKind::jit) {
      const auto* runtime =
          static_cast<const binary::JitModule&>(module).process()->runtime_to_set_up();
      if (runtime != nullptr && scope_ == Scope::all) generated[runtime] += share;
    } else if (const auto* runtime = binary::runtime_in_file(module.path())) {
      if (!runtime->interpreter_remedy.empty()) interpreted[runtime] += share;
    }
  }

  // The figures are left out, so that a notice stays the same while they change.
  std::map<std::string, std::string> lines;
  for (const auto& [runtime, share] : interpreted) {
    if (share < least_interpreter_share) continue;
    lines[fmt::format("advice on {}", runtime->name)] =
        fmt::format("hotline shows the C functions of {}, and not the functions that it runs; {}",
                    runtime->name, runtime->interpreter_remedy);
  }
  for (const auto& [runtime, share] : generated) {
    if (share < least_unnamed_jit_share) continue;
    lines[fmt::format("advice on {}", runtime->name)] = fmt::format(
        "the code that {} generates has no names; {}", runtime->name, runtime->jit_remedy);
  }
  for (const auto& [topic, line] : told_) {
    if (!lines.contains(topic)) notices_.withdraw(topic);
  }
  for (const auto& [topic, line] : lines) notices_.set(topic, Severity::note, line);
  told_ = std::move(lines);
}

}  // namespace hotline::session
