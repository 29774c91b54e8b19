#include "commands/annotation/sample_scripts.h"

#include <cerrno>

#include <fmt/format.h>
#include <sys/mman.h>

#include "analysis/annotation/copies.h"
#include "base/error.h"
#include "commands/annotation/user_script.h"
#include "text/script/script_sink.h"

namespace hotline::commands {
namespace {

// Thrown to end a replay that has given enough.
struct ReplayEnded {};

// Passes on the samples that were taken in one function.
class FunctionSamples final : public profile::SampleSink {
 public:
  FunctionSamples(const binary::Module& module, analysis::FunctionRef function,
                  std::stop_token stop, profile::SampleSink& next)
      : module_(module), function_(function), stop_(std::move(stop)), next_(next) {}

  void on_sample(const profile::Sample& sample) override {
    if (stop_.stop_requested()) throw ReplayEnded{};
    if (sample.leaf().module != module_.id()) return;
    const std::optional<ElfAddress> address = module_.address_of(sample.leaf().code_offset());
    if (address && analysis::is_in_function(module_, function_, *address)) next_.on_sample(sample);
  }

 private:
  const binary::Module& module_;
  analysis::FunctionRef function_;
  std::stop_token stop_;
  profile::SampleSink& next_;
};

// False if it was stopped, or `write` threw ReplayEnded.
bool write_function_samples(session::SampleHistory& history, analysis::FunctionRef function,
                            const std::stop_token& stop,
                            const std::function<void(std::string_view)>& write) {
  text::ScriptSink script(*history.run(), *history.modules(), {}, write);
  FunctionSamples samples((*history.modules())[function.module], function, stop, script);
  try {
    history.replay(samples);
    script.flush();
    return true;
  } catch (const ReplayEnded&) {
    return false;
  }
}

std::string samples_for_pager(session::SampleHistory& history, analysis::FunctionRef function,
                              const std::stop_token& stop) {
  constexpr size_t most_bytes = size_t{16} << 20;
  std::string text;
  const bool whole = write_function_samples(history, function, stop, [&](std::string_view piece) {
    if (text.size() > most_bytes) throw ReplayEnded{};
    text += piece;
  });
  if (!whole) return text + "[there are more: `hotline script` prints them all]";
  return text.empty() ? fmt::format("[none in {}]", history.extent()) : text;
}

// The input is a file and not a pipe, so a script may read it at any pace, or not at all.
std::string output_of_script(const std::filesystem::path& script, session::SampleHistory& history,
                             analysis::FunctionRef function, const std::stop_token& stop) {
  const Descriptor input(memfd_create("samples", MFD_CLOEXEC));
  const auto check = [](int error) {
    if (error != 0) throw Error("cannot store the samples: " + errno_text(error));
  };
  check(input ? 0 : errno);
  const auto store = [&](std::string_view piece) {
    check(write_all(input.get(), bytes_of(piece)));
  };
  return write_function_samples(history, function, stop, store)
             ? run_user_script(script, input, stop)
             : "";
}

}  // namespace

tui::SampleScripts sample_scripts(const std::shared_ptr<session::SampleHistory>& history) {
  tui::SampleScripts scripts{.title = "This function's samples, from " + history->extent()};
  scripts.choices.push_back(
      {"Show the samples", [history](analysis::FunctionRef function, const std::stop_token& stop) {
         return samples_for_pager(*history, function, stop);
       }});
  for (const std::filesystem::path& script : user_scripts()) {
    scripts.choices.push_back({script.filename(), [history, script](analysis::FunctionRef function,
                                                                    const std::stop_token& stop) {
                                 return output_of_script(script, *history, function, stop);
                               }});
  }
  return scripts;
}

}  // namespace hotline::commands
