#include "capture/opening/hidden_losses.h"

#include <thread>
#include <vector>

#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>

#include "base/unsignalled_thread.h"
#include "capture/opening/perf_event.h"
#include "records/record.h"
#include "records/side_band.h"

namespace hotline::capture {
namespace {

// Renaming a thread makes a record, in the ring of the CPU that it is on.
bool write_a_record(u32 cpu, const MappedRing& ring) {
  records::Event renaming = dummy_event();
  renaming.attr.disabled = 0;
  renaming.attr.comm = 1;
  const Opened opened = open_event(renaming, {.tid = Place::self, .cpu = static_cast<i32>(cpu)});
  std::vector<cpu_set_t> only(cpu / CPU_SETSIZE + 1);
  const size_t size = only.size() * sizeof(cpu_set_t);
  CPU_SET_S(cpu, size, only.data());
  return opened.descriptor && ring.receive_from(opened.descriptor) &&
         sched_setaffinity(0, size, only.data()) == 0 && prctl(PR_SET_NAME, "hotline-losses") == 0;
}

}  // namespace

u64 fetch_hidden_losses(u32 cpu, const MappedRing& mapped, Ring& ring, Notices& notices) {
  if (!ring.may_hide_losses()) return 0;
  bool is_written = false;
  thread_without_signals<std::thread>([&] { is_written = write_a_record(cpu, mapped); }).join();
  if (!is_written) {
    notices.add(Severity::warning,
                fmt::format("the last records of CPU {} may be lost and not counted, as hotline "
                            "cannot run there to ask; raise -m",
                            cpu));
    return 0;
  }
  ByteBuffer bytes(ring.waiting());
  ring.take(bytes);
  if (bytes.empty()) return 0;
  const records::Record first(bytes.data());
  return first.type() == records::RecordType::lost ? records::decode_lost(first).count : 0;
}

}  // namespace hotline::capture
