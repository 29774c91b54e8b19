#pragma once

#include "records/encoder.h"

namespace hotline::capture {

// Writes a KSYMBOL record for each function of the BPF programs that are loaded. Only root is told
// of any.
void describe_bpf_programs(records::Encoder& output, const records::SampleId& id);

}  // namespace hotline::capture
