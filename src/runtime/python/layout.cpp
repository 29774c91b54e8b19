#include "runtime/python/layout.h"

#include <algorithm>

#include <fmt/format.h>

namespace hotline::runtime::python {
namespace {

constexpr Layout layout_3_11{.minor_version = 11,
                             .runtime = {40, 360},
                             .interpreter = {0, 16, 0, 848},
                             .thread = {8, 16, 160, 296, 8, 56},
                             .frame = {48, 32, 0, 56, 69, 72},
                             .code = {112, 128, 136, 72, 184},
                             .object = {8, 48, 72},
                             .last_opcodes = {83, 83, 75},
                             .loop_opcodes = {93, 93}};

constexpr Layout layout_3_12{.minor_version = 12,
                             .runtime = {40},
                             .interpreter = {0, 72, 384, 312},
                             .thread = {8, 16, 144, 232, 0, 56},
                             .frame = {8, 0, 16, 56, 70, 72},
                             .code = {112, 128, 136, 68, 192},
                             .object = {8, 40, 56},
                             .last_opcodes = {83, 121, 75},
                             .loop_opcodes = {93, 65}};

// _Py_DebugOffsets is an array of words, in groups that move with each minor version. These are the
// indexes of one word of each group, whose neighbours have kept their order.
struct Description {
  size_t collector;
  size_t gil;
  size_t next_thread;
  size_t native_id;
  size_t previous_frame;
  size_t code_file;
  size_t object_type;
  size_t ascii_text;
  size_t is_collecting;
  std::array<u8, 3> last_opcodes;
  std::array<u8, 2> loop_opcodes;
};

constexpr u32 first_described = 13;
constexpr std::array<Description, 3> descriptions{
    {{10, 14, 21, 25, 29, 35, 45, 70, 72, {36, 103, 35}, {72, 187}},
     {11, 15, 24, 28, 32, 40, 51, 80, 82, {35, 35, 34}, {70, 171}},
     {11, 15, 24, 31, 40, 48, 59, 92, 95, {33, 33, 32}, {68, 174}}}};

Layout described_layout(u32 minor_version, PackedArray<u64> words) {
  const Description& at = descriptions[minor_version - first_described];
  const bool is_free_threaded = words[2] != 0;
  const bool copies_bytecode = is_free_threaded && minor_version > 13;
  constexpr u64 size_of_utf8_cache = 16;
  return {.minor_version = minor_version,
          .is_free_threaded = is_free_threaded,
          .runtime = {words[5]},
          .interpreter = {words[8], words[9], words[at.gil],
                          words[at.collector] + words[at.is_collecting]},
          .thread = {words[at.next_thread], words[at.next_thread + 1], words[at.native_id],
                     words[at.native_id + 1], words[at.next_thread + 2]},
          .frame = {words[at.previous_frame], words[at.previous_frame + 1],
                    words[at.previous_frame] + 8, words[at.previous_frame + 2],
                    words[at.previous_frame + 4], words[at.previous_frame + 3],
                    copies_bytecode ? words[at.previous_frame + 6] : 0},
          .code = {words[at.code_file], words[at.code_file + 2], words[at.code_file + 3],
                   words[at.code_file + 4], words[at.code_file + 8],
                   copies_bytecode ? words[at.code_file + 9] : 0},
          .object = {words[at.object_type], words[at.ascii_text],
                     words[at.ascii_text] + size_of_utf8_cache},
          .last_opcodes = at.last_opcodes,
          .loop_opcodes = at.loop_opcodes};
}

// Readers index their copies of structs by these offsets, and rely on this.
bool is_sane(const Layout& layout) {
  const auto all_below = [](u64 limit, std::initializer_list<u64> offsets) {
    return std::ranges::all_of(offsets, [limit](u64 offset) { return offset < limit; });
  };
  const auto& [next, interpreter, native_id, chunk, current_frame, c_frame] = layout.thread;
  const auto& frame = layout.frame;
  const auto& code = layout.code;
  return all_below(Layout::largest_struct - 32,
                   {next, interpreter, native_id, chunk, current_frame, frame.locals, code.bytecode,
                    layout.object.type, layout.object.ascii_text}) &&
         frame.locals >= 8 && code.bytecode >= 8 &&
         all_below(frame.locals - 7, {frame.previous, frame.code, frame.function, frame.instruction,
                                      frame.bytecode_copy}) &&
         frame.owner < frame.locals &&
         all_below(code.bytecode - 7,
                   {code.file, code.name, code.line_table, code.first_line, code.stack_size(),
                    code.bytecode_copies, layout.object.size()});
}

}  // namespace

Lookup<Layout> layout_of(u32 version, Bytes runtime) {
  const u32 major = version >> 24;
  const u32 minor = (version >> 16) & 0xff;
  if (major != 3 || minor < 11 || minor >= first_described + descriptions.size()) {
    return Miss{fmt::format("it is Python {}.{}, and hotline reads 3.11 to 3.15", major, minor)};
  }
  constexpr u32 release_candidate = 0xc;
  if (((version >> 4) & 0xf) < release_candidate) {
    return Miss{fmt::format("it is a preview of Python 3.{}, whose layout is not known", minor)};
  }
  if (minor < first_described) return minor == 11 ? layout_3_11 : layout_3_12;
  const PackedArray<u64> words(runtime);
  if (!text_of(runtime).starts_with("xdebugpy") ||
      words.size() <= descriptions[minor - first_described].is_collecting ||
      !is_sane(described_layout(minor, words))) {
    return Miss{"its description of its own layout makes no sense"};
  }
  return described_layout(minor, words);
}

}  // namespace hotline::runtime::python
