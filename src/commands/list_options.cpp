#include "commands/list_options.h"

#include <algorithm>
#include <iterator>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/file.h"
#include "commands/wall_options.h"

namespace hotline::commands {
namespace {

using analysis::Field;
using analysis::Fields;

void append_new_fields(Fields& fields, const Fields& more) {
  for (const Field field : more) {
    if (!contains(fields, field)) fields.push_back(field);
  }
}

std::string names_of_keys() {
  std::vector<std::string_view> names;
  for (const Field key : analysis::all_keys()) names.push_back(name_of(key));
  return fmt::to_string(fmt::join(names, ", "));
}

// A comma within brackets belongs to the name: "find(int, char),parse".
std::vector<std::string_view> split_names(std::string_view list) {
  const auto is_open = [](std::string_view name) {
    return std::ranges::count(name, '(') > std::ranges::count(name, ')') ||
           (std::ranges::count(name, '<') > std::ranges::count(name, '>') &&
            name.find("operator<") == name.npos);
  };
  std::vector<std::string_view> names;
  for (const std::string_view piece : split(list, ',')) {
    if (names.empty() || !is_open(names.back())) {
      names.push_back(piece);
    } else {
      names.back() = {names.back().begin(), piece.end()};
    }
  }
  return names;
}

}  // namespace

Options::Handler name_collector(std::vector<std::string>& names) {
  return [&names](std::string_view list) {
    constexpr std::string_view scheme = "file://";
    for (const std::string_view name : split_names(list)) {
      if (!name.starts_with(scheme)) {
        names.emplace_back(name);
        continue;
      }
      const Lookup<std::string> text = read_file(std::string(name.substr(scheme.size())));
      if (!text) throw Error("cannot read " + std::string(name) + ": " + text.miss().reason);
      const std::vector<std::string_view> lines = split(without_byte_order_mark(*text), '\n');
      if (lines.empty()) throw Error(std::string(name) + " has no names in it");
      names.insert(names.end(), lines.begin(), lines.end());
    }
  };
}

void declare_own_code_option(Options& options, bool& own_code) {
  options.flag("--own-code", own_code,
               "Charge time in libraries and the kernel to the nearest code that you wrote");
}

void ListOptions::default_to_functions() { by_function_ = true; }

void ListOptions::declare(Options& options, Dialect dialect) {
  const bool is_report = dialect == Dialect::report;
  const auto names = [is_report](const std::string& letter, const std::string& word) {
    return is_report ? letter + "," + word : word;
  };
  default_keys_ = {Field::dso, Field::symbol};
  if (is_report) default_keys_.insert(default_keys_.begin(), Field::comm);

  // A leading plus adds to the usual ones.
  const auto parse = [is_report](std::string_view list) {
    Fields fields = analysis::parse_fields(list.substr(list.starts_with('+')));
    if (!is_report && needs_data(fields)) {
      throw Error("type and field are keys for a recording",
                  "use `hotline c2c record`, and then `hotline report -s type,field`");
    }
    if (!is_report && contains(fields, Field::time)) {
      throw Error("time is a key for a recording",
                  "press T for the timeline, or use `report -s time`");
    }
    return fields;
  };
  const auto set_sort = [this, parse](std::string_view list) {
    sort_ = list.starts_with('+') ? default_keys_ : Fields();
    append_new_fields(sort_, parse(list));
  };
  const auto set_fields = [this, parse](std::string_view list) {
    fields_ = list.starts_with('+') ? columns(nullptr) : Fields();
    append_new_fields(fields_, parse(list));
  };
  const auto set_base = [this](std::string_view base) {
    if (base != "relative" && base != "absolute") throw Error("expected relative or absolute");
    relative_ = base == "relative";
  };
  options.section("The list");
  options.value("-s,--sort", "KEYS", set_sort, "Group by " + names_of_keys());
  options.value(names("-F", "--fields"), "FIELDS", set_fields,
                "The columns: those keys, overhead, overhead_children, sample, period");
  options.flag("-n,--show-nr-samples", show_samples_, "Add a column of sample counts");
  options.flag("--show-total-period", show_period_, "Add a column of period sums");
  declare_own_code_option(options, own_code_);
  declare_parked_option(options, with_parked_);
  options.flag("--hierarchy", hierarchy_, "Show the keys as a tree");
  options.flag("--full-source-path", full_paths_, "Show source files with their whole paths");
  options.value(names("-c", "--comms"), "NAMES", name_collector(filter_.values[Field::comm]),
                "Only these commands");
  options.value(names("-d", "--dsos"), "NAMES", name_collector(filter_.values[Field::dso]),
                "Only these objects");
  options.value(names("-S", "--symbols"), "NAMES", name_collector(filter_.values[Field::symbol]),
                "Only these functions");
  options.text("--symbol-filter", "TEXT", filter_.search,
               "Only functions whose names contain this");
  options.number("--percent-limit", "PERCENT", least_percent_, "Hide rows under this share");
  options.value("--percentage", "BASE", set_base,
                "Shares of all samples (absolute), or of those filtered (relative)");
}

Fields ListOptions::sort_keys() const {
  if (!sort_.empty() || !fields_.empty()) return sort_;
  if (hierarchy_ || (!by_function_ && !own_code_)) return default_keys_;
  if (has_waits_) return {Field::wait, Field::dso, Field::function};
  return {Field::dso, Field::function};
}

// perf ranks by the sort keys and then by the fields. Only without fields is the overhead implied.
Fields ListOptions::ranking(bool children) const {
  Fields order = sort_keys();
  if (fields_.empty() && !contains(order, Field::overhead)) {
    order.insert(order.begin(), Field::overhead);
  }
  if (fields_.empty() && children && !contains(order, Field::children)) {
    order.insert(order.begin() + (contains(order, Field::function) ? 1 : 0), Field::children);
  }
  append_new_fields(order, fields_);
  return order;
}

analysis::HotSpotQuery ListOptions::query(const CallGraphViewing* calls) const {
  analysis::HotSpotQuery query{.keys = {},
                               .order = ranking(calls && calls->children() && !hierarchy_),
                               .filter = filter_,
                               .relative = relative_,
                               .attribution = {.own_code = own_code_},
                               .full_paths = full_paths_,
                               .hierarchy = hierarchy_,
                               .least_percent = least_percent_.value_or(0)};
  if (has_waits_ && !with_parked_) query.filter.parked = analysis::Parked::folded;
  std::ranges::copy_if(query.order, std::back_inserter(query.keys), analysis::is_key);
  if (hierarchy_ && query.keys.empty()) {
    throw UsageError("--hierarchy has no keys to show", "name some with --sort");
  }
  if (!calls) return query;
  query.children = contains(query.order, Field::children);
  query.inlined = calls->naming().inlined;
  analysis::CallGraphStyle style = calls->style();
  if (least_percent_) style.threshold_percent = *least_percent_;
  if (query.children || style.layout != analysis::CallGraphStyle::Layout::none) query.calls = style;
  return query;
}

Fields ListOptions::columns(const CallGraphViewing* calls) const {
  const analysis::HotSpotQuery shown = query(calls);
  Fields columns = fields_;
  if (fields_.empty()) {
    columns = {Field::children, Field::overhead};
    if (!shown.ranks_by_children()) std::ranges::reverse(columns);
    if (show_samples_) columns.push_back(Field::sample);
    if (show_period_) columns.push_back(Field::period);
  }
  append_new_fields(columns, shown.order);
  if (!shown.has_children()) std::erase(columns, Field::children);
  if (hierarchy_) {
    std::erase_if(columns, analysis::is_key);
    append_new_fields(columns, shown.keys);
  }
  return columns;
}

}  // namespace hotline::commands
