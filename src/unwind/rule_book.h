#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "base/flat_map.h"
#include "base/hash.h"
#include "binary/module_table.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// Where a thread was interrupted, or where a call will return to.
struct CodePoint {
  FileOffset offset;
  binary::ModuleId module{};
  bool is_return = false;

  bool operator==(const CodePoint&) const = default;
  friend size_t hash_value(const CodePoint& point) {
    return hash_of(point.module, point.offset.value);
  }
};

// What unwinding needs to know of a code point.
struct Site {
  const Rule* rule = nullptr;  // It lives as long as the book.
  // The rest is known only on x86-64. Zero is for an address that is not known.
  ElfAddress function;  // The start of the one that holds it.
  ElfAddress called;    // For a return address: the function of this file that was called.
  bool follows_call = true;
};

// The rules for all the code of a run. Any thread may call. A look-up takes a microsecond or more,
// so keep the answer.
class RuleBook {
 public:
  explicit RuleBook(const binary::ModuleTable& modules);
  ~RuleBook();

  Site find(const CodePoint& point);

  // The answers that threads have handed in, so that each need not keep them all. No thread may
  // read them, or hold one, while another adds some.
  using Sites = FlatMap<CodePoint, Site>;
  const Sites& shared_sites() const { return shared_sites_; }
  void share(const Sites& sites);

  // While no thread is unwinding. It raises the edition, by which unwinders know to drop what they
  // have cached.
  void forget(const binary::ModuleSet& retired);
  u64 edition() const { return edition_; }

  // Both give return addresses for the frames that are missing between a caller and a callee that
  // it did not call, innermost first. They are in the caller's module.
  std::vector<FileOffset> tail_callers(binary::ModuleId caller_module, const Site& caller,
                                       binary::ModuleId callee_module, const Site& callee);
  std::vector<FileOffset> skipped_caller(binary::ModuleId module, const Site& caller,
                                         const Site& callee);

  // See frame_depth_at().
  std::optional<u64> frame_depth(const CodePoint& point) const;

  // See rule_for_unset_frame().
  std::optional<Rule> unset_frame(const CodePoint& point) const;

  // Whether it is in the loop of CPython's interpreter, which is what its trampolines call.
  bool evaluates_python(const CodePoint& point) const;

 private:
  class Chapter;

  Chapter& chapter_of(binary::ModuleId module);
  const Rule* keep(Rule rule);

  const binary::ModuleTable& modules_;
  std::mutex mutex_;
  FlatMap<binary::ModuleId, std::unique_ptr<Chapter>> chapters_;
  std::set<Rule> rules_;  // Most are used by many modules, and so stay in the cache.
  Sites shared_sites_;
  u64 edition_ = 0;
};

}  // namespace hotline::unwind
