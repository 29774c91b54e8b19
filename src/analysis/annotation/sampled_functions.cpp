#include "analysis/annotation/sampled_functions.h"

#include <algorithm>
#include <tuple>

#include "base/flat_map.h"

namespace hotline::analysis {

std::vector<SampledFunction> functions_by_heat(const profile::Snapshot& snapshot,
                                               const std::vector<records::EventIndex>& events,
                                               const Filter& filter) {
  FlatMap<const binary::Symbol*, SampledFunction> found;
  FilterCache wanted(*snapshot.modules, filter);
  for (const records::EventIndex event : events) {
    double whole = 0;
    FlatMap<const binary::Symbol*, double> periods;
    for (const profile::Count& count : snapshot.counts) {
      if (count.metric != event || !wanted.in_scope(snapshot, count)) continue;
      whole += count.weight.period;
      if (!wanted.admits(snapshot, count)) continue;
      const profile::Frame& leaf = snapshot.leaf_of(count);
      if (const auto* symbol = snapshot.module_of(leaf).function_at_offset(leaf.code_offset())) {
        found[symbol].function = {leaf.module, symbol};
        periods[symbol] += count.weight.period;
      }
    }
    for (const auto& [symbol, period] : periods) {
      if (whole > 0) found[symbol].percent = std::max(found[symbol].percent, 100 * period / whole);
    }
  }

  std::vector<SampledFunction> functions;
  functions.reserve(found.size());
  for (const auto& [symbol, sampled] : found) functions.push_back(sampled);
  std::ranges::sort(functions, {}, [](const SampledFunction& sampled) {
    return std::tuple(-sampled.percent, sampled.function.module, sampled.function.symbol->start);
  });
  return functions;
}

bool is_sampled(const profile::Snapshot& snapshot, FunctionRef function,
                const std::vector<records::EventIndex>& events) {
  return std::ranges::any_of(snapshot.counts, [&](const profile::Count& count) {
    const profile::Frame& leaf = snapshot.leaf_of(count);
    return leaf.module == function.module && std::ranges::count(events, count.metric) > 0 &&
           snapshot.module_of(leaf).function_at_offset(leaf.code_offset()) == function.symbol;
  });
}

}  // namespace hotline::analysis
