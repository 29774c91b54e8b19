#include "unwind/return_path.h"

#include <algorithm>
#include <utility>

#include "unwind/calls.h"

namespace hotline::unwind {
namespace {

namespace x86 = isa::x86;

constexpr size_t most_steps_to_a_return = 20'000;
constexpr u64 code_window_size = 1024;
constexpr u64 longest_x86_instruction = 15;
constexpr size_t most_endings = 500'000;

}  // namespace

class ReturnPaths::Search {
 public:
  Search(ReturnPaths& known, const binary::Symbol* function) : known_(known), function_(function) {}

  // In a function with bounds, all its paths are followed, and must agree. That catches loops that
  // push. Compilers write no such thing, so elsewhere the first return will do.
  std::optional<Rule> run(ElfAddress next, CodePath start) {
    open_.push_back({next, std::move(start)});
    while (!open_.empty() && !is_contradicted_ && !(found_ && function_ == nullptr)) {
      Fork fork = std::move(open_.back());
      open_.pop_back();
      trail_.resize(fork.trail_size);
      follow(fork.next, fork.path);
    }
    return is_contradicted_ ? std::nullopt : found_;
  }

 private:
  struct Fork {
    ElfAddress next;
    CodePath path;
    size_t trail_size = 0;
  };

  struct Waypoint {
    ElfAddress address;
    u16 unchanged_registers = 0;
    bool is_above_start = false;  // The stack pointer is, so the frame may have been given up.
  };

  void follow(ElfAddress next, CodePath& path) {
    while (visit(next, path)) {
      const std::optional<x86::Step> step = decode(next);
      if (!step || step->stack_use >= x86::StackUse::trap) return;
      if (step->stack_use == x86::StackUse::ret) return take(path);
      if (is_dead_end(*step)) return;
      if (function_ == nullptr && step->transfer != x86::Transfer::none) {
        if (const auto ending = known_.endings_.find(next.value); ending != known_.endings_.end()) {
          path.end_with(*ending->second);
          return take(path);
        }
        const SymbolicValue stack = path.stack_pointer();
        trail_.push_back(
            {next, path.unchanged_registers(), stack.base != x86::rsp || stack.offset > 0});
      }
      path.run(*step);
      next = next + step->length;
      if (step->transfer == x86::Transfer::jump) {
        // An indirect jump is a tail call after an epilogue, and otherwise may be a switch.
        if (!step->destination && path.has_left_frame()) take(path);
        if (!step->destination) return;
        next = *step->destination;
        continue;
      }
      if (step->transfer == x86::Transfer::branch && step->destination) {
        open_.push_back({*step->destination, path, trail_.size()});
      }
      if (function_ != nullptr && next == function_->start + function_->size) path.leave_function();
    }
  }

  // With no bounds to go by, the path would run on into another function, such as its cold part.
  bool is_dead_end(const x86::Step& step) {
    return function_ == nullptr && step.transfer == x86::Transfer::call && step.destination &&
           known_.noreturn_.contains(*step.destination);
  }

  // False if the path need not be followed from here.
  bool visit(ElfAddress next, const CodePath& path) {
    const SymbolicValue stack = path.stack_pointer();
    const auto [earlier, is_new] = visited_.try_emplace(next.value, stack);
    if (!is_new && function_ != nullptr && function_->contains(next) && stack.is_address() &&
        stack.base == earlier->second.base && stack != earlier->second) {
      is_contradicted_ = true;
    }
    return is_new && visited_.size() < most_steps_to_a_return;
  }

  void take(const CodePath& path) {
    const std::optional<Rule> rule = path.rule();
    if (!rule) return;
    if (!found_) found_ = rule;
    is_contradicted_ |=
        rule->cfa_register == found_->cfa_register && rule->cfa_offset != found_->cfa_offset;
    if (const auto ending = trail_.empty() ? std::nullopt : path.ending()) remember(*ending);
  }

  // An ending is told in the registers of the start, so it holds wherever those are the same.
  void remember(const SymbolicRegisters& ending) {
    u16 used = 0;
    for (const SymbolicValue value : ending) {
      if (value.base != x86::no_register) used |= 1 << value.base;
    }
    if (known_.endings_.size() > most_endings) {
      known_.endings_.clear();
      known_.distinct_endings_.clear();
    }
    const SymbolicRegisters* kept = &*known_.distinct_endings_.insert(ending).first;
    for (const Waypoint& point : trail_) {
      if (point.is_above_start) break;
      if ((point.unchanged_registers & used) == used) known_.endings_[point.address.value] = kept;
    }
  }

  std::optional<x86::Step> decode(ElfAddress address) {
    if (address - window_start_ >= window_.size() ||
        window_.size() - (address - window_start_) < longest_x86_instruction) {
      const Lookup<ByteBuffer> code = known_.file_.read_loaded(address, code_window_size);
      if (!code) return std::nullopt;
      window_ = *code;
      window_start_ = address;
    }
    return x86::decode_step(Bytes(window_).subspan(address - window_start_), address);
  }

  ReturnPaths& known_;
  const binary::Symbol* function_;
  ElfAddress window_start_;
  ByteBuffer window_;
  std::vector<Fork> open_;
  std::vector<Waypoint> trail_;          // Of the path that is being followed.
  FlatMap<u64, SymbolicValue> visited_;  // The stack pointer at each address.
  std::optional<Rule> found_;
  bool is_contradicted_ = false;
};

std::optional<Rule> ReturnPaths::rule_at(ElfAddress next, bool is_return,
                                         const binary::Symbol* function) {
  if (is_return && function == nullptr) {
    const std::optional<ElfAddress> callee = call_before(file_, next).target;
    if (callee && noreturn_.contains(*callee)) return std::nullopt;
  }
  CodePath start(is_return);
  if (function == nullptr || !function->contains(next)) start.leave_function();
  return Search(*this, function).run(next, std::move(start));
}

}  // namespace hotline::unwind
