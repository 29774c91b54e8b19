#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace hotline {

enum class Severity {
  detail,   // Shown with -v: which fallback was taken, and why.
  note,     // Worth knowing when reading the result.
  warning,  // The result is incomplete, or not what was asked for.
};

struct Notice {
  Severity severity = Severity::note;
  std::string text;  // Raw: whoever shows it makes it printable.
};

// Problems that do not stop the work, collected for every view to show. Any thread may call.
class Notices {
 public:
  // Repeats are dropped, and so is everything past the first hundred of a severity.
  void add(Severity severity, std::string text);

  // For a notice whose figures change: replaces the last one set under `topic`.
  void set(std::string_view topic, Severity severity, std::string text);
  void withdraw(std::string_view topic);

  // Oldest first. Details are left out unless `verbose`.
  std::vector<Notice> list(bool verbose = false) const;

 private:
  struct Entry {
    std::string topic;
    Notice notice;
  };

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace hotline
