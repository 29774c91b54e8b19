// The memory of a Python process, by each layout. From 3.13 the bytes describe that too.

#include "fuzz/targets/targets.h"
#include "runtime/python/stack_reader.h"
#include "runtime/python/thread_states.h"
#include "tests/support/memory_in_bytes.h"

namespace hotline::fuzz {

void fuzz_python(Bytes input) {
  namespace python = runtime::python;
  constexpr u64 base = 0x10000;
  constexpr u64 code_type = 0xc0de;
  constexpr size_t most_threads_read = 4;
  const test::MemoryInBytes memory(base, input);
  const binary::RuntimeModule module({}, binary::Language::python);
  for (u32 minor = 11; minor <= 15; ++minor) {
    const Lookup<python::Layout> layout = python::layout_of(0x030000f0 | minor << 16, input);
    if (!layout) continue;
    const python::Image image{memory, *layout, base, code_type};
    python::CodeObjects codes(image, [&](auto function) { return module.add(function); });
    python::StackReader reader(image, codes);
    const python::ThreadStates states = python::ThreadStates::of(image);
    require(!states.has_newcomers(image));
    for (const python::ThreadState& state :
         std::span(states.list).first(std::min(states.list.size(), most_threads_read))) {
      python::is_collecting(image, state);
      for (const python::PythonFrame& frame :
           reader.read(state.address).value_or(python::PythonStack()).frames) {
        require(module.function_at_offset(module.line_in(frame.function, frame.line).offset) !=
                nullptr);
      }
    }
  }
}

}  // namespace hotline::fuzz
