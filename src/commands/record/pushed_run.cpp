#include "commands/record/pushed_run.h"

#include <fmt/format.h>

#include "commands/console.h"

namespace hotline::commands {

PushedRun::PushedRun(push::Server& server, const push::PushOptions& options,
                     const session::Pipeline& pipeline, bool quiet)
    : server_(server),
      quiet_(quiet),
      outbox_(server, [](const Notice& notice) { tell(notice); }),
      pusher_(options, pipeline.description(), pipeline.modules(),
              std::bind_front(&push::Outbox::add, &outbox_)) {}

bool PushedRun::finish() {
  pusher_.finish();
  const auto [sent, dropped, problem] = outbox_.finish(std::chrono::seconds(5));
  const auto amount = [](const push::Outbox::Tally& tally) {
    return fmt::format("{} ({})", counted(tally.requests, "profile"),
                       counted(tally.samples, "sample"));
  };
  if (!quiet_) tell(fmt::format("pushed {} to {}", amount(sent), server_.url()));
  if (dropped.requests == 0) return true;
  tell(Notice{Severity::warning,
              fmt::format("dropped {} that the server did not take: {}", amount(dropped),
                          problem.empty() ? "it is too slow" : problem)});
  return sent.requests != 0;
}

}  // namespace hotline::commands
