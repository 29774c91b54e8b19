#include <memory>

#include "commands/command.h"
#include "commands/console.h"
#include "commands/destination.h"
#include "commands/diff/recording_pair.h"
#include "export/html/diff_page.h"
#include "session/messages.h"
#include "text/diff/diff_json.h"
#include "text/diff/diff_text.h"
#include "tui/annotation/annotation_view.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"
#include "tui/diff/change_list.h"
#include "tui/diff/contention_list.h"

namespace hotline::commands {
namespace {

class DiffCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"diff",
            "Compare two recordings, across rebuilds",
            "[OLD NEW]",
            {{"hotline diff", "Compare perf.data.old with perf.data"},
             {"hotline diff before.data after.data", "Which functions changed, beyond noise"},
             {"hotline diff -s srcline --stdio a.data b.data", "Which source lines did"},
             {"hotline diff a.data b.data -o diff.html", "A red-and-blue flame graph"}}};
  }

  void declare(Options& options) override { options_.declare(options); }

  int run(const std::vector<std::string>& operands) override {
    const analysis::BySide<std::string> paths = paths_in(operands);
    options_.settle();
    const Destination destination(options_.output_path, {paths.begin(), paths.end()});
    if (options_.output == Output::html && destination.is_terminal()) {
      throw UsageError("a page is of no use on a terminal", "name a file with -o");
    }
    RecordingPair recordings(paths, options_, notices_);
    const RecordingPair::Compared compared = recordings.read();
    if (options_.output == Output::browser) return browse(compared, recordings.has_stacks());
    destination.write(render(compared, destination.is_terminal()));
    if (!options_.quiet && options_.output != Output::json) tell(*notices_, options_.verbose);
    return 0;
  }

 private:
  using Output = DiffOptions::Output;

  static analysis::BySide<std::string> paths_in(const std::vector<std::string>& operands) {
    if (operands.empty()) return {"perf.data.old", "perf.data"};
    if (operands.size() != 2 || operands[0].empty() || operands[1].empty()) {
      throw UsageError("diff compares two recordings", "give the old one and then the new one");
    }
    if (operands[0] == "-" && operands[1] == "-") {
      throw UsageError("standard input can be read only once", "give a file for one of the two");
    }
    return {operands[0], operands[1]};
  }

  std::string render(const RecordingPair::Compared& compared, bool is_for_terminal) const {
    const text::diff::TextStyle style{is_for_terminal && wants_colour(), options_.verbose,
                                      is_for_terminal ? output_width() : std::nullopt};
    const session::Progress progress("comparing");
    const auto as_text_or_json = [&](const auto& diff) {
      return options_.output == Output::json
                 ? text::diff::diff_json(diff, notices_->list(options_.verbose))
                 : text::diff::diff_text(diff, style);
    };
    const auto& [code, contention] = compared;
    if (contention && options_.output != Output::html) return as_text_or_json(*contention);
    const analysis::ProfileDiff diff = code->compare(options_.query);
    if (options_.output != Output::html) return as_text_or_json(diff);
    return exports::diff_page(diff, notices_->list(options_.verbose),
                              contention ? &*contention : nullptr, !options_.no_redact);
  }

  int browse(const RecordingPair::Compared& compared, bool has_stacks) const {
    tui::Application application(notices_, options_.verbose);
    const analysis::BySide<std::shared_ptr<tui::AnnotationSession>> sessions{
        options_.annotation.session(), options_.annotation.session()};
    const auto annotate = [&](analysis::Side side, size_t event,
                              const analysis::SampledCode& code) {
      const analysis::AnnotationRequest request{
          code.function, compared.code->events()[event][side],
          options_.query.filter.part(analysis::Key::Scope::task)};
      application.publish(compared.code->runs()[side].snapshot);
      application.open<tui::AnnotationView>(sessions[side], request, code.address);
    };
    tui::publish_attribution(application, {.as_sampled = options_.query.as_sampled});
    if (compared.contention) {
      application.open<tui::diff::ContentionList>(*compared.contention);
    } else {
      application.open<tui::diff::ChangeList>(tui::diff::Setup{.comparison = compared.code,
                                                               .query = options_.query,
                                                               .has_stacks = has_stacks,
                                                               .annotate = annotate});
    }
    const int signal = application.run();
    return signal == 0 ? 0 : 128 + signal;
  }

  DiffOptions options_;
  std::shared_ptr<Notices> notices_ = std::make_shared<Notices>();
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace hotline::commands
