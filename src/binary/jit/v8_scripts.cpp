#include "binary/jit/v8_scripts.h"

#include <algorithm>

#include "binary/jit/v8_names.h"

namespace hotline::binary {
namespace {

std::string_view intact_part_of(std::string_view script) {
  constexpr size_t overwritten_bytes = 16;
  return script.substr(std::min(script.size(), overwritten_bytes));
}

}  // namespace

void V8Scripts::note(std::string_view announced_name) {
  const std::optional<ScriptFunction> function = parse_v8_name(announced_name);
  latest_ = function ? function->script : "";
  if (function) scripts_.emplace(latest_.size(), intact_part_of(latest_), latest_);
}

std::string_view V8Scripts::restore(std::string_view written) const {
  if (written == latest_) return latest_;
  const std::string intact(intact_part_of(written));
  if (scripts_.contains({written.size(), intact, std::string(written)})) return written;
  if (written.size() == latest_.size() && intact == intact_part_of(latest_)) return latest_;
  const auto first = scripts_.lower_bound({written.size(), intact, ""});
  const auto fits = [&](auto script) {
    return script != scripts_.end() && std::get<0>(*script) == written.size() &&
           std::get<1>(*script) == intact;
  };
  const bool is_text = std::ranges::all_of(written.substr(0, written.size() - intact.size()),
                                           [](char byte) { return byte >= ' ' && byte <= '~'; });
  if (is_text) return written;
  return fits(first) && !fits(std::next(first)) ? std::string_view(std::get<2>(*first)) : "";
}

}  // namespace hotline::binary
