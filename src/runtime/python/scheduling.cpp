#include "runtime/python/scheduling.h"

#include <array>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/string_tools.h"
#include "binary/user/process_facts.h"

namespace hotline::runtime::python {
namespace {

Descriptor open_thread_file(i32 pid, i32 tid, std::string_view name) {
  const std::string path = fmt::format("/proc/{}/task/{}/{}", pid, tid, name);
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

// In one read, since each makes the text anew.
std::string text_in(const Descriptor& file) {
  std::array<char, 8192> buffer;
  const ssize_t length = pread(file.get(), buffer.data(), buffer.size(), 0);
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

std::optional<u64> number_after(std::string_view text, std::string_view label) {
  const size_t start = text.rfind(label);
  if (start == text.npos) return std::nullopt;
  text.remove_prefix(start + label.size());
  return parse_number<u64>(take_line(text));
}

}  // namespace

void ThreadIds::refresh() {
  FlatMap<i32, i32> inner_tids;
  for (const auto& [inner, tid] : std::exchange(tids_, {})) inner_tids[tid] = inner;
  std::error_code failure;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid_), failure), end;
       !failure && task != end; task.increment(failure)) {
    const i32 tid = parse_number<i32>(task->path().filename().native()).value_or(0);
    if (const auto known = inner_tids.find(tid); known != inner_tids.end()) {
      tids_[known->second] = tid;
    } else if (!is_in_container_) {
      tids_[tid] = tid;
    } else if (const auto facts = binary::ProcessFacts::of(tid)) {
      tids_[facts->inner_pid] = tid;
    }
  }
}

std::optional<i32> ThreadIds::tid_of(i32 inner_tid) const {
  const auto found = tids_.find(inner_tid);
  return found != tids_.end() ? std::optional(found->second) : std::nullopt;
}

Scheduling::Scheduling(i32 pid, i32 tid)
    : pid_(pid),
      tid_(tid),
      turns_file_(open_thread_file(pid, tid, "schedstat")),
      status_file_(open_thread_file(pid, tid, "status")) {}

bool Scheduling::may_have_run() {
  const std::string earlier = std::exchange(turns_, text_in(turns_file_));
  return was_on_cpu_ || turns_ != earlier || number_after(turns_, " ").value_or(0) == 0;
}

// A thread is on a CPU if it has been given one more often than it has left one. If it has left one
// since the last time, and never to wait, it has been preempted, perhaps by this very look.
bool Scheduling::is_running() {
  const std::string status = text_in(status_file_);
  const u64 waits = number_after(status, "\nvoluntary_ctxt_switches:\t").value_or(0);
  const u64 preemptions = number_after(status, "\nnonvoluntary_ctxt_switches:\t").value_or(0);
  const bool has_waited = std::exchange(waits_, waits) != waits;
  was_on_cpu_ = false;
  if (status.find("\nState:\tR") == std::string::npos) return false;
  // Without the scheduler's statistics, there is no such count.
  const u64 turns = number_after(text_in(turns_file_), " ").value_or(0);
  was_on_cpu_ = turns == 0 || turns > waits + preemptions;
  return was_on_cpu_ || !has_waited;
}

u64 Scheduling::awaited_address() const {
  const std::string call = text_in(open_thread_file(pid_, tid_, "syscall"));
  return std::strtoull(call.c_str() + std::min(call.find(' '), call.size()), nullptr, 16);
}

}  // namespace hotline::runtime::python
