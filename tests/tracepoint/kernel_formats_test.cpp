// Every tracepoint of a real kernel, with made-up fields, against perf.

#include <map>
#include <random>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "capture/events/tracepoints.h"
#include "support/guest.h"
#include "support/recording_builder.h"
#include "text/tracepoint/field.h"

namespace hotline::text::tracepoint {
namespace {

// Small and not negative, since perf takes every field for unsigned.
ByteBuffer made_up_payload(std::string_view format, u16 id, std::mt19937& random) {
  ByteBuffer raw(4096);
  std::memcpy(raw.data(), &id, sizeof id);
  constexpr u32 text_offset = 3000;
  std::ranges::copy(std::string_view("text"), &raw[text_offset]);
  for (const Field& field : read_fields(format, 8)) {
    if (field.name.starts_with("common_")) continue;
    if (field.storage == Field::Storage::located) {
      const u32 place = 128 << 16 | text_offset;
      std::memcpy(&raw[field.offset], &place, sizeof place);
    } else if (field.storage == Field::Storage::number) {
      raw[field.offset] = random() % 16;
    } else {
      for (int byte = 0; byte + 1 < field.size; ++byte)
        raw[field.offset + byte] = 'a' + random() % 26;
      if (field.size == sizeof(u32) * 7) std::memcpy(&raw[field.offset], "\2", 2);  // AF_INET
    }
  }
  return raw;
}

// `listing` is what head(1) prints of the format files.
test::RecordingBuilder recording_of_all(std::string_view listing) {
  const test::TempDir tracefs;
  tracefs.write("events/header_page",
                "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n");
  std::vector<capture::EventSpec> specs;
  std::vector<std::string_view> formats;
  test::RecordingBuilder recording;
  while (!listing.empty()) {
    const std::string path(split(take_line(listing), ' ').at(1));
    const std::string_view format = listing.substr(0, listing.find("\n==> "));
    listing.remove_prefix(std::min(format.size() + 1, listing.size()));
    const std::vector<std::string_view> parts = split(path, '/');
    if (parts[1] == "ftrace") continue;
    tracefs.write(path, format);
    specs.push_back({.tracepoint = std::string(parts[1]) + "/" + std::string(parts[2])});
    formats.push_back(format);
    recording.add_event(std::string(parts[1]) + ":" + std::string(parts[2]), PERF_SAMPLE_RAW);
    perf_event_attr& attr = recording.run.events.back().attr;
    attr.type = PERF_TYPE_TRACEPOINT;
    attr.config = *parse_number<u64>(split(format, '\n').at(1).substr(4));
  }
  recording.run.tracing_data = capture::Tracepoints(tracefs.path()).tracing_data(specs);

  std::mt19937 random(1);
  for (records::EventIndex event = 0; event < formats.size(); ++event) {
    for (int copy = 0; copy < 3; ++copy) {
      const ByteBuffer raw =
          made_up_payload(formats[event], recording.run.events[event].attr.config, random);
      records::SampleRecord sample{{.pid = 1, .tid = 1, .cpu = 0}, event};
      sample.raw = raw;
      recording.add_record(sample);
    }
  }
  return recording;
}

// Without blanks, since perf ignores the width of some conversions.
std::map<std::string, std::string> first_lines_by_event(const std::string& tool,
                                                        const std::string& path) {
  std::map<std::string, std::string> lines;
  const std::string text = test::output_of({tool, "script", "-i", path, "-F", "trace:event,trace"});
  for (std::string_view line : split(text, '\n')) {
    const std::string_view event = take_word(line);
    if (!event.ends_with(':') || std::ranges::count(event, ':') != 2) continue;
    std::string& kept = lines[std::string(event)];
    while (!line.empty()) kept += take_word(line);
    kept += '\n';
  }
  return lines;
}

TEST(SlowKernelFormats, PrintAsPerfDoes) {
  NEEDS(guest());
  test::Guest guest;
  guest.boot("cd /sys/kernel/tracing; head -n 1000 events/*/*/format >/work/formats");
  const test::TempDir folder;
  const std::string path = recording_of_all(guest.read("formats")).write(folder / "perf.data");
  const auto perfs = first_lines_by_event("perf", path);
  const auto ours = first_lines_by_event(test::hotline_program(), path);
  ASSERT_GT(perfs.size(), 1000);

  // The rest have tabs, or names that only the kernel knows, which perf takes for zero.
  std::string differences;
  size_t equal = 0;
  size_t failed_here_alone = 0;
  for (const auto& [event, lines] : perfs) {
    const std::string& own = ours.at(event);
    equal += own == lines ? 1 : 0;
    failed_here_alone += own.starts_with("[FAILED") && !lines.starts_with("[FAILED") ? 1 : 0;
    if (own != lines) differences += event + "\n" + lines + own;
  }
  EXPECT_GE(equal, perfs.size() * 97 / 100) << differences;
  EXPECT_EQ(failed_here_alone, 0) << differences;
  RecordProperty("equal", std::to_string(equal) + " of " + std::to_string(perfs.size()));
}

}  // namespace
}  // namespace hotline::text::tracepoint
