#pragma once

#include <functional>
#include <set>
#include <string>

#include "base/bytes.h"

namespace hotline::archive {

// Writes an archive from front to back, so a pipe can take it. Any call may throw Error.
class Writer {
 public:
  using Output = std::function<void(Bytes)>;
  // Hands all of a member's bytes to its argument, in pieces.
  using Content = std::function<void(const Output&)>;

  explicit Writer(Output output);

  // Does nothing, and returns false, if there is a member of that name.
  bool add(const std::string& name, i64 modified_ns, const Content& content);
  void finish();

 private:
  void put(Bytes bytes);

  Output output_;
  u64 written_ = 0;
  ByteBuffer index_;
  std::set<std::string> names_;
};

}  // namespace hotline::archive
