#include "binary/kernel/sampled_kernel.h"

#include <array>

#include "base/parallel.h"
#include "binary/cache_layout.h"
#include "binary/kernel/kallsyms_index.h"
#include "binary/kernel/running_kernel.h"

namespace hotline::binary {
namespace {

constexpr std::string_view addresses_hidden = "Its addresses are hidden from this user";

// A short report of user code must not wait at its end for a list that it never used.
Lookup<std::shared_ptr<const Kallsyms>> read_unless_stopped(const Place& place,
                                                            const std::stop_token& stop) {
  constexpr size_t largest_size = 1 << 30;
  const Lookup<Descriptor> file = open_kallsyms(place);
  if (!file) return file.miss();
  // The kernel is slow to print it, and so goes on with one block while the other is parsed.
  constexpr size_t block_size = 256 << 10;
  std::array blocks{Blob(block_size), Blob(block_size)};
  size_t size = 0;
  size_t coming = 0;
  AsyncTask reading;
  const auto read_next = [&] { coming = read_at(*file, size, blocks.back().writable()); };
  read_next();
  auto list = std::make_shared<const Kallsyms>([&] {
    reading.wait();
    if (coming == 0 || stop.stop_requested() || size > largest_size) return std::string_view();
    std::swap(blocks.front(), blocks.back());
    const Bytes piece = blocks.front().bytes().first(std::exchange(coming, 0));
    size += piece.size();
    reading.start(read_next);
    return text_of(piece);
  });
  if (stop.stop_requested()) return Miss{"No longer needed"};
  if (size > largest_size) return Miss{"It is larger than 1 GiB"};
  return list;
}

}  // namespace

Lookup<Descriptor> open_kallsyms(const Place& place) {
  return place.root.is_ours() ? open_regular_file(place.path) : place.open();
}

SampledKernel::SampledKernel(KernelIdentity identity, std::shared_ptr<const Kallsyms> chosen,
                             const Context& context)
    : identity_(std::move(identity)), chosen_(std::move(chosen)), context_(context) {
  if (context.machine.live && !identity_.is_guest) identity_.build_id = running_kernel_build_id();
}

void SampledKernel::start_reading_kallsyms() {
  if (context_.options.preload_kernel && !chosen_ && identity_.anchor_address != 0 &&
      usable_cpus() > 1 && may_be_running()) {
    early_reader_.wait();
    early_reader_.start([this] { own_functions(); });
  }
}

const FoundKallsyms& SampledKernel::kallsyms() const {
  return kallsyms_.get([this] { return find_kallsyms(); });
}

const FoundKallsyms& SampledKernel::own_functions() const {
  const FoundKallsyms& indexed = indexed_.get([this] { return read_index(); });
  return indexed.list ? indexed : kallsyms();
}

// A live run also names the code that has no mapping, which only the whole list has.
FoundKallsyms SampledKernel::read_index() const {
  constexpr u64 largest_index = 256 << 20;
  if (chosen_ || identity_.is_guest || identity_.build_id.empty() || context_.machine.live)
    return {};
  const Lookup<Descriptor> file =
      context_.cached_file(identity_.build_id, cache_entry::kallsyms_index).open();
  if (!file) return {};
  Blob index(std::min(FileStamp::of(*file).size, largest_index));
  if (read_at(*file, 0, index.writable()) != index.size()) return {};
  std::shared_ptr<const Kallsyms> list = decode_kallsyms_index(std::move(index));
  const std::optional<u64> shift = list ? shift_from(*list) : std::nullopt;
  return shift ? FoundKallsyms{.list = std::move(list), .shift = *shift} : FoundKallsyms();
}

FoundKallsyms SampledKernel::find_kallsyms() const {
  if (chosen_) {
    return {.list = chosen_,
            .shift = shift_from(*chosen_).value_or(0),
            .place = {.path = context_.options.kallsyms}};
  }
  if (identity_.is_guest) {
    return {.failure = {.reason = "the guest's symbols were not given",
                        .remedy = "copy /proc/kallsyms from the guest, and name it with "
                                  "--guestkallsyms"}};
  }
  FileSearch search;
  FoundKallsyms running;
  if (may_be_running()) {
    running = try_kallsyms({.path = running_kallsyms}, search);
    running.is_running_kernel = true;
    // With no build id to compare, only a kernel that has not moved is surely the same.
    if (running.shift != 0 && identity_.build_id.empty()) running.list = nullptr;
    if (running.list && running.shift == 0) return running;
  }
  if (search.searched().empty()) search.note(running_kallsyms, "Another kernel is running");
  if (!identity_.build_id.empty()) {
    const Place copy = context_.cached_file(identity_.build_id, cache_entry::kallsyms);
    FoundKallsyms cached = try_kallsyms(copy, search);
    // The list of the sampled boot also knows where its modules were.
    if (cached.list && (cached.shift == 0 || !running.list)) return cached;
  }
  if (running.list) return running;
  return explain_missing_kallsyms(search);
}

FoundKallsyms SampledKernel::explain_missing_kallsyms(const FileSearch& search) const {
  if (search.searched().front().ends_with(addresses_hidden)) {
    return {.is_hidden = true,
            .failure = {"the kernel hides its addresses from this user", search.searched(),
                        "run as root, with kernel.kptr_restrict at 1 or less, or set it to 0 and "
                        "kernel.perf_event_paranoid to 1 or less"}};
  }
  if (!identity_.anchor.empty() && identity_.anchor_address == 0) {
    return {.failure = {
                "the kernel hid its addresses from the recorder", search.searched(),
                "name a copy of /proc/kallsyms that root took during that boot with --kallsyms"}};
  }
  return {.failure = {"the sampled kernel's symbols are not at hand", search.searched(),
                      "name its vmlinux with -k, or a copy of its /proc/kallsyms with --kallsyms"}};
}

FoundKallsyms SampledKernel::try_kallsyms(const Place& place, FileSearch& search) const {
  const std::string path = place.describe();
  const auto read = read_unless_stopped(place, no_longer_needed_.get_token());
  if (!read) {
    search.note(path, read.miss().reason);
    return {};
  }
  std::shared_ptr<const Kallsyms> list = *read;
  const bool is_current = context_.machine.live && path == running_kallsyms;
  const std::optional<u64> shift = is_current ? 0 : shift_from(*list);
  if (list->is_hidden()) {
    search.note(path, addresses_hidden);
  } else if (!shift) {
    search.note(path, "The recording does not say where the kernel was");
  } else {
    return {.list = std::move(list), .shift = *shift, .place = place};
  }
  return {};
}

std::optional<u64> SampledKernel::shift_from(const Kallsyms& list) const {
  const std::optional<u64> listed = list.address_of_anchor(identity_.anchor);
  if (!listed || identity_.anchor_address == 0) return std::nullopt;
  return identity_.anchor_address - *listed;
}

bool SampledKernel::may_be_running() const {
  if (identity_.is_guest) return false;
  return identity_.build_id.empty() ? context_.has_local_release()
                                    : identity_.build_id == running_kernel_build_id();
}

Lookup<ByteBuffer> SampledKernel::read_memory(u64 address, u64 size) const {
  const bool is_same_boot = kallsyms().is_running_kernel && kallsyms().shift == 0;
  if (!is_same_boot && !(context_.machine.live && !identity_.is_guest)) {
    return Miss{"/proc/kcore: Another kernel, or another boot, was sampled"};
  }
  return read_running_kernel(address, size);
}

}  // namespace hotline::binary
