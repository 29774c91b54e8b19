#include "binary/module_table.h"

#include <deque>
#include <limits>

#include "archive/reader.h"
#include "binary/kernel/kernel_modules.h"
#include "binary/module_list.h"
#include "binary/runtime_module.h"
#include "binary/simple_modules.h"
#include "binary/user/user_modules.h"
#include "binary/wait_module.h"

namespace hotline::binary {

struct ModuleTable::State {
  // Gives one machine's mappings their modules.
  struct Placer {
    ModuleList& modules;
    const Context& context;
    UserModules user{modules, context};
    KernelModules host{modules, context, false};
    KernelModules guest{modules, context, true};

    Placer(ModuleList& list, const Context& machine) : modules(list), context(machine) {}
  };

  State(SymbolOptions chosen, Notices& sink) : options(std::move(chosen)), notices(sink) {}

  SymbolOptions options;
  Notices& notices;
  std::deque<Context> contexts;
  ModuleList modules;
  std::deque<Placer> placers;
  Placer* selected = nullptr;
};

ModuleTable::ModuleTable(SymbolOptions options, SampledMachine machine, Notices& notices)
    : ModuleTable(std::move(options), notices) {
  select_machine(add_machine(std::move(machine)));
}

ModuleTable::ModuleTable(SymbolOptions options, Notices& notices)
    : state_(std::make_unique<State>(std::move(options), notices)) {
  state_->modules.add<BareModule>(
      "[unknown]", "[unknown]", Diagnosis{.reason = "no mapping was recorded at these addresses"});
  for (const char* name : {"[truncated]", "[running, not sampled]", "[waiting for a CPU]",
                           "[blocked, stack not seen]"}) {
    const Symbol everywhere{ElfAddress(0), std::numeric_limits<u64>::max(), name};
    state_->modules.add<OneFunctionModule>(ModuleKind::marker, name, name, everywhere);
  }
  state_->modules.add<WaitModule>();
  for (u8 language = 0; language < language_count; ++language) {
    state_->modules.add<RuntimeModule>(Language{language});
  }
}

const RuntimeModule& ModuleTable::runtime(Language language) const {
  static_assert(runtimes.size() == language_count);
  return static_cast<const RuntimeModule&>((*this)[runtimes[static_cast<size_t>(language)]]);
}

FileOffset ModuleTable::wait_named(std::string name) const {
  return static_cast<const WaitModule&>((*this)[waits]).offset_named(std::move(name));
}

ModuleTable::~ModuleTable() = default;

u32 ModuleTable::add_machine(SampledMachine machine) {
  state_->contexts.emplace_back(state_->options, std::move(machine), state_->notices);
  state_->placers.emplace_back(state_->modules, state_->contexts.back());
  const Context& context = state_->contexts.back();
  if (const auto& archived = context.machine.archive) {
    for (const std::string_view file : archived->names_in(archive::section::sources)) {
      for (u8 language = 0; language < language_count; ++language) {
        runtime(Language{language}).note_root(file, context.source_root(file));
      }
    }
  }
  return state_->placers.size() - 1;
}

void ModuleTable::select_machine(u32 number) { state_->selected = &state_->placers[number]; }

const SymbolOptions& ModuleTable::options() const { return state_->options; }

const Module& ModuleTable::operator[](ModuleId id) const { return state_->modules[id]; }

std::vector<const Module*> ModuleTable::all() const {
  std::vector<const Module*> modules;
  for (u32 index = 0, count = ids_used(); index < count; ++index) {
    const Module& module = (*this)[ModuleId{index}];
    if (module.id() == ModuleId{index}) modules.push_back(&module);
  }
  return modules;
}

u32 ModuleTable::ids_used() const { return state_->modules.size(); }

ModuleSet ModuleTable::retire_all_but(ModuleSet in_use) {
  UserModules& user = state_->selected->user;
  user.jit().mark_running(in_use);
  ModuleSet retired;
  for (const Module* module : all()) {
    const bool is_of_a_process =
        module->kind() == ModuleKind::file || module->kind() == ModuleKind::jit;
    if (is_of_a_process && !in_use.contains(module->id())) retired.insert(module->id());
  }
  user.forget(retired);
  for (const ModuleId id : retired) state_->modules.remove(id);
  return retired;
}

u64 ModuleTable::names_version() const {
  u64 version = 0;
  for (State::Placer& placer : state_->placers) {
    placer.user.jit().catch_up();
    version += placer.context.names_version;
  }
  return version;
}

Placement ModuleTable::add_user_mapping(const MappedFile& file) {
  return state_->selected->user.add(file);
}

Placement ModuleTable::add_kernel_mapping(const MappedFile& file, bool guest) {
  return {(guest ? state_->selected->guest : state_->selected->host).add(file),
          FileOffset(file.start.value)};
}

Placement ModuleTable::add_kernel_symbol(ProcessAddress start, u64 size, std::string_view name) {
  return {state_->selected->host.add_symbol(start, size, name), FileOffset(start.value)};
}

ModuleId ModuleTable::guest_kernel() { return state_->selected->guest.image(); }

Location ModuleTable::locate_jit_code(Location location, u64 time) {
  return state_->selected->user.jit().locate(location, time);
}

void ModuleTable::end_process(i32 pid) { state_->selected->user.end_process(pid); }

}  // namespace hotline::binary
