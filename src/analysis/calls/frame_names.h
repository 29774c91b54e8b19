#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/names/distinct_files.h"
#include "analysis/names/distinct_functions.h"
#include "base/flat_map.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// One function in a stack. A counted frame gives several where functions were inlined.
struct NamedFrame {
  profile::Frame frame;
  const binary::Module* module = nullptr;
  // The ELF function that holds the code, also for one inlined into it. Null if there is none.
  const binary::Symbol* symbol = nullptr;
  // Raw, and empty if it is not known. From FrameNames, no other function in the view has it.
  std::string_view function;
  std::string_view file;  // The full path. Known only with Naming::inlined or Naming::lines.
  u32 line = 0;
  bool inlined = false;
  bool is_own = false;         // The user wrote it. Known only with Naming::as_written.
  std::string_view file_name;  // As `file` is shown: its base name, or as much as tells it apart.
  // Null where it is known by its ELF function.
  const binary::SourceFunction* source = nullptr;

  ShownFunction shown() const {
    return {module, inlined || source != nullptr || frame.is_signal ? nullptr : symbol, source};
  }
  // A stripped file has functions too, which are called by their addresses.
  bool is_unnamed() const {
    return function.empty() ||
           (!inlined && source == nullptr && symbol != nullptr && symbol->linkage_name.empty());
  }

  // Equal for the frames of one function, in every snapshot of a run.
  struct Function {
    binary::ModuleId module{};
    u64 place = 0;
    std::string_view inlined_name;

    bool operator==(const Function&) const = default;
  };
  Function identity() const;

  // As perf has it: "name", "name (inlined)" or "0x1234". Raw.
  std::string label() const;
  // The same, but code with no name is "libfoo.so+0x1a2b".
  std::string readable_label() const;
};

size_t hash_value(const NamedFrame::Function& function);

// How to name frames. No debug information is read unless an option here asks for it.
struct Naming {
  bool inlined = true;  // Inlined functions are frames.
  bool lines = false;
  bool full_paths = false;  // Files are shown with all of their paths.
  Beside beside = Beside::nothing;
  // A function that the user wrote is one function, in all its copies. None of them is marked as
  // inlined, so each has samples of its own, which include those of inlined library code.
  bool as_written = false;
  // A frame that has such a function has no others. This needs `as_written`.
  bool own_code = false;
  // JavaScript has the names that V8 gave each compilation, as in perf.
  bool as_announced = false;

  bool reads_any_lines() const { return inlined || lines || as_written; }
  bool reads_lines_of(const binary::Module& module) const;
  bool operator==(const Naming&) const = default;
};

// The functions at a frame, innermost first. There is always one, and the last is not inlined.
std::vector<NamedFrame> name_frame(const binary::ModuleTable& modules, const profile::Frame& frame,
                                   Naming naming);

// What a sample at a frame counts for: its innermost function that is not inlined, at the frame's
// innermost line.
NamedFrame sampled_code_in(std::span<const NamedFrame> functions);

// Names each distinct frame once, and tells apart the functions and the files that would look the
// same among those that it has prepared. Keep one for a whole live run. One thread at a time may
// call, and it must not be the screen's: the first look into debug information may take seconds.
class FrameNames {
 public:
  // With `function`, frames that differ only in their addresses and lines share one set of names,
  // which has the address and the lines of any of them. Most programs have far fewer of those.
  enum class Grain { address, function };

  // `modules` must outlive it.
  FrameNames(const binary::ModuleTable& modules, Naming naming, Grain grain = Grain::address)
      : modules_(modules), naming_(naming), grain_(grain), functions_(naming.beside) {}

  // As name_frame(). Valid until the next prepare().
  std::span<const NamedFrame> operator[](const profile::Frame& frame);

  // Names all the frames of a snapshot, on all cores, and may forget those that it no longer has.
  void prepare(const profile::Snapshot& snapshot);

  // For a view of sampled frames alone, in place of prepare(). Only their ELF functions are named.
  std::vector<NamedFrame> name_leaves(std::span<const profile::Frame> leaves);

  // The prepared frames are numbered from zero, so that what is known of each can go in an array.
  size_t size() const { return frames_.size(); }
  u32 number_at(profile::StackId stack) const { return numbers_by_stack_[stack]; }
  std::span<const NamedFrame> numbered(u32 number) const {
    return names_[frames_[number].names].functions();
  }
  // The same, with that very frame's address and innermost line.
  void copy_numbered(u32 number, std::vector<NamedFrame>& copy) const;

  // So are the distinct sets of names.
  size_t name_count() const { return names_.size(); }
  u32 name_number_of(u32 number) const { return frames_[number].names; }

 private:
  struct Prepared {
    profile::Frame frame;
    u32 names = 0;
    u32 line = 0;
  };

  // Most frames are in one function, and then take no allocation.
  struct Entry {
    NamedFrame only;
    std::vector<NamedFrame> several;

    std::span<NamedFrame> functions() { return several.empty() ? std::span(&only, 1) : several; }
    std::span<const NamedFrame> functions() const {
      return several.empty() ? std::span(&only, 1) : several;
    }
  };

  void name_from(size_t first);
  std::vector<Entry> name_in_order(std::span<const u32> numbers);
  u32 keep(Entry entry);
  void tell_apart_from(size_t first);
  void use_distinct_names(std::span<NamedFrame> functions) const;

  const binary::ModuleTable& modules_;
  Naming naming_;
  Grain grain_;
  DistinctFunctions functions_;
  DistinctFiles files_;
  u64 version_ = 0;  // Of the modules' names.
  std::vector<Prepared> frames_;
  profile::FingerprintIndex numbers_;
  std::deque<Entry> names_;
  profile::FingerprintIndex name_numbers_;  // Only with Grain::function.
  std::vector<u32> numbers_by_stack_;
  FlatMap<profile::Frame, std::vector<NamedFrame>> unprepared_;
};

}  // namespace hotline::analysis
