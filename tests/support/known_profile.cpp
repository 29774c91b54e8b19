#include "support/known_profile.h"

#include <filesystem>
#include <memory>

#include "profile/profile.h"
#include "session/input.h"
#include "support/programs.h"
#include "support/recording_builder.h"

namespace hotline::test {
namespace {

constexpr u64 known_do_work = 0xffffffff81001000;
constexpr u64 known_poll_idle = 0xffffffff81002000;
constexpr const char* known_kallsyms =
    "ffffffff81000000 T _text\n"
    "ffffffff81001000 T do_work\n"
    "ffffffff81002000 T poll_idle\n"
    "ffffffff81003000 T _etext\n";

std::string symbol_containing(const std::string& binary, const std::string& part) {
  const std::string symbols = output_of({"nm", binary});
  const size_t start = symbols.rfind(' ', symbols.find(part)) + 1;
  return symbols.substr(start, symbols.find('\n', start) - start);
}

}  // namespace

KnownProfile::KnownProfile(KnownProfileOptions options)
    : kallsyms_(folder_->write("kallsyms", known_kallsyms)) {
  const std::string program = build_program("known_profile.cpp");
  const std::string library = *folder_ / "libpart.so";
  std::filesystem::copy_file(
      build_program("known_profile.cpp", {.flags = {"-O1", "-g", "-shared", "-fPIC"}}), library);

  RecordingBuilder recording;
  const u64 fields = options.stacks ? PERF_SAMPLE_CALLCHAIN : 0;
  recording.add_event("cpu-clock", fields);
  if (options.page_faults) recording.add_event("page-faults", fields);
  for (records::Event& event : recording.run.events) {
    if (options.grouped) event.group_leader = 0;
  }
  recording.map_kernel();
  recording.add_thread(100, 100, "shop");
  recording.add_thread(100, 101, "worker one");
  recording.add_thread(200, 200, "other");
  const MappedBinary shop = recording.map_binary(100, program);
  const MappedBinary part = recording.map_binary(100, library);
  const MappedBinary other = recording.map_binary(200, program);

  const u64 heavy = shop.address_of("heavy");
  const u64 light = shop.address_of("light");
  const u64 copy = part.address_of("copy_part");
  const u64 restock = shop.address_of(symbol_containing(program, "restock"));
  const u64 main = shop.address_of("main") + 7;
  const u64 serve = shop.address_of("serve") + 7;
  const u64 recurse = shop.address_of("recurse") + 7;
  const auto add = [&](int count, i32 tid, u64 ip, const std::vector<u64>& callers) {
    recording.add({.pid = tid / 100 * 100,
                   .tid = tid,
                   .ip = ip,
                   .callers = callers,
                   .cpu = tid == 100 ? 0 : 1,
                   .count = count});
  };
  add(10, 100, heavy, {serve, main});
  add(30, 100, heavy + 7, {serve, main});
  add(15, 101, heavy, {recurse, recurse, recurse, serve});
  add(12, 100, light, {main});
  add(9, 101, copy, {serve});
  add(8, 200, other.address_of("light"), {other.address_of("main") + 7});
  add(6, 100, known_do_work, {main});
  add(5, 200, known_poll_idle, {});
  add(3, 100, restock, {main});
  add(2, 200, 0x1234, {});
  if (options.page_faults) {
    recording.add({.ip = light, .callers = {main}, .event = 1, .period = 10, .count = 3});
    recording.add({.tid = 101, .ip = copy, .callers = {serve}, .event = 1, .period = 10, .cpu = 1});
  }
  path_ = recording.write(*folder_ / "known.data");
}

profile::SharedSnapshot KnownProfile::snapshot() const {
  session::Input input({.path = path_}, {.kallsyms = kallsyms_}, std::make_shared<Notices>());
  profile::Profile profile(input.description(), input.modules(),
                           {.labels = profile::LabelKinds().set()});
  input.run_quietly({&profile});
  const auto kept = std::make_shared<std::pair<profile::Snapshot, std::shared_ptr<TempDir>>>(
      profile.snapshot(), folder_);
  return {kept, &kept->first};
}

}  // namespace hotline::test
