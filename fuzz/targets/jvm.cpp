// The memory of a JVM: its tables, code, methods and stacks.

#include "fuzz/targets/targets.h"
#include "tests/support/jvm_walk.h"

namespace hotline::fuzz {

void fuzz_jvm(Bytes input) {
  namespace jvm = runtime::jvm;
  const test::JvmImage image(input);
  Lookup<jvm::Layout> layout = jvm::read_layout(image, test::JvmImage::symbols());
  if (!layout) return require(!layout.miss().reason.empty());
  layout->describes_all_instructions = input.size() % 2 != 0;
  const binary::RuntimeModule java(binary::ModuleId{}, binary::Language::java);
  jvm::Meanings meanings(java);
  jvm::FrameWalker walker(image, *layout, meanings);
  if (!walker.find_code()) return;

  const auto require_names = [&](u32 meaning) {
    for (const u64 line : meanings.lines_of(meaning)) {
      const binary::Symbol* function = java.function_at(ElfAddress(line));
      require(function != nullptr && !function->linkage_name.empty());
    }
  };
  // At the later time, all that is remembered is checked again.
  for (const u64 time : {u64{0}, UINT64_MAX}) {
    for (size_t thread = 0; thread < test::JvmImage::thread_count; ++thread) {
      for (const auto& crossing : test::walk_jvm_thread(walker, image, thread, time)) {
        require_names(crossing.meaning);
        if (walker.hides_caller(crossing.return_address)) {
          require_names(walker.meaning_at(crossing.return_address, false, time));
        }
      }
    }
  }
}

}  // namespace hotline::fuzz
