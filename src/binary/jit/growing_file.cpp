#include "binary/jit/growing_file.h"

#include <fmt/format.h>
#include <sys/stat.h>

namespace hotline::binary {
namespace {

constexpr u64 largest_jit_file = 1 << 30;
constexpr size_t remembered_bytes = 64;

// Files are dated by a clock that lags by up to a tick, and some file systems keep only seconds.
bool is_dated_before(const FileStamp& stamp, i64 time_ns) {
  constexpr i64 second_ns = 1'000'000'000;
  const i64 lag_ns = stamp.modified_ns % second_ns == 0 ? second_ns : second_ns / 50;
  return time_ns > lag_ns && stamp.modified_ns < time_ns - lag_ns;
}

}  // namespace

std::optional<GrowingFile::News> GrowingFile::read() {
  reopen();
  if (!file_) return std::nullopt;
  const FileStamp stamp = FileStamp::of(file_);
  if (stamp == stamp_ || stamp.size > largest_jit_file) return std::nullopt;
  News news;
  news.starts_over =
      stamp.inode != stamp_.inode || stamp.size < consumed_ ||
      read_from(consumed_ - last_consumed_.size(), last_consumed_.size()) != last_consumed_;
  if (news.starts_over) {
    consumed_ = 0;
    last_consumed_.clear();
  }
  stamp_ = stamp;
  news.text = read_from(consumed_, stamp.size - consumed_);
  return news;
}

void GrowingFile::consume(std::string_view text) {
  if (text.empty()) return;
  consumed_ += text.size();
  last_consumed_ = text.substr(text.size() - std::min(text.size(), remembered_bytes));
}

void GrowingFile::reopen() {
  search_ = {};
  for (const Place& place : places_) {
    Lookup<Descriptor> file = place.open();
    if (!file) {
      search_.note(place.describe(), file.miss().reason);
    } else if (const std::optional<std::string> objection = objection_to(*file)) {
      search_.refuse(place.describe(), *objection);
    } else {
      file_ = std::move(*file);
      place_ = place;
      return;
    }
  }
}

std::optional<std::string> GrowingFile::objection_to(const Descriptor& file) const {
  struct stat status{};
  fstat(file.get(), &status);
  if (authorship_.owner && status.st_uid != *authorship_.owner && status.st_uid != 0) {
    return fmt::format("It belongs to user {}, not to user {} or root", status.st_uid,
                       *authorship_.owner);
  }
  const FileStamp stamp = FileStamp::of(file);
  if (is_dated_before(stamp, authorship_.not_before_ns)) return "An earlier process left it";
  if (stamp.size > largest_jit_file) return "It is larger than 1 GiB";
  return std::nullopt;
}

std::string GrowingFile::read_from(u64 offset, u64 size) const {
  std::string text(size, '\0');
  text.resize(read_at(file_, offset, {reinterpret_cast<u8*>(text.data()), text.size()}));
  return text;
}

}  // namespace hotline::binary
