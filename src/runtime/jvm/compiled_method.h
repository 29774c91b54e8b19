#pragma once

#include "runtime/jvm/layout.h"
#include "runtime/jvm/loops.h"

namespace hotline::runtime::jvm {

// One level of inlining.
struct Scope {
  u64 method = 0;
  std::optional<u32> bytecode_index;

  bool operator==(const Scope&) const = default;
};

using Scopes = std::vector<Scope>;  // Outermost first.

// A copy of what the JVM calls an nmethod: the code of one compilation, and its debug information.
class CompiledMethod {
 public:
  // `header` is the fixed part, as read from `address`. Nothing if the rest makes no sense.
  static std::optional<CompiledMethod> read(const RemoteMemory& memory, const Layout& layout,
                                            u64 address, Bytes header);

  u64 method() const { return method_; }
  size_t bytes_held() const;
  // The few instructions after the body, which only jump on.
  bool is_trampoline(u64 address) const { return address >= body_.start + body_.bytes.size(); }
  // It has been compiled from bytecodes, and is no wrapper of a native method.
  bool is_described() const { return !points_.empty(); }
  // A thread can wait there: it follows a call that Java code can return to, or is a safepoint.
  bool is_stop(u64 address) const;
  bool follows_call(u64 address) const { return body_.has_call_before(address); }

  // Once the code has been given up, its frames return to a handler, and keep their true return
  // address this far above their stack pointer.
  std::optional<u64> place_of_original(u64 return_address) const;

  WayOut way_out(u64 address, bool is_return) const;
  // As deep as is certain, which is at least the method itself. `never_returns` is as for Loops.
  Scopes scopes_at(u64 address, bool is_return, const std::function<bool(u64)>& never_returns);

 private:
  struct Point {
    u64 address = 0;
    u32 scope = 0;
  };

  bool read_debug_information(const RemoteMemory& memory, const Layout& layout, u64 address,
                              Bytes header);
  std::vector<Point>::const_iterator first_point_from(u64 address) const;
  Scopes scopes_of(const Point& point) const;
  std::vector<u64> polls() const;
  Scopes scopes_of(const Loops::Loop& loop) const;

  u64 method_ = 0;
  i64 frame_size_ = 0;
  u64 original_pc_offset_ = 0;
  std::array<u64, 2> deopt_handlers_{};
  bool packs_without_zeros_ = false;
  bool describes_all_instructions_ = false;
  Code body_;
  std::vector<Point> points_;  // Ascending.
  ByteBuffer scopes_;
  ByteBuffer metadata_;
  std::optional<Loops> loops_;
};

}  // namespace hotline::runtime::jvm
