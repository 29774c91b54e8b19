#include "runtime/python/thread_states.h"

#include <algorithm>

namespace hotline::runtime::python {
namespace {

constexpr size_t most_interpreters = 64;

u64 gil_of(const Image& image, u64 interpreter) {
  const Layout& layout = image.layout;
  if (layout.is_free_threaded) return 0;
  if (layout.runtime.gil != 0) return image.runtime + layout.runtime.gil;
  return image.memory.read<u64>(interpreter + layout.interpreter.gil).value_or(0);
}

void add_threads_of(const Image& image, u64 interpreter, u64 newest,
                    std::vector<ThreadState>& list) {
  const auto& layout = image.layout.thread;
  const u64 gil = gil_of(image, interpreter);
  const size_t first = list.size();
  ByteBuffer bytes(std::max({layout.next, layout.interpreter, layout.native_id}) + sizeof(u64));
  for (u64 state = newest; state != 0 && list.size() < ThreadStates::most;
       state = load<u64>(&bytes[layout.next])) {
    if (!image.memory.read_all(state, bytes) ||
        load<u64>(&bytes[layout.interpreter]) != interpreter) {
      break;
    }
    list.push_back({state, load<i32>(&bytes[layout.native_id]), interpreter, gil});
  }
  std::ranges::reverse(std::span(list).subspan(first));
}

}  // namespace

ThreadStates ThreadStates::of(const Image& image) {
  const Layout& layout = image.layout;
  ThreadStates states;
  const auto head_at = [&](u64 address) {
    return states.heads.emplace_back(address, image.memory.read<u64>(address).value_or(0)).second;
  };
  for (u64 interpreter = head_at(image.runtime + layout.runtime.interpreters);
       interpreter != 0 && states.heads.size() <= most_interpreters;
       interpreter = image.memory.read<u64>(interpreter + layout.interpreter.next).value_or(0)) {
    add_threads_of(image, interpreter, head_at(interpreter + layout.interpreter.threads),
                   states.list);
  }
  return states;
}

bool ThreadStates::has_newcomers(const Image& image) const {
  return heads.empty() || std::ranges::any_of(heads, [&](const std::pair<u64, u64>& head) {
           return image.memory.read<u64>(head.first).value_or(0) != head.second;
         });
}

Gil Gil::at(const Image& image, u64 address) {
  return address != 0 ? image.memory.read<Gil>(address).value_or(Gil()) : Gil();
}

bool is_collecting(const Image& image, const ThreadState& state) {
  return image.memory.read<i32>(state.interpreter + image.layout.interpreter.is_collecting) == 1 &&
         Gil::at(image, state.gil).holder() == state.address;
}

}  // namespace hotline::runtime::python
