#pragma once

#include <string_view>

#include "perfdata/field_reader.h"
#include "perfdata/file_header.h"
#include "records/run_description.h"

namespace hotline::perfdata {

// As perf's --header calls it: "CPU_TOPOLOGY". Empty for one that is newer than hotline.
std::string_view name_of(Feature feature);

// Whether anything reads the feature's bytes. The others can be large, and are never loaded.
bool is_interpreted(Feature feature);

// Adds what a feature says to `run`, which has its events already. Throws Malformed.
void apply_feature(Feature feature, FieldReader fields, records::RunDescription& run);

// The part of a build id entry that follows its record header.
records::RecordedBuildId read_build_id_entry(FieldReader fields, u16 misc);

// The features that describe `run`.
FeatureBytes encode_features(const records::RunDescription& run);

constexpr std::string_view gated_suffix = " (gated)";

// perf's format has no place for that, or for a recording's purpose, so they follow the recorder's
// version.
constexpr std::string_view purpose_suffix(records::Purpose purpose) {
  if (purpose == records::Purpose::unstated) return "";
  return purpose == records::Purpose::c2c ? " (c2c)" : " (profile)";
}

}  // namespace hotline::perfdata
