#include "commands/command.h"
#include "commands/top/top_session.h"
#include "session/live/live_run.h"

namespace hotline::commands {
namespace {

class TopCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"top",
            "Show the hottest functions live, and open them into instructions",
            "[-- COMMAND...]",
            {{"hotline top", "The whole system, or else your own processes"},
             {"hotline top -g -p 4711", "One process, with call graphs"},
             {"hotline top -- make -j8", "A command and its children"},
             {"hotline top --stdio -s comm,dso", "A plain table, by program and object"}}};
  }

  void declare(Options& options) override { options_.declare(options); }

  int run(const std::vector<std::string>& operands) override {
    options_.settle(operands);
    const auto notices = std::make_shared<Notices>();
    session::LiveRun live(options_.request, options_.symbols, notices, options_.merge_core_types);
    TopSession top(options_, live.pipeline(),
                   {live.source().target_name(), live.source().cpu_count()}, notices);
    live.run(top.work(), [&] { top.show(); });
    top.finish([&] { live.end_command(); });
    return 0;
  }

 private:
  TopOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_top_command() { return std::make_unique<TopCommand>(); }

}  // namespace hotline::commands
