#include "capture/system/bpf_snapshot.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

namespace hotline::capture {
namespace {

// The kernel insists that the rest of the union is zero.
bpf_attr empty_bpf_request() {
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  return request;
}

int call_bpf(bpf_cmd command, bpf_attr& request) {
  return static_cast<int>(syscall(SYS_bpf, command, &request, sizeof request));
}

void describe_bpf_program(u32 program_id, records::Encoder& output, const records::SampleId& id) {
  bpf_attr request = empty_bpf_request();
  request.prog_id = program_id;
  const Descriptor program(call_bpf(BPF_PROG_GET_FD_BY_ID, request));

  constexpr u32 most_functions = 256;
  std::array<u64, most_functions> starts{};
  std::array<u32, most_functions> sizes{};
  std::array<std::array<u8, BPF_TAG_SIZE>, most_functions> tags{};
  bpf_prog_info info{};
  info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_prog_tags = most_functions;
  info.jited_ksyms = reinterpret_cast<u64>(starts.data());
  info.jited_func_lens = reinterpret_cast<u64>(sizes.data());
  info.prog_tags = reinterpret_cast<u64>(tags.data());
  request = empty_bpf_request();
  request.info = {static_cast<u32>(program.get()), sizeof info, reinterpret_cast<u64>(&info)};
  if (call_bpf(BPF_OBJ_GET_INFO_BY_FD, request) != 0) return;

  for (u32 index = 0; index < std::min(info.nr_jited_ksyms, most_functions); ++index) {
    if (starts[index] == 0 || sizes[index] == 0) continue;
    // As in kallsyms, except that the program's name is cut short, and its subroutines have none.
    std::string name = fmt::format("bpf_prog_{:02x}", fmt::join(tags[index], ""));
    if (index == 0 && info.name[0] != '\0') name += fmt::format("_{}", info.name);
    output.ksymbol({.start = ProcessAddress(starts[index]),
                    .size = sizes[index],
                    .kind = PERF_RECORD_KSYMBOL_TYPE_BPF,
                    .name = name},
                   id);
  }
}

}  // namespace

void describe_bpf_programs(records::Encoder& output, const records::SampleId& id) {
  for (u32 last = 0;;) {
    bpf_attr request = empty_bpf_request();
    request.start_id = last;
    if (call_bpf(BPF_PROG_GET_NEXT_ID, request) != 0) return;
    last = request.next_id;
    describe_bpf_program(last, output, id);
  }
}

}  // namespace hotline::capture
