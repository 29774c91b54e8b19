#include "tui/attribution_keys.h"

#include "tui/application.h"

namespace hotline::tui {
namespace {

std::function<void()> attribution_toggle(Application& application,
                                         bool analysis::Attribution::* setting) {
  return [&application, setting] {
    analysis::Attribution changed = attribution_in(application);
    changed.*setting = !(changed.*setting);
    publish_attribution(application, changed);
  };
}

}  // namespace

void publish_attribution(Application& application, analysis::Attribution attribution) {
  application.publish(std::make_shared<const analysis::Attribution>(attribution));
}

analysis::Attribution attribution_in(const Application& application) {
  const auto published = application.latest<analysis::Attribution>();
  return published ? *published : analysis::Attribution();
}

Binding as_sampled_binding(Application& application) {
  return {{'A'},
          "Count timer samples where they landed, as perf does, or at their causes",
          attribution_toggle(application, &analysis::Attribution::as_sampled)};
}

Binding own_code_binding(Application& application) {
  return {{'o'},
          "Charge libraries and the kernel to your own code, or not",
          attribution_toggle(application, &analysis::Attribution::own_code),
          "own code"};
}

Binding runtime_binding(Application& application) {
  return {{'R'}, "Python's and Java's functions, or the runtime's own code", [&application] {
            if (const auto feed = application.latest<RuntimeSwitch>()) feed->toggle();
          }};
}

std::vector<std::string> describe(analysis::Attribution attribution) {
  std::vector<std::string> phrases;
  if (attribution.own_code) phrases.emplace_back("own code");
  if (attribution.as_sampled) phrases.emplace_back("as sampled");
  return phrases;
}

}  // namespace hotline::tui
