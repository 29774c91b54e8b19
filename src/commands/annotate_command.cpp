#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <unistd.h>

#include "analysis/annotation/find_function.h"
#include "analysis/annotation/sampled_functions.h"
#include "commands/annotation/annotation_options.h"
#include "commands/annotation/annotation_printer.h"
#include "commands/c2c/data_types.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "profile/profile.h"
#include "session/sample_history.h"
#include "text/missing_names_text.h"
#include "tui/annotation/annotation_view.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"

namespace hotline::commands {
namespace {

class AnnotateCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"annotate",
            "Show the cost of each instruction and source line of a recording's functions",
            "[SYMBOL]",
            {{"hotline annotate", "Browse the functions, hottest first, with < and >"},
             {"hotline annotate --stdio2 parse_line", "Print one function"},
             {"hotline annotate -l --percent-limit 5",
              "The hot lines of each function with 5% or more"},
             {"hotline annotate --source-map /build=$HOME/src", "When the sources have moved"}}};
  }

  void declare(Options& options) override {
    declare_input_options(options, input_);
    declare_hybrid_option(options, input_.merge_core_types);
    declare_choice(options);
    declare_output(options);
    annotation_.declare(options);
    declare_symbol_options(options, symbols_);
    declare_runtime_option(options, symbols_);
    options.refuse(
        "--demangle-kernel,--ignore-vmlinux,--skip-empty,"
        "-D,--dump-raw-trace,--itrace,--objdump,--addr2line,--gtk,--type-stat,--insn-stat");
  }

  int run(const std::vector<std::string>& operands) override {
    take_symbol(operands);
    symbols_.preload_kernel = symbol_.empty();
    // Standard input may be the recording, so it has no say.
    const bool browsing =
        !layout_ && (wants_tui_ || (isatty(STDOUT_FILENO) != 0 && !line_summary_));
    symbols_.interactive = browsing;
    symbols_.force = input_.force;
    const auto notices = std::make_shared<Notices>();
    if (data_type_) return annotate_data(browsing, notices);
    const auto input = std::make_shared<session::MergedInput>(input_, symbols_, notices);
    const auto history = std::make_shared<session::SampleHistory>(input, sample_filter_);

    // Only perf's listings have no use for callers, and unwinding is most of the work. A
    // runtime's functions come with theirs anyway.
    const bool callers = browsing || layout_ == ListingLayout::json || line_summary_;
    const session::MergedInput::Reading reading{sample_filter_, {.callers = callers}};
    const profile::SharedSnapshot snapshot =
        input->count({.callers = true}, reading, history->added_to({})).snapshot;

    const auto session = annotation_.session(history);
    try {
      const Requests requests = choose(snapshot, session->annotator, input->name());
      if (browsing) return browse_from(requests.front(), snapshot, session, notices);
      print_annotations(snapshot, session->annotator, requests, print_settings(), *notices);
    } catch (const Error&) {
      // A function is mostly unknown because its file is missing, so say where that was sought.
      text::add_missing_notices(analysis::find_missing_names(*snapshot, {.filter = filter_}),
                                {.severity = Severity::warning, .list_searched = true}, *notices);
      if (!quiet_) tell(*notices, verbose_);
      throw;
    }
    if (!quiet_ && layout_ != ListingLayout::json) tell(*notices, verbose_);
    return 0;
  }

 private:
  using Requests = std::vector<analysis::AnnotationRequest>;
  using EventSets = std::vector<std::vector<records::EventIndex>>;

  void declare_choice(Options& options) {
    options.text("-s,--symbol", "SYMBOL", symbol_,
                 "The function, as NAME or NAME@ADDRESS (default: each, by heat)");
    options.list("-d,--dsos", "OBJECT,...", filter_.values[analysis::Field::dso],
                 "Only functions in these objects");
    options.number("--percent-limit", "PERCENT", percent_limit_,
                   "Only functions with so much of the run");
    options.flag("--group", annotation_.annotator.group,
                 "All events side by side; by default, only a group's");
    options.optional_value(
        "--data-type", "NAME",
        [this](std::optional<std::string_view> name) { data_type_ = name.value_or(""); },
        "The layouts of structures with each member's time, from a c2c recording");
    declare_filter_options(options, sample_filter_);
    // What they ask for always holds.
    options.action("--skip-missing", [] {}, "");
    options.action("-m,--modules", [] {}, "");
  }

  void declare_output(Options& options) {
    text::ListingStyle& style = annotation_.style;
    options.section("Output");
    options.flag("--tui", wants_tui_, "Browse (the default in a terminal)");
    options.action(
        "--stdio", [this] { layout_ = ListingLayout::stdio; },
        "Print each instruction with its address (the default elsewhere)");
    options.action(
        "--stdio2", [this] { layout_ = ListingLayout::stdio2; }, "Print what the browser shows");
    options.value(
        "--format", "FORMAT", [this](std::string_view name) { set_format(name); }, "text or json");
    options.flag("-l,--print-line", line_summary_, "Print the source lines by share first");
    options.flag("-P,--full-paths", style.full_paths, "Give source lines their whole paths");
    options.action(
        "-n,--show-nr-samples", [&style] { style.unit = text::CostUnit::samples; },
        "Samples in place of percentages");
    options.action(
        "--show-total-period", [&style] { style.unit = text::CostUnit::period; },
        "Periods in place of percentages");
    options.optional_value(
        "--stdio-color", "WHEN",
        [this](std::optional<std::string_view> when) { set_colour(when.value_or("always")); },
        "always, never or auto");
    options.flag("-v,--verbose", verbose_, "Explain fallbacks, and each function that is skipped");
    options.flag("-q,--quiet", quiet_, "Print no notices");
  }

  void set_format(std::string_view name) {
    if (name != "json" && name != "text") {
      throw Error(fmt::format("unknown format '{}'", name), "use text or json");
    }
    layout_ = name == "json" ? ListingLayout::json : layout_.value_or(ListingLayout::stdio);
  }

  void set_colour(std::string_view when) {
    if (when != "always" && when != "never" && when != "auto") {
      throw Error(fmt::format("unknown choice '{}'", when), "use always, never or auto");
    }
    colour_ = when == "auto" ? std::nullopt : std::optional(when == "always");
  }

  void take_symbol(const std::vector<std::string>& operands) {
    if (operands.size() + (symbol_.empty() ? 0 : 1) > 1) {
      throw UsageError("more than one symbol was given", "give one, or none for all");
    }
    if (!operands.empty()) symbol_ = operands.front();
  }

  int annotate_data(bool browsing, const std::shared_ptr<Notices>& notices) const {
    if (input_.paths.size() > 1 || !sample_filter_.empty() || layout_ == ListingLayout::json) {
      throw UsageError("--data-type shows one whole recording, as text",
                       "use `hotline report -s type,field` for several, for filters or for JSON");
    }
    const int status =
        c2c::show_types(c2c::read_types(input_.each().front(), symbols_, notices),
                        data_type_->empty() ? symbol_ : *data_type_, browsing, notices);
    if (!quiet_ && !browsing) tell(*notices, verbose_);
    return status;
  }

  // Never empty.
  Requests choose(const profile::SharedSnapshot& snapshot, analysis::Annotator& annotator,
                  const std::string& input_name) const {
    if (snapshot->counts.empty()) {
      throw Error(input_name + " has no samples to annotate", "record for longer, or filter less");
    }
    const EventSets sets = annotator.column_sets(*snapshot->run);
    if (symbol_.empty()) return all_by_heat(*snapshot, sets);
    const auto charged = [&] {
      return annotation_.as_sampled ? snapshot : annotator.charged(snapshot, false);
    };
    return for_sampled_events(
        *snapshot, sets,
        analysis::find_function(*snapshot, symbol_, filter_.values_of(analysis::Field::dso),
                                charged));
  }

  // perf's listings show only where samples landed.
  analysis::AnnotationRequest request_for(analysis::FunctionRef function,
                                          records::EventIndex event) const {
    const bool shows_charges = line_summary_ || layout_ == ListingLayout::json || function.written;
    return {function, event, filter_, annotation_.as_sampled || !shows_charges};
  }

  Requests for_sampled_events(const profile::Snapshot& snapshot, const EventSets& sets,
                              analysis::FunctionRef function) const {
    Requests requests;
    for (const std::vector<records::EventIndex>& events : sets) {
      if (analysis::is_sampled(snapshot, function, events)) {
        requests.push_back(request_for(function, events.front()));
      }
    }
    if (requests.empty()) requests.push_back(request_for(function, sets.front().front()));
    return requests;
  }

  Requests all_by_heat(const profile::Snapshot& snapshot, const EventSets& sets) const {
    Requests requests;
    for (const std::vector<records::EventIndex>& events : sets) {
      for (const auto& [function, percent] :
           analysis::functions_by_heat(snapshot, events, filter_)) {
        if (percent >= percent_limit_) requests.push_back(request_for(function, events.front()));
      }
    }
    if (!requests.empty()) return requests;
    const bool limited = percent_limit_ > 0 || !filter_.values_of(analysis::Field::dso).empty();
    throw Error(limited ? "no sampled function passes --percent-limit and --dsos"
                        : "no sample is in a known function",
                "`hotline report` shows where the samples are");
  }

  int browse_from(const analysis::AnnotationRequest& first, const profile::SharedSnapshot& snapshot,
                  const std::shared_ptr<tui::AnnotationSession>& session,
                  const std::shared_ptr<Notices>& notices) const {
    tui::Application application(notices, verbose_);
    application.publish(snapshot);
    tui::publish_attribution(application, {.as_sampled = annotation_.as_sampled});
    application.open<tui::AnnotationView>(session, first);
    const int signal = application.run();
    return signal == 0 ? 0 : 128 + signal;
  }

  PrintSettings print_settings() const {
    PrintSettings settings{layout_.value_or(ListingLayout::stdio), annotation_.style, line_summary_,
                           verbose_};
    settings.style.colour = colour_.value_or(wants_colour());
    return settings;
  }

  session::InputListOptions input_;
  session::SampleFilter sample_filter_;
  binary::SymbolOptions symbols_;
  AnnotationOptions annotation_;
  analysis::Filter filter_;
  std::string symbol_;
  std::optional<std::string> data_type_;
  double percent_limit_ = 0;
  std::optional<ListingLayout> layout_;
  std::optional<bool> colour_;
  bool wants_tui_ = false;
  bool line_summary_ = false;
  bool verbose_ = false;
  bool quiet_ = false;
};

}  // namespace

std::unique_ptr<Command> make_annotate_command() { return std::make_unique<AnnotateCommand>(); }

}  // namespace hotline::commands
