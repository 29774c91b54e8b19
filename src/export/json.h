#pragma once

#include <nlohmann/json.hpp>

namespace hotline::exports {

// Its strings must be UTF-8, so foreign text passes printable() first. Not ordered_json, whose
// objects copy all their members, long columns included, each time that they grow.
using Json = nlohmann::json;

}  // namespace hotline::exports
