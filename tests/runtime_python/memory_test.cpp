// The readers of CPython's structures, on memory that is made up.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "runtime/python/stack_reader.h"
#include "runtime/python/thread_states.h"
#include "support/made_up_python.h"
#include "support/memory_in_bytes.h"

namespace hotline::test::python_memory_test {

using namespace runtime::python;
using testing::ElementsAre;
using testing::HasSubstr;

// "main:11;parse:21", or "nothing".
std::string stack_in(const MadeUpPython& python) {
  const MemoryInBytes memory(MadeUpPython::base, python.bytes);
  const Image image{memory, python.layout, MadeUpPython::base, MadeUpPython::code_type};
  const binary::RuntimeModule module({}, binary::Language::python);
  CodeObjects codes(image, [&](auto function) { return module.add(function); });
  const std::optional<PythonStack> stack = StackReader(image, codes).read(python.thread);
  if (!stack) return "nothing";
  std::vector<std::string> frames;
  for (const PythonFrame& frame : stack->frames) {
    frames.push_back(fmt::format("{}:{}", module.function_of(frame.function).name, frame.line));
  }
  return fmt::format("{}", fmt::join(frames, ";"));
}

TEST(PythonMemory, GivesFunctionsAndLines) {
  MadeUpPython python;
  EXPECT_EQ(stack_in(python), "");
  python.push(python.add_code("main", 10));
  python.push(python.add_code("parse", 20));
  EXPECT_EQ(stack_in(python), "main:11;parse:21");
}

TEST(PythonMemory, KeepsAFrameThatTakesLongToEnd) {
  MadeUpPython python;
  python.push(python.add_code("main", 10));
  python.push(python.add_code("parse", 20), MadeUpPython::finish);
  EXPECT_EQ(stack_in(python), "main:11;parse:22");
}

TEST(PythonMemory, ThatMakesNoSenseGivesNoStack) {
  const auto after = [](const std::function<void(MadeUpPython&, u64 code, u64 frame)>& damage) {
    MadeUpPython python;
    python.push(python.add_code("main", 10));
    const u64 code = python.add_code("parse", 20);
    damage(python, code, python.push(code));
    return stack_in(python);
  };
  const Layout layout = MadeUpPython().layout;
  const auto in_frame = [&](u64 offset, u64 value) {
    return after([=](MadeUpPython& python, u64, u64 frame) { python.set(frame + offset, value); });
  };
  const auto in_code = [&](u64 offset, u64 value) {
    return after([=](MadeUpPython& python, u64 code, u64) { python.set(code + offset, value); });
  };
  EXPECT_EQ(in_frame(layout.frame.previous, 0), "nothing");
  EXPECT_EQ(in_frame(layout.frame.previous, ~u64{0}), "nothing");
  EXPECT_EQ(in_frame(layout.frame.instruction, MadeUpPython::base), "nothing");
  EXPECT_EQ(in_code(layout.object.type, 1), "nothing");
  EXPECT_EQ(in_code(layout.object.size(), u64{1} << 63), "nothing");
  EXPECT_EQ(in_code(layout.code.name, 8), "nothing");
  EXPECT_EQ(after([&](MadeUpPython& python, u64, u64 frame) {
              python.set(frame + layout.frame.previous, frame);
            }),
            "nothing");
}

TEST(PythonMemory, WithACycleOfThreadsIsReadOnlySoFar) {
  MadeUpPython python;
  python.set(python.thread + python.layout.thread.next, python.thread);
  const MemoryInBytes memory(MadeUpPython::base, python.bytes);
  const ThreadStates states = ThreadStates::of({memory, python.layout, MadeUpPython::base});
  ASSERT_EQ(states.list.size(), ThreadStates::most);
  EXPECT_EQ(states.list.front().inner_tid, MadeUpPython::tid);
}

TEST(PythonLines, FollowEachKindOfEntry) {
  // The same line, two lines on, none, 3 back with columns, and 100 on.
  const ByteBuffer table{0x81, 0x05, 0xe0, 4, 9, 0xf8, 0xf0, 7, 0, 1, 2, 0xe8, 0x48, 3};
  EXPECT_THAT(decode_line_table(table, 10, 7), ElementsAre(10, 10, 12, 12, 9, 109, 0));
}

TEST(PythonLayout, ThatIsNotKnownSaysWhy) {
  EXPECT_THAT(layout_of(0x031000f0, {}).miss().reason, HasSubstr("Python 3.16"));
  EXPECT_THAT(layout_of(0x030f00b1, {}).miss().reason, HasSubstr("preview"));
  ByteBuffer description(1024, 0xff);
  std::ranges::copy(bytes_of("xdebugpy"), description.begin());
  EXPECT_THAT(layout_of(0x030d00f0, description).miss().reason, HasSubstr("makes no sense"));
}

}  // namespace hotline::test::python_memory_test
