#pragma once

#include <set>
#include <string>
#include <string_view>
#include <tuple>

namespace hotline::binary {

// The scripts of one jitdump. Node 18 and 20 write the file of each line from memory that they have
// freed, so the allocator's pointers stand in place of its first 16 bytes. Its length and the rest
// are intact, and the names of functions have their scripts in full.
class V8Scripts {
 public:
  // For each piece of code, before its lines.
  void note(std::string_view announced_name);

  // The script that `written` was. Of several that fit, it is the latest piece's own. Empty if it
  // is damaged and that does not settle it.
  std::string_view restore(std::string_view written) const;

 private:
  // By length, intact part and whole name.
  std::set<std::tuple<size_t, std::string, std::string>> scripts_;
  std::string latest_;
};

}  // namespace hotline::binary
