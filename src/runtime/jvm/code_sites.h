#pragma once

#include "runtime/jvm/code_cache.h"
#include "runtime/jvm/meanings.h"
#include "runtime/jvm/methods.h"
#include "runtime/jvm/stub_names.h"

namespace hotline::runtime::jvm {

// Works out what an address in a compiled method or a stub stands for, and how its frame is left.
// For one thread at a time.
class CodeSites {
 public:
  // The arguments must outlive it.
  CodeSites(const RemoteMemory& memory, const Layout& layout, CodeCache& code, Methods& methods,
            Meanings& meanings)
      : memory_(memory),
        code_(code),
        methods_(methods),
        meanings_(meanings),
        stubs_(memory, layout) {}

  Blob::Site at(Blob& blob, u64 address, bool is_return, u64 time);
  // Whether a virtual thread's outermost frame on the stack returns there, to fetch the next ones.
  bool is_return_barrier(const Blob& blob, u64 return_address) const;

 private:
  Blob::Site in_method(CompiledMethod& compiled, u64 address, bool is_return, u64 time);
  Blob::Site in_stub(const Blob& blob, u64 address, bool is_return);

  const RemoteMemory& memory_;
  CodeCache& code_;
  Methods& methods_;
  Meanings& meanings_;
  StubNames stubs_;
  u64 uncommon_trap_ = 0;
};

StubKind kind_of_stub(const Blob& blob);

}  // namespace hotline::runtime::jvm
