#include "commands/c2c/data_types.h"

#include <fmt/format.h>

#include "commands/c2c/findings.h"
#include "commands/console.h"
#include "text/c2c/type_layout.h"
#include "tui/c2c/type_list.h"

namespace hotline::commands::c2c {

using analysis::c2c::TypeProfile;

TypeProfile read_types(const session::InputOptions& input, const binary::SymbolOptions& symbols,
                       const std::shared_ptr<Notices>& notices) {
  binary::SymbolOptions native = symbols;
  native.runtimes = false;
  session::Input recording(input, native, notices);
  source_of_recording(*recording.description(), recording.name());
  analysis::c2c::TypeProfiler profiler(*recording.description(), *recording.modules());
  recording.run_quietly({&profiler}, {.report_truncation = false});
  return profiler.profile();
}

tui::Binding data_types_key(tui::Application& application, const session::Input& recording,
                            bool force, const binary::SymbolOptions& symbols) {
  const auto open = [&application, &recording, force, symbols] {
    if (!recording.can_run_again() || recording.name() == "standard input") {
      throw Error(recording.name() + " cannot be read again", "save it to a file");
    }
    const session::InputOptions input{recording.name(), force};
    application.open<tui::c2c::TypeList>(
        [input, symbols] { return read_types(input, symbols, std::make_shared<Notices>()); });
  };
  return {{'D'}, "Rank structures by time, and show their layouts", open, "structures"};
}

int show_types(TypeProfile profile, const std::string& name, bool browsing,
               const std::shared_ptr<Notices>& notices) {
  const std::string summary = text::c2c::summary_of(profile);
  std::erase_if(profile.types,
                [&](const auto& type) { return !name.empty() && type.name != name; });
  if (!name.empty() && profile.types.empty()) {
    throw Error(fmt::format("no sample is in a structure called '{}'", name),
                "`hotline report -s type` lists those that have some");
  }
  if (browsing) {
    tui::Application application(notices, false);
    application.open<tui::c2c::TypeList>([profile] { return profile; });
    const int signal = application.run();
    return signal == 0 ? 0 : 128 + signal;
  }
  constexpr size_t width = 100;
  print(summary + ".\n");
  for (size_t index = 0; index < profile.types.size(); ++index) {
    print("\n");
    for (const text::StyledLine& row : text::c2c::lay_out_type(profile, index, width)) {
      print(text::terminal_text(row, wants_colour()));
    }
  }
  return 0;
}

}  // namespace hotline::commands::c2c
