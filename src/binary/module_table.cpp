#include "binary/module_table.h"

#include <limits>

#include "binary/kernel/kernel_modules.h"
#include "binary/module_list.h"
#include "binary/simple_modules.h"
#include "binary/user/user_modules.h"

namespace hotline::binary {

struct ModuleTable::State {
  State(SymbolOptions options, SampledMachine machine, Notices& notices)
      : context(std::move(options), std::move(machine), notices) {}

  Context context;
  ModuleList modules;
  UserModules user{modules, context};
  KernelModules host{modules, context, false};
  KernelModules guest{modules, context, true};
};

ModuleTable::ModuleTable(SymbolOptions options, SampledMachine machine, Notices& notices)
    : state_(std::make_unique<State>(std::move(options), std::move(machine), notices)) {
  state_->modules.add<BareModule>(
      "[unknown]", "[unknown]", Diagnosis{.reason = "no mapping was recorded at these addresses"});
  const Symbol everywhere{ElfAddress(0), std::numeric_limits<u64>::max(), "[truncated]"};
  state_->modules.add<OneFunctionModule>(ModuleKind::marker, "[truncated]", "[truncated]",
                                         everywhere);
}

ModuleTable::~ModuleTable() = default;

const Module& ModuleTable::operator[](ModuleId id) const { return state_->modules[id]; }

std::vector<const Module*> ModuleTable::all() const {
  std::vector<const Module*> modules(state_->modules.size());
  for (u32 index = 0; index < modules.size(); ++index) modules[index] = &(*this)[ModuleId{index}];
  return modules;
}

u64 ModuleTable::names_version() const {
  state_->user.jit().catch_up();
  return state_->context.names_version;
}

Placement ModuleTable::add_user_mapping(const MappedFile& file) { return state_->user.add(file); }

Placement ModuleTable::add_kernel_mapping(const MappedFile& file, bool guest) {
  return {(guest ? state_->guest : state_->host).add(file), FileOffset(file.start.value)};
}

Placement ModuleTable::add_kernel_symbol(ProcessAddress start, u64 size, std::string_view name) {
  return {state_->host.add_symbol(start, size, name), FileOffset(start.value)};
}

ModuleId ModuleTable::guest_kernel() { return state_->guest.image(); }

Location ModuleTable::locate_jit_code(Location location, u64 time) {
  return state_->user.jit().locate(location, time);
}

void ModuleTable::end_process(i32 pid) { state_->user.end_process(pid); }

}  // namespace hotline::binary
