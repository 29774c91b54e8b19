// The argument of -e, on a made-up machine with two types of core.

#include "base/error.h"
#include "capture/events/event_syntax.h"
#include "fuzz/targets/sandbox.h"
#include "fuzz/targets/targets.h"

namespace hotline::fuzz {
namespace {

capture::EventNames made_up_event_names() {
  const Sandbox& sandbox = Sandbox::instance();
  for (const auto& [pmu, type, cpus] : {std::tuple<std::string, const char*, const char*>  //
                                        {"/pmus/cpu_core", "4", "0-3"},
                                        {"/pmus/cpu_atom", "10", "4-7"}}) {
    sandbox.write(pmu + "/type", type);
    sandbox.write(pmu + "/cpus", cpus);
    sandbox.write(pmu + "/format/event", "config:0-7,32-35");
    sandbox.write(pmu + "/format/ldlat", "config1:0-63");
    sandbox.write(pmu + "/events/mem-loads", "event=0xcd,ldlat=?");
  }
  sandbox.write("/tracing/events/header_page", "");
  sandbox.write("/tracing/events/sched/sched_switch/id", "300");
  sandbox.write("/tracing/events/sched/sched_wakeup/id", "301");
  return {capture::find_pmus(sandbox.folder() + "/pmus"),
          capture::Tracepoints(sandbox.folder() + "/tracing")};
}

}  // namespace

void fuzz_events(Bytes input) {
  static const capture::EventNames names = made_up_event_names();
  const std::string list(text_of(input));
  try {
    const bool one_group = input.size() % 4 == 0;
    const std::vector<capture::EventSpec> specs = parse_events({&list, 1}, names, one_group);
    require(!specs.empty());
    for (size_t index = 0; index < specs.size(); ++index) {
      const auto leader = specs[index].event.group_leader;
      require(!leader || (*leader <= index && specs[*leader].event.group_leader == leader));
    }
    names.tracepoints.tracing_data(specs);
  } catch (const Error& refusal) {
    require(!refusal.message().empty());
  }
}

}  // namespace hotline::fuzz
