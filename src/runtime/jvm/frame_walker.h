#pragma once

#include "runtime/jvm/code_sites.h"
#include "runtime/jvm/interpreter.h"
#include "unwind/generated_code.h"

namespace hotline::runtime::jvm {

// Crosses the frames of one JVM on x86-64. A caller is believed only if the JVM's own records show
// that a call returns there. For one thread at a time.
class FrameWalker {
 public:
  using Position = unwind::GeneratedCode::Position;
  using Crossing = unwind::GeneratedCode::Crossing;

  // `memory` and `meanings` must outlive it.
  FrameWalker(const RemoteMemory& memory, const Layout& layout, Meanings& meanings);
  FrameWalker(const FrameWalker&) = delete;
  FrameWalker& operator=(const FrameWalker&) = delete;

  // Nothing else may be called until this has succeeded.
  bool find_code() { return code_.find_heaps(); }
  bool holds(u64 address) const { return code_.holds(address); }

  Crossing cross(const Position& position);
  // As far as the address alone tells it.
  u32 meaning_at(u64 address, bool is_return, u64 time);
  bool hides_caller(u64 address);

 private:
  // `compiled_leaf` is a call of a stub that neither walks the stack nor runs Java code.
  enum class Caller : u8 { impossible, native, compiled, compiled_leaf, interpreted, stub };

  bool is_interpreted(u64 address);
  bool is_call_stub_return(u64 address);
  Caller caller_at(u64 return_address, u64 time);
  static Crossing leave(const Position& position, const WayOut& way, u32 meaning);
  Crossing from_method(Crossing crossing, u64 time);
  Crossing cross_compiled(const Position& position, Blob& blob);
  Crossing cross_stub(const Position& position, Blob& blob);
  Crossing cross_interpreted(const Position& position);
  Crossing cross_interpreted_at(const Position& position, u64 frame);
  std::optional<u64> find_interpreted_frame(const Position& position);
  u32 meaning_of_entry(const Position& position);
  u32 meaning_of(const Method& method, u32 bytecode_index);

  const RemoteMemory& memory_;
  Layout layout_;
  Meanings& meanings_;
  Unloadings unloadings_;
  CodeCache code_;
  Methods methods_;
  CodeSites sites_;
  std::optional<Interpreter> interpreter_;
  size_t interpreter_reads_ = 0;
  u64 call_stub_return_ = 0;
  u32 interpreter_meaning_;
};

}  // namespace hotline::runtime::jvm
