#include <map>
#include <memory>

#include "commands/command.h"
#include "commands/console.h"
#include "commands/manual/generators.h"

namespace hotline::commands {
namespace {

class GenerateCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"generate",
            "Print the man page, or a shell's completion script",
            "man|bash|zsh|fish",
            {{"source <(hotline generate bash)", "Complete commands and options in this shell"},
             {"hotline generate man | man -l -", "Read the manual without installing it"}}};
  }

  void declare(Options& /*options*/) override {}

  int run(const std::vector<std::string>& operands) override {
    const std::map<std::string, decltype(&manual::man_page)> generators{
        {"man", manual::man_page},
        {"bash", manual::bash_completion},
        {"zsh", manual::zsh_completion},
        {"fish", manual::fish_completion}};
    if (operands.size() != 1 || !generators.contains(operands.front())) {
      throw UsageError("generate makes one of man, bash, zsh and fish", "name which");
    }
    print(generators.at(operands.front())(manual::list_commands()));
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> make_generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace hotline::commands
