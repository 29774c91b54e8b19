#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <thread>

#include "base/notices.h"
#include "binary/file_search.h"
#include "binary/module_table.h"

namespace hotline::binary {

enum class Wanted { debug_file, executable };

// Fetches files from debuginfod servers, one at a time, on a thread of its own. Unless
// DEBUGINFOD_URLS is set, it loads nothing and starts nothing. Any thread may call.
class Downloads {
 public:
  // `names_version` grows whenever a download ends.
  Downloads(const SymbolOptions& options, Notices& notices, std::atomic<u64>& names_version);

  bool is_enabled() const { return !servers_.empty(); }

  // Starts the download if it is the first to ask. `name` is for the user. Never waits.
  bool has_ended(Wanted wanted, const BuildId& id, std::string_view name) const;
  // Waits for it. Null, with the reason noted in `search`, if it brought nothing acceptable.
  std::unique_ptr<ElfFile> fetch(Wanted wanted, const BuildId& id, std::string_view name,
                                 const Objection& objection, FileSearch& search) const;

 private:
  using Result = std::shared_future<Lookup<std::string>>;  // The path of the file.
  struct Request {
    Wanted wanted;
    BuildId id;
    std::string name;
    std::promise<Lookup<std::string>> result;
  };

  Result request(Wanted wanted, const BuildId& id, std::string_view name) const;
  void serve(const std::stop_token& stop) const;
  void set_status(std::string status) const;

  const SymbolOptions& options_;
  Notices& notices_;
  std::atomic<u64>& names_version_;
  std::string servers_;
  mutable std::mutex mutex_;
  mutable std::condition_variable_any wake_;
  mutable std::map<std::pair<Wanted, std::string>, Result> results_;
  mutable std::deque<Request> queue_;
  mutable std::string status_;
  mutable std::atomic<bool> is_showing_progress_ = false;
  mutable std::jthread worker_;
};

}  // namespace hotline::binary
