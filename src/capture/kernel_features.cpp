#include "capture/kernel_features.h"

#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include "base/path_in_root.h"
#include "base/process_memory.h"
#include "capture/system/exit_notifier.h"

namespace hotline::capture {
namespace {

struct KernelFeature {
  const char* name;
  bool is_present;
  const char* since;
  const char* cost;
};

bool can_read_own_memory() {
  u8 byte = 0;
  return read_process_memory(getpid(), std::bit_cast<u64>(&byte), {&byte, 1}) == 1;
}

}  // namespace

std::vector<Ability> kernel_features(const Permissions& permissions) {
  const auto features = std::to_array<KernelFeature>({
      {"process_vm_readv", can_read_own_memory(), "3.2",
       "Python and Java have no names of their own, locks no holders, and stacks end at 64 KB"},
      {"attr.ksymbol", permissions.reports_bpf_programs, "5.1", "BPF programs have no names"},
      {"pidfd_open", kernel_has_pidfd_open(), "5.3", "a thread waits instead, and nothing is lost"},
      {"openat2", kernel_has_openat2(), "5.6",
       "hotline keeps paths inside containers by itself, and nothing is lost"},
      {"attr.build_id", permissions.reports_build_ids, "5.12",
       "a program that is replaced or deleted as soon as it has run may have no names"},
      {"WEIGHT_STRUCT", permissions.packs_weights, "5.12", "-W gives no instruction latency"},
      {"PERF_FORMAT_LOST", permissions.counts_losses, "6.0",
       "hotline asks each full ring for its last losses, and warns if it cannot"},
  });
  std::vector<Ability> missing;
  for (const KernelFeature& feature : features) {
    if (feature.is_present) continue;
    missing.push_back(
        {feature.name, false,
         fmt::format("missing or refused (Linux {}): {}", feature.since, feature.cost)});
  }
  if (!missing.empty()) return missing;
  return {{"Kernel features", true, "every system call and attribute that hotline uses"}};
}

}  // namespace hotline::capture
