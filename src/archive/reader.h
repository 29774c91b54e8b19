#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "archive/format.h"
#include "base/file.h"
#include "base/lazy.h"

namespace hotline::archive {

// An archive from anyone. Any thread may call.
class Reader {
 public:
  // Throws Malformed. `name` is for messages.
  Reader(Descriptor file, u64 size, std::string name);

  const std::string& name() const { return name_; }
  bool has(std::string_view member) const { return members_.contains(member); }
  // Without the section's own part.
  std::vector<std::string_view> names_in(std::string_view section) const;

  // The first call for a member unpacks it into a file with no name. That has the member's date,
  // and is the same file for every call.
  Lookup<Descriptor> open(std::string_view member) const;

 private:
  struct Member {
    u64 offset = 0;
    IndexEntry entry;
    Lazy<Lookup<Descriptor>> unpacked;
  };

  void read_index(u64 offset, u64 size);
  Lookup<Descriptor> unpack(const Member& member) const;

  Descriptor file_;
  std::string name_;
  std::map<std::string, Member, std::less<>> members_;
};

}  // namespace hotline::archive
