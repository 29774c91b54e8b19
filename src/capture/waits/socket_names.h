#pragma once

#include <string>

#include "base/file.h"
#include "base/flat_map.h"

namespace hotline::capture {

// Names sockets by their addresses, from the kernel's own tables. For one thread.
class SocketNames {
 public:
  // "socket to 10.0.0.7:5432", or for all that one listener accepted, "socket at /run/app.sock".
  // `link` is the descriptor's in /proc, and `target` is like "socket:[4711]". That is also the
  // result for a socket that has no address.
  std::string name_of(i32 tid, const std::string& link, const std::string& target);

 private:
  void read_internet_table(i32 tid, std::string_view protocol);
  std::string name_unix_socket(u32 inode);

  FlatMap<u64, std::string> names_;  // By inode.
  u64 next_reading_ = 0;
  Descriptor diagnostics_;
};

}  // namespace hotline::capture
