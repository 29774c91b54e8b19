#pragma once

// The views of time by structure, which `c2c report`, `report` and `annotate` all lead to.

#include <string>

#include "analysis/c2c/type_profile.h"
#include "session/input.h"
#include "tui/view.h"

namespace hotline::commands::c2c {

// Reads the recording. Throws Error if it has no memory samples.
analysis::c2c::TypeProfile read_types(const session::InputOptions& input,
                                      const binary::SymbolOptions& symbols,
                                      const std::shared_ptr<Notices>& notices);

// The key that opens the view. It reads the recording again.
tui::Binding data_types_key(tui::Application& application, const session::Input& recording,
                            bool force, const binary::SymbolOptions& symbols);

// `annotate --data-type`: the layouts of all sampled structures, or of those with this name.
// Returns the exit status.
int show_types(analysis::c2c::TypeProfile profile, const std::string& name, bool browsing,
               const std::shared_ptr<Notices>& notices);

}  // namespace hotline::commands::c2c
