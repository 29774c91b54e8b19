#pragma once

#include <vector>

#include "isa/x86/address_recovery.h"
#include "profile/sample.h"
#include "sharing/access.h"
#include "sharing/code_reader.h"
#include "sharing/live_words.h"

namespace hotline::sharing {

// The access behind a sample.
struct Finding {
  enum class Kind : u8 { no_access, unresolved, found };

  Kind kind = Kind::no_access;
  std::optional<FileOffset> instruction;  // It may be known though the address is not.
  ProcessAddress address;
  u8 size = 0;
  bool reads = false;
  bool writes = false;
  // Its index is lost, but it reads a table of constants, for which nobody can contend.
  bool reads_constants = false;
  bool took_memory = false;  // The registers alone did not give the address.
  Vicinity vicinity;
};

bool has_general_registers(const records::Event& event);
// Whether the samples of `event` hold all that AccessFinder::after_tick needs.
bool is_timer_event(const records::Event& event);

// Whether the address is likely to be in the sampled function's own frame.
bool is_near_stack_pointer(const profile::Sample& sample, ProcessAddress address);

// Registers that the sample lacks are zero.
Witness witness_of(const profile::Sample& sample, const Finding& finding);

// Works out from a sample's code and registers which bytes it touched. For one thread.
class AccessFinder {
 public:
  explicit AccessFinder(const binary::ModuleTable& modules) : code_(modules) {}

  // For a timer sample in user code: the access that the thread was most likely waiting for.
  // Memory comes from the sample's stack copy, or else from `words`.
  Finding after_tick(const profile::Sample& sample, LiveWords* words = nullptr);

  // For a watchpoint hit: the write that set it off.
  Finding after_hit(const profile::Sample& sample);

  // For a hardware sample, which has all else. Zero if the instruction cannot be read.
  u8 size_at(const profile::Frame& instruction);

 private:
  // One way in which a thread may have come to the sampled instruction.
  struct Arrival {
    std::optional<u8> condition;                  // The flags must meet it.
    std::vector<isa::x86::KnownValue> constants;  // And the registers must hold these.
    bool loops_back = false;
    bool has_access = false;
    i32 distance = 0;  // From the sampled instruction to the accessing one.
    isa::x86::MemoryOperand operand;
    std::optional<isa::x86::AddressFormula> formula;
    Vicinity vicinity;
    bool keeps_base = false;
  };

  // What the code says about all samples at one address.
  struct Plan {
    bool readable = false;
    ElfAddress address;
    std::vector<Arrival> arrivals;
    Arrival above;                  // By falling out of the instruction before in memory.
    Arrival own;                    // The sampled instruction, which has yet to run.
    bool above_was_caught = false;  // A watchpoint has seen that instruction write.
  };

  static Arrival arrival_from(const isa::x86::Routine& routine, size_t from, size_t sampled,
                              const isa::x86::RoutineAt& routine_at);
  static bool is_possible(const Arrival& arrival, const records::Registers& registers);
  static Finding evaluate(const Plan& plan, const Arrival& arrival, const profile::Sample& sample,
                          ProcessAddress derived, LiveWords* words);
  Plan make_plan(const profile::Frame& frame);
  Plan& plan_for(const profile::Frame& frame);

  CodeReader code_;
  FlatMap<profile::Frame, Plan> plans_;
  FlatMap<profile::Frame, u8> sizes_;
};

}  // namespace hotline::sharing
