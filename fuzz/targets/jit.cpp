// JIT maps and jitdump files, and the demanglers, which get their names as they get any others.

#include "base/error.h"
#include "binary/display_names.h"
#include "binary/jit/code_history.h"
#include "binary/jit/jitdump.h"
#include "binary/jit/perf_map.h"
#include "binary/jit/v8_names.h"
#include "fuzz/targets/targets.h"

namespace hotline::fuzz {
namespace {

using Pieces = std::vector<binary::SharedJitCode>;

// In two parts, as from a file that is still being written.
Pieces pieces_in_dump(Bytes dump) {
  Pieces pieces;
  binary::JitdumpParser parser;
  try {
    ByteCursor first(dump.first(dump.size() / 2));
    parser.parse(first, pieces);
    ByteCursor rest(dump.subspan(first.position()));
    parser.parse(rest, pieces);
  } catch (const Malformed& damage) {
    require(!damage.message().empty());
  }
  return pieces;
}

void look_up_pieces(const Pieces& pieces) {
  binary::CodeHistory history;
  for (const binary::SharedJitCode& code : pieces) {
    history.add(code);
    require(code->symbol.size == 0 || history.latest_at(code->end() - 1) == code);
    binary::demangle(code->name);
    if (const auto function = binary::parse_v8_name(code->name)) require(!function->name.empty());
    code->line_at(code->symbol.start + code->symbol.size / 2);
    code->read(code->symbol.start + 1, code->symbol.size);
  }
  for (const binary::SharedJitCode& code : pieces) {
    for (const binary::SharedJitCode& found :
         {history.at_time(code->start(), code->time), history.rival_at(code->start())}) {
      require(!found || found->symbol.contains(code->symbol.start));
    }
  }
}

}  // namespace

// What is copied to the build-id cache must read back as the same number of pieces.
void fuzz_jit(Bytes input) {
  const Pieces mapped = binary::parse_perf_map(text_of(input));
  look_up_pieces(mapped);
  require(binary::parse_perf_map(binary::format_perf_map(mapped)).size() == mapped.size());

  const Pieces dumped = pieces_in_dump(input);
  look_up_pieces(dumped);
  require(pieces_in_dump(bytes_of(binary::format_jitdump(dumped, false))).size() == dumped.size());
}

}  // namespace hotline::fuzz
