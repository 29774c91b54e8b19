#include "binary/downloads.h"

#include <chrono>
#include <cstdlib>

#include <fmt/format.h>

#include "base/string_tools.h"
#include "binary/debuginfod_client.h"

namespace hotline::binary {
namespace {

constexpr std::string_view download_topic = "debuginfod";

std::string describe_download(std::string_view name, u64 received, u64 total) {
  std::string activity = fmt::format("downloading debug information for {}", name);
  if (total == 0) return activity;
  return fmt::format("{}: {:.1f} of {:.1f} MB", activity, received / 1e6, total / 1e6);
}

}  // namespace

Downloads::Downloads(const SymbolOptions& options, Notices& notices,
                     std::atomic<u64>& names_version)
    : options_(options), notices_(notices), names_version_(names_version) {
  if (const char* servers = std::getenv("DEBUGINFOD_URLS")) servers_ = trim(servers);
}

bool Downloads::has_ended(Wanted wanted, const BuildId& id, std::string_view name) const {
  if (!is_enabled() || id.empty()) return true;
  return request(wanted, id, name).wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

std::unique_ptr<ElfFile> Downloads::fetch(Wanted wanted, const BuildId& id, std::string_view name,
                                          const Objection& objection, FileSearch& search) const {
  if (!is_enabled() || id.empty()) return nullptr;
  const Result result = request(wanted, id, name);
  if (options_.show_progress && !options_.interactive && !is_showing_progress_.exchange(true)) {
    std::shared_ptr<void> progress = options_.show_progress([this] {
      const std::lock_guard lock(mutex_);
      return status_;
    });
    result.wait();
    progress.reset();
    is_showing_progress_ = false;
  }
  const Lookup<std::string>& path = result.get();
  if (path) return search.try_place({.path = *path}, objection);
  search.note(servers_, path.miss().reason);
  return nullptr;
}

Downloads::Result Downloads::request(Wanted wanted, const BuildId& id,
                                     std::string_view name) const {
  const std::lock_guard lock(mutex_);
  Result& result = results_[{wanted, id.hex()}];
  if (result.valid()) return result;
  result = queue_.emplace_back(wanted, id, std::string(name)).result.get_future();
  if (!worker_.joinable()) {
    worker_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }
  wake_.notify_one();
  return result;
}

void Downloads::serve(const std::stop_token& stop) const {
  DebuginfodClient client;
  while (true) {
    std::unique_lock lock(mutex_);
    if (!wake_.wait(lock, stop, [this] { return !queue_.empty(); }) || stop.stop_requested()) {
      return;
    }
    Request request = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();

    Lookup<std::string> path = client.download(
        request.wanted == Wanted::executable, request.id, [&](u64 received, u64 total) {
          set_status(describe_download(request.name, received, total));
          return !stop.stop_requested();
        });
    notices_.withdraw(download_topic);
    if (client.has_given_up()) {
      notices_.add(Severity::warning,
                   fmt::format("no more debug information is downloaded from {}: {}", servers_,
                               path.miss().reason));
    }
    request.result.set_value(std::move(path));
    ++names_version_;
  }
}

void Downloads::set_status(std::string status) const {
  notices_.set(download_topic, Severity::note, status);
  const std::lock_guard lock(mutex_);
  status_ = std::move(status);
}

}  // namespace hotline::binary
