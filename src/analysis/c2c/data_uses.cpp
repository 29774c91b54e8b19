#include "analysis/c2c/data_uses.h"

#include "binary/types/library_code.h"
#include "sharing/line_identity.h"

namespace hotline::analysis::c2c {
namespace {

DataUse use_without_name(const std::string& reason) { return {reason, reason}; }

DataUse use_at(Placement placement) {
  placement.is_indexed = true;
  const DataName name = *name_near(placement, 0, 0);
  DataUse use{name.type, name.field};
  const binary::Part part = *placement.part();
  for (const auto& [type, start] : part.structures) {
    use.type = type->structure_name();
    use.places.emplace_back(type, static_cast<u64>(placement.offset) - start);
  }
  if (use.type.empty()) use.type = "(unnamed type)";
  return use;
}

class DataLabeller final : public profile::SampleDeriver {
 public:
  DataLabeller(const records::RunDescription& run, const binary::ModuleTable& modules)
      : modules_(modules), uses_(run, modules) {}

  void derive(profile::Sample& sample, records::SampleRecord& /*fields*/) override {
    const DataUse use = uses_.use_of(sample);
    sample.labels[profile::Label::data] = {std::ssize(use.type),
                                           modules_.keep(use.type + use.field)};
  }

 private:
  const binary::ModuleTable& modules_;
  DataUseFinder uses_;
};

}  // namespace

sharing::Finding DataUseFinder::access_of(const profile::Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  const records::Event& event = run_.events[fields.event];
  if (event.attr.type == PERF_TYPE_BREAKPOINT) return accesses_.after_hit(sample);
  if (sharing::is_timer_event(event)) return accesses_.after_tick(sample);
  if (fields.data_address.value == 0) return {sharing::Finding::Kind::unresolved};
  return {.kind = sharing::Finding::Kind::found,
          .instruction = sample.leaf().offset,
          .address = fields.data_address,
          .writes = sharing::traits_of(fields.data_source, true).has(sharing::Trait::store)};
}

Chain DataUseFinder::chain_of(const profile::Sample& sample, const sharing::Finding& access) const {
  constexpr size_t frames_with_types = 4;
  Chain chain;
  size_t counted = 0;
  for (const auto& [frame, address] : sample.stack) {
    chain.push_back(frame);
    if (!binary::is_runtime_library(modules_[frame.module]) && ++counted == frames_with_types)
      break;
  }
  chain.front().offset = *access.instruction;
  return chain;
}

DataUse DataUseFinder::use_of(const profile::Sample& sample) {
  const bool is_tick = sharing::is_timer_event(run_.events[sample.fields.event]);
  if (is_tick && sample.fields.mode != records::CpuMode::user) return use_without_name("(kernel)");
  const sharing::Finding access = access_of(sample);
  if (access.kind == sharing::Finding::Kind::no_access) return use_without_name("(no access)");
  DataUse use = use_without_name("(unknown address)");
  if (!access.instruction) return use;

  const Chain chain = chain_of(sample, access);
  const process::AddressSpace& memory =
      sharing::is_kernel_address(access.address) ? sample.kernel : sample.thread.process->memory;
  const sharing::Witness witness = sharing::witness_of(sample, access);
  if (access.kind == sharing::Finding::Kind::unresolved) {
    // The code alone says which member `node = node->next` reads.
    if (const auto placement = namer_.pointed_to(chain, nullptr)) use = use_at(*placement);
  } else if (const auto byte =
                 namer_.global_at(sharing::anchor_in(memory, access.address), 0, chain)) {
    use = byte->placement ? use_at(*byte->placement) : DataUse{"(untyped global)", byte->name};
  } else if (const auto placement = namer_.pointed_to(chain, is_tick ? &witness : nullptr)) {
    use = use_at(*placement);
  } else {
    const bool is_in_frame = sharing::is_near_stack_pointer(sample, access.address);
    use = use_without_name(is_in_frame ? "(stack frame)" : "(unnamed data)");
  }
  use.writes = access.writes;
  return use;
}

std::unique_ptr<profile::SampleDeriver> make_data_labeller(const records::RunDescription& run,
                                                           const binary::ModuleTable& modules) {
  return std::make_unique<DataLabeller>(run, modules);
}

}  // namespace hotline::analysis::c2c
