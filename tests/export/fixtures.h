#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "support/recording_builder.h"
#include "support/subprocess.h"

namespace hotline::test {

// Standard output of `hotline export --format FORMAT`. Throws unless it succeeds.
std::string exported(const std::string& format, const Arguments& arguments);

// The data within a page.
nlohmann::json data_of_page(const std::string& page);

// The samples in the root of a flame graph of a page.
long samples_in_flame(const nlohmann::json& flame);

// What `go tool pprof ARGUMENTS` prints of a profile.
std::string read_with_pprof(const std::string& profile, const Arguments& arguments);

// Seven samples in one function, whose thread, object, file, name and source line all hold markup,
// a semicolon and invalid UTF-8, and but for the line, a newline.
class HostileRecording {
 public:
  static constexpr std::string_view function = "</script><img src onerror>;\"{}\\x0a<!--\\xff 7";
  static constexpr std::string_view thread = "</script>;\\x0a\\xff 7";
  static constexpr std::string_view object = "<b>&amp;\\x0a\\xff";
  static constexpr std::string_view file = "</script><i>;\\x0a\\xfe.c";
  static constexpr std::string_view line = "// </script><script>alert(2)</script>;";

  HostileRecording();
  // Redaction would leave out some of them.
  Arguments input() const { return {"-i", path_, "--no-redact"}; }

 private:
  TempDir folder_;
  std::string path_;
};

// One sample for each of `count` different stacks, `depth` deep, among `functions` kernel functions
// with names of `name_length` bytes. Returns the arguments that read it.
struct Sprawl {
  int count = 0;
  int depth = 0;
  int functions = 0;
  size_t name_length = 0;
};
Arguments write_sprawling_recording(const TempDir& folder, const Sprawl& sprawl);

}  // namespace hotline::test
