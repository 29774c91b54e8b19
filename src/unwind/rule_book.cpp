#include "unwind/rule_book.h"

#include <set>

#include "unwind/bare_code.h"
#include "unwind/call_frame_table.h"

namespace hotline::unwind {

// The rules of one module.
class RuleBook::Chapter {
 public:
  explicit Chapter(const binary::Module& module) : module_(module) {}

  const Rule& find(const CodePoint& point) {
    const std::lock_guard lock(mutex_);
    return *distinct_.insert(work_out(point)).first;
  }

 private:
  using Source = CallFrameTable::Source;

  Rule work_out(const CodePoint& point) {
    const binary::ElfFile* file = module_.elf_file();
    const Abi* abi = file != nullptr ? abi_of(file->architecture()) : nullptr;
    if (abi == nullptr) return {};
    const auto address = file->address_of(point.offset - (point.is_return ? 1 : 0));
    if (!address) return {};

    std::optional<Rule> rule = described_rule(*file, *address, *abi);
    if (!rule) return rule_for_bare_code(module_, *address, point.is_return, *abi);
    // The CFI of arm64's trampoline, where it has any, leaves out the interrupted function.
    return rule->is_signal && abi->link_register ? signal_rule(*abi) : *std::move(rule);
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

  const binary::Module& module_;
  std::mutex mutex_;
  std::optional<CallFrameTable> eh_frame_;
  std::optional<CallFrameTable> debug_frame_;
  std::set<Rule> distinct_;
};

RuleBook::RuleBook(const binary::ModuleTable& modules) : modules_(modules) {}

RuleBook::~RuleBook() = default;

const Rule& RuleBook::find(const CodePoint& point) {
  std::unique_lock lock(mutex_);
  std::unique_ptr<Chapter>& slot = chapters_[point.module];
  if (!slot) slot = std::make_unique<Chapter>(modules_[point.module]);
  Chapter& chapter = *slot;
  lock.unlock();
  return chapter.find(point);
}

}  // namespace hotline::unwind
