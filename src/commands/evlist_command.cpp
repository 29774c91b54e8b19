#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/session_options.h"
#include "perfdata/attribute_text.h"

namespace hotline::commands {
namespace {

class EvlistCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"evlist",
            "List the events of a recording",
            "[FILE]",
            {{"hotline evlist", "Those of perf.data"},
             {"hotline evlist -v -i old.data", "With their attributes"}}};
  }

  void declare(Options& options) override {
    declare_input_options(options, input_);
    options.flag("-F,--freq", rates_, "Add each event's frequency or period");
    options.flag("-g,--group", groups_, "Put each group on one line");
    options.flag("-v,--verbose", attributes_, "Add all of each event's attributes");
    options.refuse("--trace-fields");
  }

  int run(const std::vector<std::string>& operands) override {
    take_recording_operand(operands, input_);
    Notices notices;
    const perfdata::Reader reader(input_.chosen_path(), notices, {.force = input_.force});
    const std::vector<records::Event>& events = reader.description().events;
    for (records::EventIndex index = 0; index < events.size(); ++index) {
      const records::Event& event = events[index];
      if (groups_ && event.group_leader.value_or(index) != index) continue;
      print(printable((groups_ && event.group_leader ? group_text(events, index) : event.name) +
                      details_of(event)) +
            "\n");
    }
    tell(notices, false);
    return 0;
  }

 private:
  static std::string group_text(const std::vector<records::Event>& events,
                                records::EventIndex leader) {
    std::vector<std::string_view> names;
    for (const records::Event& event : events) {
      if (event.group_leader == leader) names.push_back(event.name);
    }
    return fmt::format("{}{{{}}}", events[leader].group_name, fmt::join(names, ","));
  }

  std::string details_of(const records::Event& event) const {
    if (attributes_) return ": " + perfdata::attribute_text(event, ": ");
    if (!rates_) return "";
    return fmt::format(": {}={}", event.attr.freq ? "sample_freq" : "sample_period",
                       event.attr.sample_period);
  }

  session::InputOptions input_;
  bool rates_ = false;
  bool groups_ = false;
  bool attributes_ = false;
};

}  // namespace

std::unique_ptr<Command> make_evlist_command() { return std::make_unique<EvlistCommand>(); }

}  // namespace hotline::commands
