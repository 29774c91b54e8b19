#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/parallel.h"
#include "binary/context.h"
#include "binary/file_search.h"
#include "binary/kernel/kallsyms.h"

namespace hotline::binary {

// What a recording says about a kernel. A kernel moves at each boot, so it gives the address that
// one symbol had.
struct KernelIdentity {
  bool is_guest = false;
  BuildId build_id;
  std::string anchor;      // "_text". Empty if none was recorded.
  u64 anchor_address = 0;  // Zero if it was hidden from the recorder.
};

struct FoundKallsyms {
  std::shared_ptr<const Kallsyms> list;  // Null if none fits.
  bool is_running_kernel = false;
  bool is_hidden = false;
  u64 shift = 0;  // A sampled address, less this, is an address of the list.
  Diagnosis failure;
  Place place;  // Where the list was read, if it was text.
};

// Unlike Place::open(), it also opens /proc/kallsyms.
Lookup<Descriptor> open_kallsyms(const Place& place);

// The kernel that was sampled, as its image and its modules need to know it. Any thread may call.
class SampledKernel {
 public:
  // `chosen` is the list that the user named, if any.
  SampledKernel(KernelIdentity identity, std::shared_ptr<const Kallsyms> chosen,
                const Context& context);
  ~SampledKernel() { no_longer_needed_.request_stop(); }

  const KernelIdentity& identity() const { return identity_; }
  const Context& context() const { return context_; }

  // The kernel takes some 50 ms to print its list, which can so pass while records are read.
  void start_reading_kallsyms();
  const FoundKallsyms& kallsyms() const;
  // The same, or sooner, a list that lacks the modules.
  const FoundKallsyms& own_functions() const;

  // The bytes that were at a sampled address, if the running kernel still has them there.
  Lookup<ByteBuffer> read_memory(u64 address, u64 size) const;

 private:
  FoundKallsyms find_kallsyms() const;
  FoundKallsyms read_index() const;
  FoundKallsyms try_kallsyms(const Place& place, FileSearch& search) const;
  FoundKallsyms explain_missing_kallsyms(const FileSearch& search) const;
  std::optional<u64> shift_from(const Kallsyms& list) const;
  bool may_be_running() const;

  KernelIdentity identity_;
  std::shared_ptr<const Kallsyms> chosen_;
  const Context& context_;
  Lazy<FoundKallsyms> kallsyms_;
  Lazy<FoundKallsyms> indexed_;
  std::stop_source no_longer_needed_;
  AsyncTask early_reader_;
};

}  // namespace hotline::binary
