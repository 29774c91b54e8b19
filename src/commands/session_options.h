#pragma once

#include "commands/options.h"
#include "session/merge/merged_input.h"
#include "session/record/recorder.h"

// The options that several commands share, and that go straight into a session.
namespace hotline::commands {

// -i and -f.
void declare_input_options(Options& options, session::InputOptions& input);
// The same, where -i may be repeated.
void declare_input_options(Options& options, session::InputListOptions& inputs);
// A recording that is named without -i. Throws UsageError.
void take_recording_operand(const std::vector<std::string>& operands, session::InputOptions& input);

void declare_hybrid_option(Options& options, bool& merge_core_types);
// --time, -C, --pid and --tid.
void declare_filter_options(Options& options, session::SampleFilter& samples);
// -o, -z, -N, -q and -v, in a section of their own.
void declare_recorder_options(Options& options, session::RecorderSetup& setup);
// -d.
void declare_delay_option(Options& options, double& seconds);

}  // namespace hotline::commands
