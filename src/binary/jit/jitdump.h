#pragma once

// jit-PID.dump is a header and a run of timed records. A LOAD has the name, the address and the
// bytes of a piece of code; a DEBUG_INFO before it has its lines; a MOVE gives it a new address.
// A runtime announces the file by mapping it as executable.

#include <map>
#include <span>
#include <vector>

#include "base/byte_cursor.h"
#include "binary/jit/jit_code.h"
#include "binary/jit/v8_scripts.h"

namespace hotline::binary {

class JitdumpParser {
 public:
  // Consumes the whole records at the cursor, which goes on from where the last call stopped.
  // Throws Malformed, after adding those before the damage.
  void parse(ByteCursor& cursor, std::vector<SharedJitCode>& pieces);

  // Its times are the CPU's own counter, and not a clock that samples can have.
  bool has_cpu_timestamps() const { return has_cpu_timestamps_; }

 private:
  bool parse_header(ByteCursor& cursor);
  void count_kept(u64 bytes);
  SharedJitCode parse_load(ByteCursor record, u64 time);
  SharedJitCode parse_move(ByteCursor record, u64 time);
  void add_lines(ByteCursor record, JitCode& code) const;

  bool has_header_ = false;
  bool has_cpu_timestamps_ = false;
  u64 line_address_excess_ = 0;
  u64 bytes_parsed_ = 0;
  u64 bytes_kept_ = 0;
  V8Scripts v8_scripts_;
  std::map<u64, ByteBuffer> waiting_lines_;  // By the address of their code.
  std::map<u64, SharedJitCode> by_address_;
};

std::string format_jitdump(std::span<const SharedJitCode> pieces, bool has_cpu_timestamps);

}  // namespace hotline::binary
