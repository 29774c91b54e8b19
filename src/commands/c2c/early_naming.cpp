#include "commands/c2c/early_naming.h"

#include "binary/debug_info.h"
#include "binary/types/library_code.h"
#include "sharing/traits.h"

namespace hotline::commands::c2c {
namespace {

constexpr u64 samples_to_go_by = 10'000;

void read_debug_information(const binary::Module& module, FileOffset code) {
  const std::optional<ElfAddress> address = module.address_of(code);
  if (!address || binary::is_runtime_library(module) || module.source_at(*address).empty()) return;
  if (const binary::DebugInfo* info = module.debug_info()) info->session().scopes_at(*address);
}

}  // namespace

void EarlyNaming::on_sample(const profile::Sample& sample) {
  if (++samples_ < samples_to_go_by) {
    if (sharing::traits_of(sample.fields.data_source, true).has_any(sharing::any_snoop)) {
      contending_.insert(sample.leaf());
    }
  } else if (samples_ == samples_to_go_by) {
    reader_ = std::jthread([this](const std::stop_token& stop) {
      for (const profile::Frame& frame : contending_) {
        if (stop.stop_requested()) return;
        read_debug_information((*modules_)[frame.module], frame.offset);
      }
    });
  }
}

}  // namespace hotline::commands::c2c
