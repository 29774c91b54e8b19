#pragma once

#include <string>

#include "export/subject.h"

namespace hotline::exports {

// JSON in Firefox Profiler's processed format, with a track for each thread and event. Every
// recording starts at time zero. Where an event's periods differ, they are its samples' weights.
std::string firefox_profile(const Subject& subject);

// The snapshot must have a timeline. Past so many samples, its buckets widen.
constexpr size_t most_firefox_samples = 1 << 24;

}  // namespace hotline::exports
