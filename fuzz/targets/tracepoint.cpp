// A tracepoint's format, printing its own text as the payload, whole and cut short.

#include "fuzz/targets/targets.h"
#include "text/tracepoint/print_format.h"

namespace hotline::fuzz {

void fuzz_tracepoint(Bytes input) {
  using namespace text::tracepoint;
  const KernelNames names{
      [](u64 address) { return KernelNames::Function{address % 2 == 0 ? "even" : "", 1}; },
      {{0, "none"}}};
  const PrintFormat format(text_of(input), input.size() % 2 == 0 ? 8 : 4);
  for (const Payload payload :
       {Payload{input}, Payload{clipped(input, input.size() / 2, 19), true}}) {
    require(format.print(payload, names).size() <= longest_text);
  }
}

}  // namespace hotline::fuzz
