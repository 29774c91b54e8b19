#include "commands/record/always_on_options.h"

#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "commands/wall_options.h"

namespace hotline::commands {
namespace {

constexpr u64 always_on_frequency = 99;
constexpr std::chrono::milliseconds always_on_look_pause{10};

// As in perf, a capital letter is a size, and a small one a time: 10M and 10m.
void parse_rotation(std::string_view text, session::Rotation& rotation) {
  for (const std::string_view word : split(text, ',')) {
    if (word == "signal") continue;
    if (std::string_view("BKMG").find(word.back()) != word.npos) {
      rotation.size = parse_byte_size(word);
    } else if (std::string_view("smhd").find(word.back()) != word.npos) {
      rotation.period = parse_duration(word);
    } else {
      throw Error(fmt::format("'{}' is no rule", word),
                  "give signal, a size such as 100M, or a time such as 10m");
    }
  }
}

void parse_trigger(std::string_view text, session::TriggerLevels& levels) {
  std::string_view level = text.substr(text.find('=') + 1);
  if (text.starts_with("stall=")) {
    levels.stall = parse_duration(level);
    return;
  }
  if (level.ends_with('%')) level.remove_suffix(1);
  levels.cpu_percent = parse_number<double>(level);
  if (!text.starts_with("cpu=") || !(levels.cpu_percent > 0)) {
    throw Error(fmt::format("'{}' is no trigger", text), "give cpu=150% or stall=500ms");
  }
}

bool is_a_stream(const std::string& path) {
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(path, missing);
  return path == "-" || is_fifo(status) || is_character_file(status);
}

}  // namespace

void AlwaysOnOptions::declare(Options& options, session::RecorderSetup& setup) {
  session::RecordingOptions& recording = setup.recording;
  options.section("Always on");
  options.value(
      "--last", "TIME",
      [&](std::string_view text) { recording.window = parse_duration(text, one_second); },
      "Keep only so much, such as 60s, and write it on SIGUSR2, on a trigger and at the end");
  options.value(
      "--trigger", "WHEN", [&](std::string_view text) { parse_trigger(text, setup.triggers); },
      "With --last: cpu=150% (of one CPU), or stall=500ms, which implies --wall");
  options.attached_value(
      "--switch-output", "WHEN",
      [&](std::optional<std::string_view> text) {
        parse_rotation(text.value_or(""), recording.rotation.emplace());
      },
      "Begin a new file on SIGUSR2, and after a time (10m) or a size (100M)");
  options.number("--switch-max-files", "FILES", recording.most_files,
                 "Keep only so many of this run's dated files");

  options.section("Pushing to Grafana Pyroscope");
  options.value(
      "--push", "URL",
      [this](std::string_view url) {
        if (url.empty()) throw Error("the URL is empty", "write it like http://pyroscope:4040");
        server.url = url;
      },
      "Send profiles there, and write no file unless -o asks");
  options.value(
      "--service", "NAME",
      [this](std::string_view name) {
        push::add_label(pushing.labels, fmt::format("service_name={}", name));
      },
      "The service_name of all (default: each one's systemd unit, or else its program)");
  options.value(
      "--label", "NAME=VALUE",
      [this](std::string_view text) { push::add_label(pushing.labels, text); },
      "Add a label; may be repeated");
  options.text(
      "--push-credentials", "FILE", server.credentials_file,
      fmt::format("It holds USER:PASSWORD or a token (default: ${})", push::credentials_variable));
  options.text("--tenant", "ID", server.tenant, "For a server with several tenants");
  options.value(
      "--push-interval", "TIME",
      [this](std::string_view text) { pushing.interval = parse_duration(text, one_second); },
      "The time between profiles (default 10s)");
  options.flag("--inline", pushing.inlined,
               "Read debug information, and send lines and inlined functions");
}

void AlwaysOnOptions::check(const session::RecorderSetup& setup) const {
  const session::RecordingOptions& recording = setup.recording;
  const bool has_trigger = setup.triggers.cpu_percent || setup.triggers.stall;
  const bool has_push_option = !pushing.labels.empty() || pushing.inlined ||
                               !server.tenant.empty() || !server.credentials_file.empty();
  const bool has_dates = recording.makes_many_files() || recording.is_dated;
  refuse_if(recording.window && recording.rotation, "--last and --switch-output exclude each other",
            "give one");
  refuse_if(has_trigger && !recording.window, "--trigger needs --last", "add --last 60s");
  refuse_if(recording.most_files && !recording.makes_many_files(),
            "--switch-max-files needs --switch-output or --last", "add one");
  refuse_if(has_push_option && !pushes(),
            "labels, credentials, --tenant and --inline are for --push", "add --push URL");
  refuse_if(has_dates && is_a_stream(recording.path),
            "--last, --switch-output and --timestamp-filename write files, not pipes",
            "name a file with -o");
  refuse_if(setup.triggers.stall && *setup.triggers.stall >= recording.window,
            "the window of --last is too short to hold such a stall", "make it longer");
}

void AlwaysOnOptions::settle(session::RecorderSetup& setup, CallGraphRecording& calls) {
  session::RecordingOptions& recording = setup.recording;
  capture::Request& request = setup.request;
  check(setup);
  refuse_if(pushes() && calls.keep_stacks(), "--keep-stacks could store the credentials of --push",
            "leave it out");
  // As in perf, that is no limit.
  if (recording.most_files == 0) recording.most_files.reset();
  if (recording.path.empty() && (!pushes() || recording.makes_many_files()))
    recording.path = "perf.data";
  // The command must not inherit it, and then no copy of its stack can hold it either.
  if (const char* secret = std::getenv(push::credentials_variable)) server.credentials = secret;
  unsetenv(push::credentials_variable);

  const bool implies_stacks = recording.window || pushes();
  if (implies_stacks && !calls.enabled()) calls.enable();
  request.wall |= setup.triggers.stall.has_value();
  settle_call_graph(request, calls, setup.symbols);
  setup.is_always_on = recording.makes_many_files() || pushes();
  if (setup.is_always_on) request.usual_frequency = always_on_frequency;
  if (setup.is_always_on && !request.frequency && !request.period)
    request.look_pause = always_on_look_pause;
  // A timer gives CPU time, and leaves the PMU's counters to others. An idle CPU needs no samples.
  const bool samples_cpus = request.target.whole_system || !request.target.cpus.empty() ||
                            (!request.target.is_named() && request.target.command.empty());
  if (implies_stacks && request.events.empty())
    request.events = {samples_cpus ? "cpu-clock:I" : "cpu-clock"};
}

}  // namespace hotline::commands
