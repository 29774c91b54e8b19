#pragma once

#include <span>

#include "records/decoder.h"

namespace hotline::perfdata {

// Turns what a big-endian machine wrote into this machine's order, in place.

void swap_attribute(perf_event_attr& attr);

// All of a kernel record but its header, which is in this machine's order already. Raw data and
// stack copies stay as they are. A malformed record is left for the decoder to refuse.
void swap_record_body(std::span<u8> bytes, std::span<const records::Event> events,
                      const records::Decoder& decoder);

}  // namespace hotline::perfdata
