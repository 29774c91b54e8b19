#include "capture/fake_machine.h"

#include <fmt/format.h>

namespace hotline::test {

void FakeMachine::write(const std::string& pmu_file, const std::string& content) const {
  folder_.write("pmus/" + pmu_file, content + "\n");
}

void FakeMachine::add_intel_core(const std::string& name, u32 type, const std::string& cpus) const {
  write(name + "/type", std::to_string(type));
  if (!cpus.empty()) write(name + "/cpus", cpus);
  write(name + "/caps/max_precise", "3");
  write(name + "/format/event", "config:0-7");
  write(name + "/format/umask", "config:8-15");
  write(name + "/format/inv", "config:23");
  write(name + "/format/cmask", "config:24-31");
  write(name + "/format/ldlat", "config1:0-15");
  write(name + "/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
  write(name + "/events/mem-stores", "event=0xd0,umask=0x82");
}

void FakeMachine::add_tracepoint(const std::string& system, const std::string& name, u64 id) const {
  const std::string path = fmt::format("tracing/events/{}/{}", system, name);
  folder_.write("tracing/events/header_page", "\tfield: u64 timestamp;\n");
  folder_.write(path + "/id", fmt::format("{}\n", id));
  folder_.write(path + "/format", fmt::format("name: {}\nID: {}\nformat:\n", name, id));
}

capture::EventNames FakeMachine::names() const {
  return {capture::find_pmus(pmu_folder()), capture::Tracepoints(folder_ / "tracing")};
}

std::vector<capture::EventSpec> FakeMachine::parse(const std::string& list) const {
  return capture::parse_events({&list, 1}, names());
}

}  // namespace hotline::test
