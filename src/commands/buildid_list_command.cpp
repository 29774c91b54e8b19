#include <fmt/format.h>

#include "base/printable.h"
#include "binary/file_search.h"
#include "binary/kernel/running_kernel.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/session_options.h"
#include "session/recorded_builds.h"

namespace hotline::commands {
namespace {

void print_lone_build_id(const BuildId& id, std::string_view owner) {
  if (id.empty())
    throw Error(fmt::format("{} has no build id", owner), "link it with -Wl,--build-id");
  print(id.hex() + "\n");
}

class BuildIdListCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"buildid-list",
            "List the build ids in a recording, or that of a program",
            "[FILE]",
            {{"hotline buildid-list", "Those of perf.data"},
             {"hotline buildid-list -i ./program", "That of an ELF file"}}};
  }

  void declare(Options& options) override {
    declare_input_options(options, input_);
    options.flag("-H,--with-hits", only_sampled_, "Only the objects that have samples");
    options.flag("-k,--kernel", of_kernel_, "Only that of the running kernel");
    options.flag("-v,--verbose", verbose_, "Explain the fallbacks that were taken");
    options.refuse("-m,--kernel-maps");
  }

  int run(const std::vector<std::string>& operands) override {
    take_recording_operand(operands, input_);
    const auto any_file = [](const binary::ElfFile& /*file*/) { return std::nullopt; };
    if (of_kernel_) {
      print_lone_build_id(binary::running_kernel_build_id(), "the running kernel");
    } else if (const auto program =
                   binary::FileSearch().try_place({.path = input_.path}, any_file)) {
      print_lone_build_id(program->build_id(), input_.path);
    } else {
      print_recorded();
    }
    return 0;
  }

 private:
  void print_recorded() const {
    const auto notices = std::make_shared<Notices>();
    session::Input input(input_, {.preload_kernel = false}, notices);
    std::string text;
    for (const session::RecordedBuild& found : session::builds_in(input)) {
      if (found.is_by_content || (only_sampled_ && !found.is_sampled)) continue;
      text += fmt::format("{:<40} {}\n", found.build.id.hex(), printable(found.build.path));
    }
    print(text);
    tell_unless_quiet(*notices, !verbose_, verbose_);
  }

  session::InputOptions input_;
  bool only_sampled_ = false;
  bool of_kernel_ = false;
  bool verbose_ = false;
};

}  // namespace

std::unique_ptr<Command> make_buildid_list_command() {
  return std::make_unique<BuildIdListCommand>();
}

}  // namespace hotline::commands
