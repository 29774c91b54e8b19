#include "commands/annotation/annotation_options.h"

#include <fmt/format.h>

#include "commands/annotation/sample_scripts.h"

namespace hotline::commands {
namespace {

isa::Syntax parse_disassembler_style(std::string_view name) {
  if (name == "intel") return isa::Syntax::intel;
  if (name == "att") return isa::Syntax::att;
  throw Error(fmt::format("unknown style '{}'", name), "use att or intel");
}

analysis::PercentType parse_percent_type(std::string_view text) {
  for (const bool global : {false, true}) {
    for (const bool hits : {false, true}) {
      const analysis::PercentType type{global, hits};
      if (type.option_name() == text) return type;
    }
  }
  throw Error(fmt::format("unknown type '{}'", text),
              "use local-period, local-hits, global-period or global-hits");
}

std::pair<std::string, std::string> parse_moved_folder(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw Error(fmt::format("'{}' is not OLD=NEW", text),
                "give two folders, as in /build/src=/home/me/src");
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

}  // namespace

void AnnotationOptions::declare(Options& options) {
  options.section("Annotation");
  options.flag("--as-sampled", as_sampled,
               "Count timer samples where they landed, as perf does, and not at their causes");
  options.flag("--source", style.source, "Show source lines among the instructions (the default)");
  options.action(
      "--asm-raw", [this] { style.raw = style.bytes = true; },
      "Show raw text, addresses and bytes");
  options.action("--no-asm-raw", [this] { style.raw = style.bytes = false; }, "");
  options.value(
      "-M,--disassembler-style", "STYLE",
      [this](std::string_view name) { annotator.syntax = parse_disassembler_style(name); },
      "For x86: att (the default) or intel");
  options.value(
      "--percent-type", "TYPE",
      [this](std::string_view name) { style.percent_type = parse_percent_type(name); },
      "local-period (the default), local-hits, global-period or global-hits");
  declare_source_path_options(options, annotator.sources);
}

void declare_source_path_options(Options& options, analysis::SourcePaths& sources) {
  options.value(
      "--source-map", "OLD=NEW",
      [&sources](std::string_view text) { sources.moved.push_back(parse_moved_folder(text)); },
      "Sources that were compiled under OLD are now under NEW; may be repeated");
  options.text("--prefix", "FOLDER", sources.prefix, "Put FOLDER before the paths of sources");
  options.number("--prefix-strip", "N", sources.prefix_strip,
                 "Drop their first N folders before that");
}

std::shared_ptr<tui::AnnotationSession> AnnotationOptions::session(
    std::shared_ptr<session::SampleHistory> history) const {
  auto session = std::make_shared<tui::AnnotationSession>(annotator, style);
  if (history) session->list_scripts = [history] { return sample_scripts(history); };
  return session;
}

}  // namespace hotline::commands
