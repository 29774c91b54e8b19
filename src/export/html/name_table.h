#pragma once

#include <string_view>

#include "analysis/calls/frame_names.h"
#include "export/json.h"
#include "export/numbering.h"

namespace hotline::exports {

// A `Name` of web/src/data.js, but for its kind and its brief text.
Json name_data(std::string_view function, std::string_view object, bool inlined);

// The functions that a page mentions, which the rest of its data refers to by number.
class NameTable {
 public:
  u32 number_of(const analysis::NamedFrame& code);
  Json take() { return std::move(names_); }

 private:
  Numbering<analysis::NamedFrame::Function> numbers_;
  Json names_ = Json::array();
};

}  // namespace hotline::exports
