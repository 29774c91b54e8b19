#include "binary/debuginfod_client.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <memory>
#include <thread>
#include <utility>

#include <elfutils/debuginfod.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"
#include "base/string_tools.h"
#include "base/unsignalled_thread.h"

namespace hotline::binary {
namespace {

constexpr int default_patience_seconds = 10;
constexpr std::chrono::milliseconds progress_interval{100};
// A library that calls back does so at least once a second, and then removes its draft.
constexpr std::chrono::milliseconds time_to_clean_up{1200};

using Clock = std::chrono::steady_clock;

// Shared with the thread that is inside libdebuginfod, which may outlive the one that asked.
struct Transfer {
  std::atomic<long> received = 0;
  std::atomic<long> total = 0;
  std::atomic<bool> is_called_off = false;
  std::atomic<bool> has_timed_out = false;  // By the library's own clock.
  std::promise<Lookup<std::string>> path;
};

std::chrono::seconds chosen_patience() {
  const char* setting = std::getenv("DEBUGINFOD_TIMEOUT");
  const int seconds = parse_number<int>(setting != nullptr ? setting : "").value_or(0);
  return std::chrono::seconds(seconds > 0 ? seconds : default_patience_seconds);
}

// libdebuginfod takes a download that was called off for a file that no server has, and leaves an
// empty file that would tell every client so for the next ten minutes.
void forget_false_miss(const BuildId& id, std::string_view kind) {
  for (const auto& [variable, folder] :
       {std::pair("DEBUGINFOD_CACHE_PATH", ""), std::pair("XDG_CACHE_HOME", "debuginfod_client"),
        std::pair("HOME", ".cache/debuginfod_client"),
        std::pair("HOME", ".debuginfod_client_cache")}) {
    const char* base = std::getenv(variable);
    if (base == nullptr) continue;
    const std::filesystem::path marker = std::filesystem::path(base) / folder / id.hex() / kind;
    std::error_code ignored;
    if (std::filesystem::file_size(marker, ignored) == 0) std::filesystem::remove(marker, ignored);
  }
}

thread_local Transfer* current_transfer = nullptr;

int report_transfer(debuginfod_client* /*client*/, long received, long total) {
  // Until a server has answered, the first figure counts turns of the library's loop.
  if (total > 0) {
    current_transfer->received = received;
    current_transfer->total = total;
  }
  return current_transfer->is_called_off ? 1 : 0;
}

Lookup<std::string> fetch(const SharedLibrary& library, bool executable, const BuildId& id,
                          Transfer& transfer) {
  const std::unique_ptr<debuginfod_client, decltype(&debuginfod_end)> client(
      library.find<decltype(&debuginfod_begin)>("debuginfod_begin")(),
      library.find<decltype(&debuginfod_end)>("debuginfod_end"));
  if (!client) return Miss{errno_text(ENOMEM)};
  library.find<decltype(&debuginfod_set_progressfn)>("debuginfod_set_progressfn")(client.get(),
                                                                                  report_transfer);
  const auto find = library.find<decltype(&debuginfod_find_debuginfo)>(
      executable ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");

  current_transfer = &transfer;
  char* path = nullptr;
  const int result =
      find(client.get(), id.bytes().data(), static_cast<int>(id.bytes().size()), &path);
  const std::unique_ptr<char, decltype(&std::free)> owned_path(path, std::free);
  if (const Descriptor file(result); file) return std::string(path);
  transfer.has_timed_out = result == -ETIME;
  if (transfer.is_called_off) forget_false_miss(id, executable ? "executable" : "debuginfo");
  return Miss{result == -ENOENT ? "The server does not have it" : errno_text(-result)};
}

}  // namespace

// The library gets a thread of its own, since some versions of it, such as 0.192, call nobody back
// while a server is silent.
Lookup<std::string> DebuginfodClient::download(bool executable, const BuildId& id,
                                               const OnProgress& on_progress) {
  if (!library_)
    given_up_ = Miss{library_.miss().reason + "; install " + libdebuginfod.debian_package};
  if (given_up_) return *given_up_;
  const auto transfer = std::make_shared<Transfer>();
  std::future<Lookup<std::string>> path = transfer->path.get_future();
  thread_without_signals<std::thread>([library = *library_, executable, id, transfer] {
    transfer->path.set_value(fetch(library, executable, id, *transfer));
  }).detach();

  const std::chrono::seconds patience = chosen_patience();
  Clock::time_point last_news = Clock::now();
  const auto has_stalled = [&] { return Clock::now() - last_news >= patience; };
  for (long known = 0; path.wait_for(progress_interval) != std::future_status::ready;) {
    const long received = transfer->received;
    if (std::exchange(known, received) != received) last_news = Clock::now();
    if (on_progress(received, transfer->total) && !has_stalled()) continue;
    transfer->is_called_off = true;
    break;
  }
  const bool has_ended = path.wait_for(time_to_clean_up) == std::future_status::ready;
  Lookup<std::string> result = has_ended ? path.get() : Miss{errno_text(ECANCELED)};
  if (result || (!has_stalled() && !transfer->has_timed_out)) return result;
  given_up_ = Miss{
      fmt::format("No answer for {} s (set DEBUGINFOD_TIMEOUT to wait longer)", patience.count())};
  return *given_up_;
}

}  // namespace hotline::binary
