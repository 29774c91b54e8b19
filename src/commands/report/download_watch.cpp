#include "commands/report/download_watch.h"

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

namespace hotline::commands {

std::jthread watch_downloads(tui::Application& application, profile::SharedSnapshot snapshot,
                             const Notices& notices) {
  if (std::getenv("DEBUGINFOD_URLS") == nullptr) return {};
  const u64 first_version = snapshot->modules->names_version();
  return std::jthread(
      [&application, &notices, snapshot, first_version](const std::stop_token& stop) {
        constexpr std::chrono::milliseconds interval{500};
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleeper;
        u64 seen_version = first_version;
        std::string seen_notices;
        while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
          const u64 version = snapshot->modules->names_version();
          if (std::exchange(seen_version, version) != version) application.publish(snapshot);
          std::string texts;
          for (const Notice& notice : notices.list(true)) texts += notice.text;
          if (std::exchange(seen_notices, texts) != texts) application.post([] {});
        }
      });
}

}  // namespace hotline::commands
