#include "capture/waits/wall_events.h"

#include "capture/opening/attributes.h"
#include "capture/opening/perf_event.h"
#include "capture/waits/wait_watcher.h"

namespace hotline::capture {

void add_wall_events(std::vector<records::Event>& events) {
  events.front().name = records::Event::wall_clock_name;
  records::Event waited_for{std::string(records::Event::waited_for_name), events.front().attr};
  copy_tracking({}, waited_for.attr);
  for (records::Event event : {waited_for, WaitWatcher::event(events.front())}) {
    event.ids = {unused_event_id()};
    events.push_back(std::move(event));
  }
}

}  // namespace hotline::capture
