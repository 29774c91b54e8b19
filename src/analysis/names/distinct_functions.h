#pragma once

#include <array>
#include <string>
#include <vector>

#include "analysis/names/qualifiers.h"

namespace hotline::analysis {

// What a view shows beside a function's name, and so need not be added to it.
enum class Beside {
  nothing,
  mode,  // Whether it is the kernel's.
  object,
};

// Gives different functions of one view different names. A name that only one of them has stays as
// it is. The others gain the first qualifiers that tell them apart:
//
//   parse(long), parse(long).cold and parse(char*)   →  parse(long)  parse(long).cold  parse(char*)
//   parse(long) and parse(long).cold alone           →  parse  parse.cold
//
// Names belong to the functions' modules. One thread at a time may call, and not the screen's.
class DistinctFunctions {
 public:
  explicit DistinctFunctions(Beside beside) : beside_(beside) {}
  // For comparing builds, where a function keeps its name however it was optimised.
  static DistinctFunctions across_builds();

  // `object` is for across_builds(): what the function's object is called in both.
  void add(const ShownFunction& function, std::string_view object = {});
  // Call it after adding. Returns whether any name has changed.
  bool update();

  // The function need not have been added.
  std::string_view name_of(const ShownFunction& function) const;
  // The same, but nothing for a function that has never needed a qualifier.
  std::optional<std::string_view> qualified_name_of(const ShownFunction& function) const;

 private:
  struct Member {
    ShownFunction function;
    std::array<std::string, qualifier_count> qualifiers;
  };
  using Members = std::vector<Member*>;
  using Values = std::vector<std::optional<std::string>>;  // One for each member.
  enum class Step;
  using GroupKey = std::pair<std::string_view, std::string_view>;  // A name, and what is beside it.

  std::string_view base_name_of(const ShownFunction& function) const;
  void tell_apart(const Members& members, size_t first_step);
  bool have_to_differ(const Members& members);
  bool are_different_functions(const ShownFunction& one, const ShownFunction& other);
  Values values_for(const Members& members, Step step, Qualifier qualifier);

  Beside beside_;
  bool across_builds_ = false;
  Qualifiers qualifiers_;
  FlatSet<const void*> added_;
  FlatMap<GroupKey, std::vector<ShownFunction>> groups_;
  FlatSet<GroupKey> outdated_;
  FlatMap<const void*, std::string_view> qualified_;
};

}  // namespace hotline::analysis
