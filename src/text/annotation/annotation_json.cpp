#include "text/annotation/annotation_json.h"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/printable.h"
#include "text/annotation/listing_format.h"
#include "text/json_document.h"

namespace hotline::text {
namespace {

class AnnotationWriter {
 public:
  using Json = nlohmann::ordered_json;

  AnnotationWriter(const analysis::Annotation& annotation, analysis::PercentType type)
      : annotation_(annotation), listing_(*annotation.listing), style_{.percent_type = type} {}

  Json function() const {
    Json json{{"symbol", printable(listing_.name)},
              {"dso", printable(listing_.object_name)},
              {"path", printable(listing_.object_path)},
              {"architecture", name_of(listing_.architecture)},
              {"address", hex(listing_.start())},
              {"size", listing_.code.size()},
              {"statistics", statistics()},
              {"events", Json::array()},
              {"instructions", Json::array()},
              {"places", Json::array()}};
    for (const analysis::EventCosts& column : annotation_.landed) {
      json["events"].push_back(event(column));
    }
    const ListingFormat format(annotation_, style_);
    Json& instructions = json["instructions"];
    for (analysis::InstructionIndex index = 0;
         !listing_.is_only_source() && index < listing_.instructions.size(); ++index) {
      instructions.push_back(instruction(index, format));
    }
    for (analysis::PlaceIndex index = 0;
         annotation_.source && index < annotation_.source->places.size(); ++index) {
      json["places"].push_back(place(index));
    }
    return json;
  }

 private:
  // As text, because JSON readers round numbers past 2^53.
  static std::string hex(ElfAddress address) { return fmt::format("{:#x}", address.value); }

  static std::string_view flow_name(isa::Flow flow) {
    constexpr auto names =
        std::to_array<std::string_view>({"onward", "jump", "conditional_jump", "call", "return"});
    return names[static_cast<size_t>(flow)];
  }

  static Json counts(const analysis::CodeCost& cost) {
    return {{"samples", whole_count(cost.self.samples)},
            {"period", whole_count(cost.self.period)},
            {"total_samples", whole_count(cost.total.samples)},
            {"total_period", whole_count(cost.total.period)}};
  }

  Json statistics() const {
    Json json{{"samples", whole_count(annotation_.landed.front().function.self.samples)},
              {"instructions", listing_.instructions.size()},
              {"jumps", listing_.local_jumps},
              {"most_jumps_in", listing_.most_jumps_in}};
    if (annotation_.timing) {
      json["average_ipc"] = annotation_.timing->average_ipc;
      json["ipc_coverage"] = annotation_.timing->coverage;
    }
    return json;
  }

  Json event(const analysis::EventCosts& column) const {
    Json json{{"name", printable(annotation_.event_of(column).metric_name())}};
    json.update(counts(column.function));
    json["run_samples"] = whole_count(column.run.samples);
    json["run_period"] = whole_count(column.run.period);
    return json;
  }

  Json costs(const std::vector<analysis::EventCosts>& columns,
             std::vector<analysis::CodeCost> analysis::EventCosts::* table, size_t index) const {
    Json costs = Json::array();
    for (const analysis::EventCosts& column : columns) {
      const analysis::CodeCost& cost = (column.*table)[index];
      Json& json = costs.emplace_back(counts(cost));
      json["percent"] = column.percent(cost.self, style_.percent_type);
      json["total_percent"] = column.percent_of_total(cost.total, style_.percent_type);
    }
    return costs;
  }

  Json instruction(analysis::InstructionIndex index, const ListingFormat& format) const {
    const analysis::ListedInstruction& listed = listing_.instructions[index];
    Json json{{"address", hex(listed.address)},
              {"offset", listed.address - listing_.start()},
              {"bytes", fmt::format("{:02x}", fmt::join(listing_.bytes_of(listed), ""))},
              {"text", format.text(index)},
              {"flow", flow_name(listed.flow)},
              {"jumps_in", listed.jumps_in},
              {"costs", costs(annotation_.landed, &analysis::EventCosts::instructions, index)}};
    if (annotation_.is_charged) {
      json["charged"] = costs(annotation_.columns, &analysis::EventCosts::instructions, index);
    }
    if (listed.target) json["target"] = reference(*listed.target, listed.target_name);
    if (listed.local_target) json["target"]["instruction"] = *listed.local_target;
    if (listed.data) json["data"] = reference(*listed.data, listed.data_name);
    if (const auto cause = annotation_.likely_cause(index)) json["likely_cause"] = *cause;
    if (annotation_.has_lines()) json["place"] = annotation_.source->origins[index].innermost;
    if (annotation_.timing) add_timing(json, annotation_.timing->instructions[index]);
    return json;
  }

  static Json reference(ElfAddress address, const std::string& name) {
    Json json{{"address", hex(address)}};
    if (!name.empty()) json["name"] = printable(name);
    return json;
  }

  static void add_timing(Json& json, const analysis::InstructionTiming& timing) {
    if (timing.ipc != 0) json["ipc"] = timing.ipc;
    if (timing.mean_cycles == 0) return;
    json["cycles"] = {
        {"mean", timing.mean_cycles}, {"min", timing.least_cycles}, {"max", timing.most_cycles}};
  }

  Json place(analysis::PlaceIndex index) const {
    const auto& [scope, line] = annotation_.source->places[index];
    Json json{{"function", printable(scope.function)}};
    if (scope.parent != analysis::no_place) json["inlined_at"] = scope.parent;
    if (line.file != nullptr) {
      json["file"] = printable(line.file->path());
      json["line"] = line.number;
      if (line.file->found()) json["text"] = line.text();
    }
    json["costs"] = costs(annotation_.columns, &analysis::EventCosts::places, index);
    return json;
  }

  const analysis::Annotation& annotation_;
  const analysis::CodeListing& listing_;
  ListingStyle style_;
};

}  // namespace

nlohmann::ordered_json annotation_json(const analysis::Annotation& annotation,
                                       analysis::PercentType type) {
  return AnnotationWriter(annotation, type).function();
}

}  // namespace hotline::text
