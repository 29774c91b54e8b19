#include "session/record/dated_files.h"

#include <algorithm>

#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/local_time.h"
#include "base/monotonic_time.h"
#include "base/units.h"

namespace hotline::session {

std::string DatedFiles::next_path() {
  const u64 now = time_of_day_at(monotonic_time()) / (10 * one_millisecond);
  for (;;) {
    last_hundredth_ = std::max(last_hundredth_ + 1, now);
    std::string path = fmt::format("{}.{:%Y%m%d%H%M%S}{:02}", stem_,
                                   local_time(static_cast<std::time_t>(last_hundredth_ / 100)),
                                   last_hundredth_ % 100);
    if (struct stat status{}; lstat(path.c_str(), &status) != 0) return path;
  }
}

void DatedFiles::keep(std::string path) {
  if (!most_files_) return;
  kept_.push_back(std::move(path));
  for (; kept_.size() > *most_files_; kept_.pop_front()) unlink(kept_.front().c_str());
}

}  // namespace hotline::session
