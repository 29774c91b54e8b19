#include "session/merge/likeness.h"

#include <set>

#include <fmt/format.h>

#include "records/same_event.h"

namespace hotline::session {
namespace {

const char* counted_modes(const records::Event& event) {
  if (event.attr.exclude_kernel) return "user code alone";
  return event.attr.exclude_user ? "the kernel alone" : "user code and the kernel";
}

}  // namespace

std::string events_of_both(const Input& one, const Input& other) {
  return fmt::format("{} has samples of {}, and {} of {}", one.name(),
                     event_list(*one.description()), other.name(),
                     event_list(*other.description()));
}

void check_modes(const Input& one, const records::Event& event, const Input& other,
                 const records::Event& same_event, Notices& notices) {
  if (has_same_modes(event, same_event)) return;
  notices.add(Severity::warning,
              fmt::format("{} counts {} in {}, but {} counts {} in {}", one.name(),
                          event.metric_name(), counted_modes(event), other.name(),
                          same_event.metric_name(), counted_modes(same_event)));
}

void check_one_kernel(const binary::SymbolOptions& symbols, const Input& one, const Input& other) {
  if (symbols.kallsyms.empty() && symbols.vmlinux.empty()) return;
  std::set<std::string> builds;
  bool has_unidentified = false;
  for (const Input* input : {&one, &other}) {
    for (const binary::Module* module : input->modules()->all()) {
      if (module->name() != "[kernel.kallsyms]") continue;
      has_unidentified |= module->build_id().empty();
      if (!module->build_id().empty()) builds.insert(module->build_id().hex());
    }
  }
  // A vmlinux is checked against each build id.
  if (symbols.kallsyms.empty() && !has_unidentified) return;
  const std::string& release = one.description()->os_release;
  const std::string& other_release = other.description()->os_release;
  const bool releases_differ =
      !release.empty() && !other_release.empty() && release != other_release;
  if (builds.size() <= 1 && !releases_differ) return;
  const char* option = symbols.kallsyms.empty() ? "--vmlinux" : "--kallsyms";
  throw Error(fmt::format("{} describes one kernel, but {} and {} are of different kernels", option,
                          one.name(), other.name()),
              "leave it out, and copy each machine's ~/.debug into yours");
}

}  // namespace hotline::session
