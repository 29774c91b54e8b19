#pragma once

#include <string>

#include "export/subject.h"
#include "export/timeline.h"

namespace hotline::exports {

// JSON in Firefox Profiler's processed format, with a track for each thread and event. Every
// recording starts at time zero. Where an event's periods differ, they are its samples' weights.
std::string firefox_profile(const Subject& subject, const Timeline& timeline,
                            const SampleSpans& spans);

}  // namespace hotline::exports
