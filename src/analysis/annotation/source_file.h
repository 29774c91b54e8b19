#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "binary/module.h"
#include "binary/place.h"

namespace hotline::analysis {

// Where sources are now, if not where they were compiled.
struct SourcePaths {
  // Each replaces a leading folder. The first that matches is used, and then `prefix` is not.
  std::vector<std::pair<std::string, std::string>> moved;
  std::string prefix;
  u32 prefix_strip = 0;  // Leading folders to drop before `prefix` is added.

  std::string locate(std::string_view compiled_path) const;
  // The user named a folder that holds it, and so vouches for it.
  bool is_under_chosen_folder(const std::string& located) const;
};

// What is known of a source file as it was compiled.
struct SourceStamp {
  Bytes md5;                    // Empty if the compiler recorded none.
  std::optional<i64> built_ns;  // When the binary was written.
  binary::Root container;       // The one that it ran in, or an archive: its paths lead there.
  bool is_interpreted = false;
};

SourceStamp stamp_of_source(const binary::Module& module, const binary::SourceFrame& frame);

// A source file that debug information names, whether or not it could be read.
class SourceFile {
 public:
  SourceFile(std::string_view compiled_path, const SourcePaths& paths, const SourceStamp& stamp);

  const std::string& path() const { return path_; }  // As compiled.
  bool found() const { return found_; }
  // Why it is missing, or may not be what was compiled. Empty if all is well.
  const std::string& problem() const { return problem_; }

  const std::string& content() const { return content_; }  // Raw.
  i64 modified_ns() const { return modified_ns_; }

  u32 line_count() const { return static_cast<u32>(lines_.size()); }
  // Printable, with everything in the column that an editor gives it. Lines count from 1, and one
  // that the file lacks is empty.
  std::string line(u32 number) const;

 private:
  struct Extent {
    u32 start;
    u32 size;
  };

  std::string path_;
  bool found_ = false;
  std::string problem_;
  i64 modified_ns_ = 0;
  std::string content_;
  std::vector<Extent> lines_;
};

}  // namespace hotline::analysis
