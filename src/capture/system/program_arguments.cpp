#include "capture/system/program_arguments.h"

#include <fmt/format.h>

#include "base/file.h"
#include "base/flat_map.h"
#include "capture/system/system_files.h"
#include "records/encoder.h"

namespace hotline::capture {

std::string arguments_of(i32 pid, std::string_view name) {
  constexpr size_t most_bytes = 8192;
  const Lookup<Descriptor> file = open_regular_file(fmt::format("/proc/{}/cmdline", pid));
  if (!file) return {};
  ByteBuffer bytes(most_bytes);
  bytes.resize(read_at(*file, 0, bytes));
  // A server that sets its title fills the rest with zeros.
  while (!bytes.empty() && bytes.back() == 0) bytes.pop_back();
  return !bytes.empty() && thread_name(pid, pid) == name ? std::string(text_of(bytes)) + '\0' : "";
}

records::Batch ProgramArguments::add_to(records::Batch batch) {
  rewritten_.clear();
  // Of several execs in one process, /proc knows only the last.
  FlatSet<i32> described;
  for (size_t index = batch.size(); index-- > 0;) {
    if (batch[index].type() != records::RecordType::comm) continue;
    records::CommRecord comm = records::decode_comm(batch[index]);
    if (!comm.exec || !described.insert(comm.pid).second) continue;
    if (rewritten_.empty()) batch_.assign(batch.begin(), batch.end());
    const std::string arguments = arguments_of(comm.pid, comm.name);
    comm.arguments = arguments;
    records::Encoder(tracking_, rewritten_.emplace_back())
        .comm(comm, decoder_.decode_sample_id(batch[index]));
    batch_[index] = records::Record(rewritten_.back().data());
  }
  return rewritten_.empty() ? batch : batch_;
}

}  // namespace hotline::capture
