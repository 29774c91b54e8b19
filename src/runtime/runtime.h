#pragma once

// A runtime runs functions that no ELF file describes. Its reader weaves them into the native stack
// of each sample, and marks the native frames that they stand for:
//
//   woven     deflate  (zlib_compress)  pack:12  main:30  (_PyEval_EvalFrameDefault)  (_start)
//   shown     deflate                   pack:12  main:30
//   native    deflate   zlib_compress                      _PyEval_EvalFrameDefault    _start
//
// Readers work only in a live run. A recording holds the woven stacks.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/lookup.h"
#include "binary/module_table.h"
#include "process/thread.h"
#include "profile/sample.h"
#include "unwind/unwinder.h"

namespace hotline::runtime {

// A sample, with what unwinding found.
struct NativeSample {
  const records::SampleRecord& fields;
  const process::Process& process;
  // The user frames, with their stack pointers. They are the last of the stack, one for one. Empty
  // if the sample has no stack copy.
  std::span<const unwind::UnwoundFrame> frames;
  bool is_blocked = false;  // It shows where the thread waits, not where it runs.
};

// Reads one live process, for the ingesting thread. The process may have ended, and its memory may
// hold anything: nothing here throws.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // Inserts frames made by frame_at(), and sets `is_machinery` of those that they stand for. The
  // first frame stays first, and no native frame is removed or moved. If the last frame is
  // machinery, the stack counts as whole even if unwinding stopped short.
  virtual void weave(const NativeSample& sample, std::vector<profile::SampledFrame>& stack) = 0;
  // Not null if its code is unwound by its own tables. That gives frames their `meaning`.
  virtual unwind::GeneratedCode* generated_code() { return nullptr; }
};

// A file that a process has mapped.
struct Host {
  i32 pid = 0;
  const binary::Module& module;
  u64 bias = 0;  // What to add to its ELF addresses.
  const records::RunDescription& run;
  const binary::ModuleTable& modules;
  Notices& notices;
};

// Knows one kind of runtime, and lives as long as the run.
class Reader {
 public:
  virtual ~Reader() = default;

  // Whether this file is the runtime. It is asked once of each file, and must be quick.
  virtual bool recognises(const binary::Module& module) const = 0;
  // The runtime may still be starting, and a file may be mapped anew, in which case the later
  // answer replaces the earlier. A miss is final, and its reason is shown to the user.
  virtual Lookup<std::shared_ptr<Runtime>> attach(const Host& host) = 0;
  // After each batch of records: says what has been left out so far.
  virtual void report(Notices& notices) = 0;
};

inline profile::SampledFrame frame_at(binary::Location line) {
  return {{line.offset, line.module, records::CpuMode::user}, ProcessAddress(line.offset.value)};
}

}  // namespace hotline::runtime
