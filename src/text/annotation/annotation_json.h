#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/annotation/annotation.h"

namespace hotline::text {

// One entry of `functions` in the document that docs/annotate.md describes.
nlohmann::ordered_json annotation_json(const analysis::Annotation& annotation,
                                       analysis::PercentType type);

}  // namespace hotline::text
