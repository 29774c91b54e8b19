#include "runtime/jvm/unloadings.h"

#include "base/monotonic_time.h"

namespace hotline::runtime::jvm {
namespace {

constexpr u32 most_jstat_counters = 1024;
// A JVM that unloaded classes so shortly before it was last read may have done so again, unseen.
constexpr u64 ns_for_unloading_to_recur = 1'000'000'000;

// The format of hsperfdata files, which is the same in all versions.
struct JstatHeader {
  u32 unneeded[6];
  u32 first_entry;
  u32 entries;
};
struct JstatEntry {
  u32 size;
  u32 name;
  u32 unneeded[2];
  u32 value;
};

u64 find_jstat_counter(const RemoteMemory& memory, u64 start, std::string_view name) {
  const JstatHeader header = memory.read<JstatHeader>(start).value_or(JstatHeader());
  u64 address = start + header.first_entry;
  for (u32 index = 0; index < std::min(header.entries, most_jstat_counters); ++index) {
    const std::optional<JstatEntry> entry = memory.read<JstatEntry>(address);
    if (!entry) break;
    if (read_c_text(memory, address + entry->name) == name) return address + entry->value;
    address += entry->size;
  }
  return 0;
}

}  // namespace

Unloadings::Unloadings(const RemoteMemory& memory, const Layout& layout)
    : memory_(memory),
      counter_(find_jstat_counter(memory, memory.read<u64>(layout.statics.counters).value_or(0),
                                  "java.cls.unloadedClasses")),
      count_(memory.read<u64>(counter_).value_or(0)),
      // Those that came before this may have come after the first samples.
      latest_(count_ != 0 ? monotonic_time() : 0) {}

u64 Unloadings::latest(u64 until) {
  if (counter_ == 0 || until < counted_time_) return latest_;
  const u64 last_counted = std::exchange(counted_time_, monotonic_time());
  const std::optional<u64> count = memory_.read<u64>(counter_);
  const bool may_have_unloaded =
      count ? std::exchange(count_, *count) != *count
            : latest_ + ns_for_unloading_to_recur > last_counted && count_ != 0;
  if (may_have_unloaded) latest_ = monotonic_time();
  return latest_;
}

void Unloadings::note_replaced_method() {
  if (counter_ == 0) latest_ = monotonic_time();
}

}  // namespace hotline::runtime::jvm
