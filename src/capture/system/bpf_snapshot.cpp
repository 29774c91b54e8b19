#include "capture/system/bpf_snapshot.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/system/btf_names.h"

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

template <typename Info>
bool ask_about(const Descriptor& object, Info& info) {
  bpf_attr request = empty_bpf_request();
  request.info = {static_cast<u32>(object.get()), sizeof info, reinterpret_cast<u64>(&info)};
  return call_bpf(BPF_OBJ_GET_INFO_BY_FD, request) == 0;
}

ByteBuffer read_btf(u32 btf_id) {
  bpf_attr request = empty_bpf_request();
  request.btf_id = btf_id;
  const Descriptor object(call_bpf(BPF_BTF_GET_FD_BY_ID, request));
  bpf_btf_info sizes{};
  if (!ask_about(object, sizes)) return {};
  ByteBuffer btf(sizes.btf_size);
  bpf_btf_info content{.btf = reinterpret_cast<u64>(btf.data()), .btf_size = sizes.btf_size};
  return ask_about(object, content) ? btf : ByteBuffer();
}

// The program's own name is cut to 15 characters, and its subroutines have none. So, as in
// kallsyms, the names come from its BTF where it has any.
std::vector<std::string> bpf_function_names(const bpf_prog_info& program,
                                            std::span<const bpf_func_info> functions) {
  const ByteBuffer btf = program.btf_id != 0 ? read_btf(program.btf_id) : ByteBuffer();
  std::vector<std::string> names;
  if (!btf.empty()) {
    const std::vector<std::string_view> types = btf_names(btf);
    for (const bpf_func_info& function : functions) {
      names.emplace_back(function.type_id < types.size() ? types[function.type_id] : "");
    }
  }
  if (names.empty()) names.emplace_back(program.name);
  return names;
}

void describe_bpf_program(u32 program_id, records::Encoder& output, const records::SampleId& id) {
  bpf_attr request = empty_bpf_request();
  request.prog_id = program_id;
  const Descriptor program(call_bpf(BPF_PROG_GET_FD_BY_ID, request));

  constexpr u32 most_functions = 256;
  std::array<u64, most_functions> starts{};
  std::array<u32, most_functions> sizes{};
  std::array<std::array<u8, BPF_TAG_SIZE>, most_functions> tags{};
  std::array<bpf_func_info, most_functions> functions{};
  bpf_prog_info info{};
  info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_prog_tags = most_functions;
  info.nr_func_info = most_functions;
  info.func_info_rec_size = sizeof(bpf_func_info);
  info.func_info = reinterpret_cast<u64>(functions.data());
  info.jited_ksyms = reinterpret_cast<u64>(starts.data());
  info.jited_func_lens = reinterpret_cast<u64>(sizes.data());
  info.prog_tags = reinterpret_cast<u64>(tags.data());
  if (!ask_about(program, info)) return;
  const std::vector<std::string> names = bpf_function_names(
      info, std::span(functions).first(std::min(info.nr_func_info, most_functions)));

  for (u32 index = 0; index < std::min(info.nr_jited_ksyms, most_functions); ++index) {
    if (starts[index] == 0 || sizes[index] == 0) continue;
    std::string name = fmt::format("bpf_prog_{:02x}", fmt::join(tags[index], ""));
    if (index < names.size() && !names[index].empty()) name += "_" + names[index];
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
