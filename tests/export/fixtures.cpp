#include "export/fixtures.h"

#include <filesystem>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "base/hash.h"

namespace hotline::test {

std::string exported(const std::string& format, const Arguments& arguments) {
  return output_of(Arguments{hotline_program(), "export", "--format", format} + arguments);
}

nlohmann::json data_of_page(const std::string& page) {
  constexpr std::string_view tag = "id=\"data\">";
  const size_t start = page.find(tag) + tag.size();
  return nlohmann::json::parse(page.substr(start, page.find("</script>", start) - start));
}

long samples_in_flame(const nlohmann::json& flame) {
  return flame.at("distinctFigures").at(flame.at("figures").at(0).get<size_t>()).at(0);
}

std::string read_with_pprof(const std::string& profile, const Arguments& arguments) {
  const TempDir folder;
  return output_of(Arguments{"go", "tool", "pprof"} + arguments +
                   Arguments{folder.write("profile.pb.gz", profile)});
}

HostileRecording::HostileRecording() {
  std::filesystem::create_directory(folder_ / "<");
  const std::string source =
      folder_.write("</script><i>;\n\xfe.c",
                    fmt::format("volatile int n;\nint main(void) {{ return n; }} {} \xff\n", line));
  const std::string program = folder_ / "<b>&amp;\n\xff";
  output_of({"clang-19", "-O2", "-g", "-o", program, source});

  RecordingBuilder recording;
  recording.run.command_line = {"record", "</script>\n\xff"};
  recording.run.hostname = "<i>\xff";
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.add_thread(100, 100, "</script>;\n\xff 7");
  const u64 main = recording.map_binary(100, program).address_of("main");
  recording.add({.ip = main, .count = 7});
  output_of(
      {"objcopy", "--redefine-sym", "main=</script><img src onerror>;\"{}\n<!--\xff 7", program});
  path_ = recording.write(folder_ / "</script>\n\xff.data");
}

Arguments write_sprawling_recording(const TempDir& folder, const Sprawl& sprawl) {
  constexpr u64 text = 0xffffffff81000000;
  constexpr u64 size = 16;
  std::string symbols = fmt::format("{:x} T _text\n", text);
  for (int function = 1; function <= sprawl.functions + 1; ++function) {
    symbols +=
        fmt::format("{:x} T f{:_<{}}\n", text + function * size, function, sprawl.name_length - 1);
  }
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.map_kernel();
  recording.add_thread(100, 100, "sprawl");
  std::vector<u64> stack(sprawl.depth);
  for (u64 sample = 0; std::cmp_less(sample, sprawl.count); ++sample) {
    // The sample's bits, lowest first, are its way through a binary tree of calls.
    for (u64 level = 0, fork = 2; u64 & address : std::views::reverse(stack)) {
      const u64 node = fork + sample % fork;
      address = text + (1 + (hash_of(node, ++level) >> 32) % sprawl.functions) * size + 4;
      fork = std::min(2 * fork, u64{1} << 32);
    }
    recording.add({.ip = stack.front(), .callers = {stack.begin() + 1, stack.end()}});
  }
  return {"-i", recording.write(folder / "sprawl.data"), "--kallsyms",
          folder.write("kallsyms", symbols)};
}

}  // namespace hotline::test
