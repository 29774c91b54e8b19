#include "commands/command.h"
#include "commands/locks/lock_session.h"

namespace hotline::commands {
namespace {

class LocksCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"locks",
            "Rank locks by the time waited for them, and show who holds them",
            "[-- COMMAND...]",
            {{"hotline locks -- ./server", "Watch a program's locks live"},
             {"hotline locks --stdio -p 4711 -- sleep 5", "Five seconds of a process, as text"},
             {"hotline locks -i perf.data", "The locks of a recording made with --wall"}}};
  }

  void declare(Options& options) override { options_.declare(options); }

  int run(const std::vector<std::string>& operands) override {
    options_.settle(operands);
    return options_.is_live() ? watch_locks(options_) : read_locks(options_);
  }

 private:
  LockOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_locks_command() { return std::make_unique<LocksCommand>(); }

}  // namespace hotline::commands
