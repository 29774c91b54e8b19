#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/encoder.h"
#include "records/run_description.h"

namespace hotline::capture {

// Where the kernel's code starts. Nullopt if its addresses are hidden from this user.
std::optional<ProcessAddress> kernel_text_start();

// The running kernel, or one of its modules.
struct KernelPart {
  std::string mapping_name;
  records::RecordedBuildId file;
  ProcessAddress start;
  u64 size = 0;
  FileOffset offset;
};

// The kernel first. Its mapping runs to the top of the address space, with the modules laid over
// it, because finding its end would mean reading all of kallsyms before the first screen.
std::vector<KernelPart> find_kernel_parts();

void describe_kernel_part(const KernelPart& part, records::Encoder& output,
                          const records::SampleId& id);

}  // namespace hotline::capture
