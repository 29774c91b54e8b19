#pragma once

#include <string>
#include <vector>

namespace hotline::capture {

struct ListedEvent {
  std::string name;  // As -e takes it.
  std::string description;
};

struct EventKind {
  std::string title;
  std::vector<std::string> keywords;  // What the user may call it: "hw", "hardware".
  std::vector<ListedEvent> events;
  std::string why_none;  // With the remedy, where there is one.
};

// The events that this machine has.
std::vector<EventKind> list_events();

}  // namespace hotline::capture
