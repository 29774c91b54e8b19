#include <filesystem>

#include <fmt/format.h>

#include "base/units.h"
#include "commands/annotation/annotation_options.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "perfdata/output_file.h"
#include "session/archiving.h"

namespace hotline::commands {
namespace {

class ArchiveCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"archive",
            "Pack a recording with its binaries, to be read on any machine",
            "[FILE]",
            {{"hotline archive -o slow.hotline", "Pack perf.data"},
             {"hotline archive -i night.data --source", "With the sources that it passes through"},
             {"hotline report slow.hotline", "Every command opens an archive"}}};
  }

  void declare(Options& options) override {
    declare_input_options(options, input_);
    options.text("-o,--output", "FILE", output_,
                 "The archive (default: the recording's name and .hotline)");
    options.flag("--source", with_sources_, "Add the source files of the sampled stacks");
    declare_source_path_options(options, sources_);
    options.flag("-q,--quiet", quiet_, "Say nothing unless something goes wrong");
    declare_symbol_options(options, symbols_);
  }

  int run(const std::vector<std::string>& operands) override {
    take_recording_operand(operands, input_);
    symbols_.force = input_.force;
    input_.derive_wall_clock = true;
    const std::string path = input_.chosen_path();
    if (output_.empty()) output_ = (path == "-" ? "perf.data" : path) + ".hotline";
    if (std::error_code missing; std::filesystem::equivalent(path, output_, missing)) {
      throw Error(fmt::format("cannot write {}: it is the recording that is being read", output_),
                  "choose another place with -o");
    }
    const auto notices = std::make_shared<Notices>();
    session::Input input(input_, symbols_, notices);
    perfdata::OutputFile file(output_);
    archive::Writer writer([&](Bytes bytes) { append_to(file, bytes); });
    const session::ArchiveContents contents =
        write_archive(input, with_sources_ ? std::optional(sources_) : std::nullopt, writer);
    file.begin({});
    if (const std::string moved = file.finish(); !moved.empty()) tell(moved);

    tell_unless_quiet(*notices, quiet_);
    if (quiet_) return 0;
    tell(fmt::format("wrote {} ({}), with {} and {}", file.name(), byte_size_text(file.size()),
                     counted(contents.objects, "object"),
                     counted(contents.sources, "source file")));
    return 0;
  }

 private:
  // Unlike a recording, a part of an archive is of no use.
  static void append_to(perfdata::OutputFile& file, Bytes bytes) try {
    file.append(bytes);
  } catch (const Error& error) {
    throw Error(error.what(), "make room, or choose another place with -o");
  }

  session::InputOptions input_;
  binary::SymbolOptions symbols_;
  analysis::SourcePaths sources_;
  std::string output_;
  bool with_sources_ = false;
  bool quiet_ = false;
};

}  // namespace

std::unique_ptr<Command> make_archive_command() { return std::make_unique<ArchiveCommand>(); }

}  // namespace hotline::commands
