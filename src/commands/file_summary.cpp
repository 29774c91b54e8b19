#include "commands/file_summary.h"

#include "commands/console.h"
#include "perfdata/header_text.h"
#include "perfdata/record_counts.h"
#include "session/messages.h"

namespace hotline::commands {

std::string header_text(const session::Input& input) {
  return perfdata::header_text(input.header(), *input.description());
}

void print_header_only(const session::InputOptions& input, Notices& notices) {
  const perfdata::Reader reader(input.chosen_path(), notices, {.force = input.force});
  print(perfdata::header_text(reader.header(), reader.description()));
}

void print_statistics(const session::InputOptions& input, Notices& notices) {
  perfdata::Reader reader(input.chosen_path(), notices, {.force = input.force, .sorted = false});
  perfdata::RecordCounts counts(reader.description());
  {
    const session::Progress progress("counting records");
    while (const std::optional<records::Batch> batch = reader.next_batch()) counts.add(*batch);
  }
  print(counts.text());
}

}  // namespace hotline::commands
