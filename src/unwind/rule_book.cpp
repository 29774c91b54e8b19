#include "unwind/rule_book.h"

#include <ranges>

#include "unwind/bare_code.h"
#include "unwind/call_frame_table.h"
#include "unwind/frame_depth.h"
#include "unwind/go_frames.h"
#include "unwind/tail_calls.h"
#include "unwind/unset_frame.h"

namespace hotline::unwind {

// The rules of one module.
class RuleBook::Chapter {
 public:
  Chapter(RuleBook& book, const binary::Module& module) : book_(book), module_(module) {}

  Site find(const CodePoint& point) {
    const std::lock_guard lock(mutex_);
    const std::optional<ElfAddress> address =
        open() ? file_->address_of(point.offset - (point.is_return ? 1 : 0)) : std::nullopt;
    if (!address) return {book_.keep({})};
    Site site;
    if (tail_calls_) note_calls(*address, point.is_return, site);
    site.rule = book_.keep(work_out(*address, point.is_return, site));
    return site;
  }

  std::vector<FileOffset> tail_callers(ElfAddress called, std::optional<ElfAddress> reached) {
    const std::lock_guard lock(mutex_);
    return innermost_first(tail_calls_->jumps_between(called, reached));
  }

  std::vector<FileOffset> skipped_caller(ElfAddress called, ElfAddress reached) {
    const std::lock_guard lock(mutex_);
    return innermost_first({tail_calls_->return_into(called, reached)});
  }

 private:
  using Source = CallFrameTable::Source;

  std::vector<FileOffset> innermost_first(const std::vector<ElfAddress>& addresses) const {
    std::vector<FileOffset> offsets;
    for (const ElfAddress address : std::views::reverse(addresses)) {
      if (const auto last_byte = file_->offset_of(address - 1)) offsets.push_back(*last_byte + 1);
    }
    return offsets;
  }

  // False if there is no file that can be unwound.
  bool open() {
    if (abi_ != nullptr) return true;
    file_ = module_.elf_file();
    abi_ = file_ != nullptr ? abi_of(file_->architecture()) : nullptr;
    if (abi_ == nullptr) return false;
    go_ = binary::GoTable::open(*file_);
    return_paths_.emplace(*file_);
    if (abi_->architecture != Architecture::x86_64) return true;
    tail_calls_.emplace(*file_, go_.get(), [this](ElfAddress address) {
      const std::optional<Rule> rule = rule_from_tables(address, false);
      return rule && rule->cfa_register == abi_->stack_pointer &&
             rule->cfa_offset == abi_->word_size;
    });
    return true;
  }

  void note_calls(ElfAddress address, bool is_return, Site& site) const {
    site.function = tail_calls_->function_at(address).value_or(binary::Symbol()).start;
    if (!is_return) return;
    const CallBefore call = call_before(*file_, address + 1);
    site.follows_call = call.exists();
    if (!call.target || is_in_plt(*file_, *call.target)) return;
    const std::optional<binary::Symbol> called = tail_calls_->function_at(*call.target);
    if (called && called->start == *call.target) site.called = called->start;
  }

  Rule work_out(ElfAddress address, bool is_return, const Site& site) {
    std::optional<Rule> rule = rule_from_tables(address, is_return);
    if (!rule) return rule_for_bare_code(module_, address, is_return, *abi_, *return_paths_);
    // The CFI of arm64's trampoline, where it has any, leaves out the interrupted function.
    if (rule->is_signal) return abi_->link_register ? signal_rule(*abi_) : *std::move(rule);
    if (!site.follows_call && rule->kind != Rule::Kind::outermost && !go_) {
      const std::optional<binary::Symbol> next = tail_calls_->function_at(address + 1);
      if (next && next->start == address + 1) return planted_rule();
    }
    return *std::move(rule);
  }

  std::optional<Rule> rule_from_tables(ElfAddress address, bool is_return) {
    const auto go_frame = go_ ? go_->frame_at(address) : std::nullopt;
    if (auto rule = go_frame ? rule_for_go(*go_frame, is_return, *abi_) : std::nullopt) return rule;
    return described_rule(*file_, address, *abi_);
  }

  std::optional<Rule> described_rule(const binary::ElfFile& file, ElfAddress address,
                                     const Abi& abi) {
    if (!eh_frame_) eh_frame_.emplace(file, Source::eh_frame, abi);
    if (std::optional<Rule> rule = eh_frame_->rule_at(address)) return rule;
    if (!debug_frame_) {
      const bool has_own = file.find_section(".debug_frame") != nullptr;
      const binary::ElfFile* holder = has_own ? &file : module_.separate_debug_file();
      if (holder == nullptr) return std::nullopt;
      debug_frame_.emplace(*holder, Source::debug_frame, abi);
    }
    return debug_frame_->rule_at(address);
  }

  RuleBook& book_;
  const binary::Module& module_;
  std::mutex mutex_;
  const binary::ElfFile* file_ = nullptr;
  const Abi* abi_ = nullptr;
  std::unique_ptr<binary::GoTable> go_;
  std::optional<TailCalls> tail_calls_;
  std::optional<ReturnPaths> return_paths_;
  std::optional<CallFrameTable> eh_frame_;
  std::optional<CallFrameTable> debug_frame_;
};

RuleBook::RuleBook(const binary::ModuleTable& modules) : modules_(modules) {}

RuleBook::~RuleBook() = default;

RuleBook::Chapter& RuleBook::chapter_of(binary::ModuleId module) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Chapter>& slot = chapters_[module];
  if (!slot) slot = std::make_unique<Chapter>(*this, modules_[module]);
  return *slot;
}

const Rule* RuleBook::keep(Rule rule) {
  const std::lock_guard lock(mutex_);
  return &*rules_.insert(std::move(rule)).first;
}

void RuleBook::share(const Sites& sites) {
  // Past this it starts afresh, so that it stays within 100 MB.
  constexpr size_t most_sites = 1'500'000;
  if (shared_sites_.size() + sites.size() > most_sites) shared_sites_.clear();
  shared_sites_.insert(sites.begin(), sites.end());
}

void RuleBook::forget(const binary::ModuleSet& retired) {
  for (const binary::ModuleId module : retired) chapters_.erase(module);
  erase_if(shared_sites_, [&](const auto& site) { return retired.contains(site.first.module); });
  ++edition_;
}

Site RuleBook::find(const CodePoint& point) { return chapter_of(point.module).find(point); }

std::vector<FileOffset> RuleBook::tail_callers(binary::ModuleId caller_module, const Site& caller,
                                               binary::ModuleId callee_module, const Site& callee) {
  const auto reached =
      caller_module == callee_module ? std::optional(callee.function) : std::nullopt;
  return chapter_of(caller_module).tail_callers(caller.called, reached);
}

std::vector<FileOffset> RuleBook::skipped_caller(binary::ModuleId module, const Site& caller,
                                                 const Site& callee) {
  return chapter_of(module).skipped_caller(caller.called, callee.function);
}

// In a stripped file, the loop's cold part has no name.
std::optional<u64> RuleBook::frame_depth(const CodePoint& point) const {
  const binary::Module& module = modules_[point.module];
  const std::optional<ElfAddress> address =
      module.address_of(point.offset - static_cast<u64>(point.is_return));
  const binary::Symbol* function = address ? module.function_at(*address) : nullptr;
  if (function == nullptr || module.elf_file() == nullptr) return std::nullopt;
  return frame_depth_at(*module.elf_file(), *function, *address);
}

std::optional<Rule> RuleBook::unset_frame(const CodePoint& point) const {
  const binary::Module& module = modules_[point.module];
  const std::optional<ElfAddress> address = module.address_of(point.offset);
  return address ? rule_for_unset_frame(module, *address) : std::nullopt;
}

bool RuleBook::evaluates_python(const CodePoint& point) const {
  const binary::Module& module = modules_[point.module];
  if (module.name().find("python") == std::string::npos) return false;
  const binary::Symbol* function =
      module.function_at_offset(point.offset - (point.is_return ? 1 : 0));
  return function != nullptr && (function->linkage_name.empty() ||
                                 function->linkage_name.starts_with("_PyEval_EvalFrameDefault"));
}

}  // namespace hotline::unwind
