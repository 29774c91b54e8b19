#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/file_search.h"

namespace hotline::binary {

// Who may have written a file in /tmp that claims to describe a process, and since when.
struct Authorship {
  std::optional<u32> owner;  // Beside root. Nothing stands for anyone.
  i64 not_before_ns = 0;
};

// Follows a file that another process is writing, and that need not exist yet.
class GrowingFile {
 public:
  struct News {
    bool starts_over = false;  // It was rewritten, and what was read before is void.
    std::string text;
  };

  // The first of `places` that has such a file is used.
  GrowingFile(std::vector<Place> places, Authorship authorship)
      : places_(std::move(places)), authorship_(authorship) {}

  // All that follows the part consumed. Nothing if the file has not changed since the last call.
  std::optional<News> read();
  // `text` is the start of the last news.
  void consume(std::string_view text);
  // It keeps its file open otherwise, in case that is deleted or its container ends.
  void close() { file_ = {}; }

  bool was_found() const { return stamp_ != FileStamp(); }
  // Where it was last opened.
  const std::optional<Place>& place() const { return place_; }
  // Of the last attempt to open it.
  const FileSearch& search() const { return search_; }

 private:
  void reopen();
  std::optional<std::string> objection_to(const Descriptor& file) const;
  std::string read_from(u64 offset, u64 size) const;

  std::vector<Place> places_;
  Authorship authorship_;
  FileSearch search_;
  std::optional<Place> place_;
  Descriptor file_;
  FileStamp stamp_;
  u64 consumed_ = 0;
  std::string last_consumed_;  // A few bytes, by which to know a rewritten file.
};

}  // namespace hotline::binary
