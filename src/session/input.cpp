#include "session/input.h"

#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "session/messages.h"

namespace hotline::session {
namespace {

// The reader has its own descriptor for the recording, so keys can come on standard input again.
void give_standard_input_to_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return;
  const Descriptor terminal(open("/dev/tty", O_RDWR | O_CLOEXEC));
  if (terminal) dup2(terminal.get(), STDIN_FILENO);
}

std::string reading_status(const std::string& name, perfdata::ReadProgress progress) {
  constexpr double megabyte = 1e6;
  if (!progress.total_bytes) {
    return fmt::format("reading {}: {:.1f} MB", name, progress.bytes / megabyte);
  }
  const double total = std::max(*progress.total_bytes, progress.bytes + 1);
  return fmt::format("reading {}: {:.1f}% of {:.0f} MB", base_name(name),
                     100 * progress.bytes / total, total / megabyte);
}

}  // namespace

std::string InputOptions::chosen_path() const {
  if (!path.empty()) return path;
  struct stat status{};
  return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

Input::Input(const InputOptions& options, const binary::SymbolOptions& symbols,
             const std::shared_ptr<Notices>& notices)
    : Input(make_module_table(symbols, notices), options, notices) {}

Input::Input(std::shared_ptr<binary::ModuleTable> modules, const InputOptions& options,
             std::shared_ptr<Notices> notices)
    : name_(options.chosen_path()),
      notices_(std::move(notices)),
      reader_(name_, *notices_, {.force = options.force}),
      pipeline_(reader_, std::move(modules), notices_, options.merge_core_types,
                options.derive_wall_clock, reader_.header().archive) {
  if (name_ != "-") return;
  name_ = "standard input";
  give_standard_input_to_terminal();
}

void Input::require_sample_field(u64 field, const char* what, const char* remedy) const {
  for (const records::Event& event : description()->events) {
    if (event.is_dummy() || event.has(field)) continue;
    throw Error(fmt::format("the {} samples of {} have no {}", event.name, name_, what), remedy);
  }
}

void Input::run(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options) {
  const Progress progress([this] { return reading_status(name_, reader_.progress()); });
  run_quietly(std::move(sinks), options);
}

void Input::run_quietly(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options) {
  if (std::exchange(has_run_, true)) reader_.rewind();
  pipeline_.run(std::move(sinks), options);
}

}  // namespace hotline::session
