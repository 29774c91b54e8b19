#include "base/notices.h"

#include <algorithm>

namespace hotline {
namespace {

constexpr std::ptrdiff_t most_of_a_severity = 100;

}  // namespace

void Notices::add(Severity severity, std::string text) {
  const std::string topic = text;
  set(topic, severity, std::move(text));
}

void Notices::set(std::string_view topic, Severity severity, std::string text) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(entries_, topic, &Entry::topic);
  if (known != entries_.end()) {
    known->notice = {severity, std::move(text)};
    return;
  }
  const auto severity_of = [](const Entry& entry) { return entry.notice.severity; };
  if (std::ranges::count(entries_, severity, severity_of) < most_of_a_severity) {
    entries_.push_back({std::string(topic), {severity, std::move(text)}});
  }
}

void Notices::withdraw(std::string_view topic) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.topic == topic; });
}

std::vector<Notice> Notices::list(bool verbose) const {
  const std::lock_guard lock(mutex_);
  std::vector<Notice> notices;
  for (const Entry& entry : entries_) {
    if (verbose || entry.notice.severity != Severity::detail) notices.push_back(entry.notice);
  }
  return notices;
}

}  // namespace hotline
