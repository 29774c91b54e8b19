#include "binary/debuginfod_client.h"

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <utility>

#include <elfutils/debuginfod.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::binary {
namespace {

constexpr int default_patience_seconds = 10;

struct Transfer {
  using Clock = std::chrono::steady_clock;

  const DebuginfodClient::OnProgress& on_progress;
  std::chrono::seconds patience;
  Clock::time_point last_news = Clock::now();
  long received = 0;
  bool is_called_off = false;

  bool has_stalled() const { return Clock::now() - last_news >= patience; }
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

// libdebuginfod calls this on the thread that asked, at least once a second.
thread_local Transfer* current_transfer = nullptr;

int report_transfer(debuginfod_client* /*client*/, long received, long total) {
  Transfer& transfer = *current_transfer;
  // Until a server has answered, the first figure counts turns of the library's loop.
  if (total > 0 && std::exchange(transfer.received, received) != received) {
    transfer.last_news = Transfer::Clock::now();
  }
  const bool go_on = transfer.on_progress(transfer.received, std::max(total, 0L));
  transfer.is_called_off = !go_on || transfer.has_stalled();
  return transfer.is_called_off ? 1 : 0;
}

}  // namespace

Lookup<std::string> DebuginfodClient::download(bool executable, const BuildId& id,
                                               const OnProgress& on_progress) {
  if (!library_)
    given_up_ = Miss{library_.miss().reason + "; install " + libdebuginfod.debian_package};
  if (given_up_) return *given_up_;
  const std::unique_ptr<debuginfod_client, decltype(&debuginfod_end)> client(
      library_->find<decltype(&debuginfod_begin)>("debuginfod_begin")(),
      library_->find<decltype(&debuginfod_end)>("debuginfod_end"));
  if (!client) return Miss{errno_text(ENOMEM)};
  library_->find<decltype(&debuginfod_set_progressfn)>("debuginfod_set_progressfn")(
      client.get(), report_transfer);
  const auto find = library_->find<decltype(&debuginfod_find_debuginfo)>(
      executable ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");

  Transfer transfer{on_progress, chosen_patience()};
  current_transfer = &transfer;
  char* path = nullptr;
  const int result =
      find(client.get(), id.bytes().data(), static_cast<int>(id.bytes().size()), &path);
  current_transfer = nullptr;
  const std::unique_ptr<char, decltype(&std::free)> owned_path(path, std::free);
  if (const Descriptor file(result); file) return std::string(path);
  if (transfer.is_called_off) forget_false_miss(id, executable ? "executable" : "debuginfo");
  if (transfer.has_stalled() || result == -ETIME) {
    given_up_ = Miss{fmt::format("No answer for {} s (set DEBUGINFOD_TIMEOUT to wait longer)",
                                 transfer.patience.count())};
    return *given_up_;
  }
  return Miss{result == -ENOENT ? "The server does not have it" : errno_text(-result)};
}

}  // namespace hotline::binary
