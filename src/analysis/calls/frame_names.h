#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/flat_map.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// One function in a stack. A counted frame gives several where functions were inlined.
struct NamedFrame {
  profile::Frame frame;
  const binary::Module* module = nullptr;
  // The ELF function that holds the code, also for one inlined into it. Null if there is none.
  const binary::Symbol* symbol = nullptr;
  std::string_view function;  // Raw, and empty if it is not known.
  std::string_view file;      // The full path. Known only with Naming::inlined or Naming::lines.
  u32 line = 0;
  bool inlined = false;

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
};

size_t hash_value(const NamedFrame::Function& function);

// What to take from the debug information, which is not read if neither is wanted.
struct Naming {
  bool inlined = true;  // Inlined functions are frames.
  bool lines = false;
};

// The functions at a frame, innermost first. There is always one, and only the last is not inlined.
std::vector<NamedFrame> name_frame(const binary::ModuleTable& modules, const profile::Frame& frame,
                                   Naming naming);

// Names each distinct frame once. Keep one for a whole live run. One thread at a time may call,
// and it must not be the screen's: the first look into debug information may take seconds.
class FrameNames {
 public:
  // `modules` must outlive it.
  FrameNames(const binary::ModuleTable& modules, Naming naming)
      : modules_(modules), naming_(naming) {}

  // As name_frame(). Valid until the next prepare().
  std::span<const NamedFrame> operator[](const profile::Frame& frame);

  // Names all the frames of a snapshot, on all cores, and may forget those that it no longer has.
  void prepare(const profile::Snapshot& snapshot);

  // The prepared frames are numbered from zero, so that what is known of each can go in an array.
  size_t size() const { return prepared_.size(); }
  u32 number_at(profile::StackId stack) const { return numbers_by_stack_[stack]; }
  std::span<const NamedFrame> numbered(u32 number) const { return prepared_[number].functions(); }

 private:
  // Most frames are in one function, and then take no allocation.
  struct Entry {
    NamedFrame only;
    std::vector<NamedFrame> several;

    std::span<const NamedFrame> functions() const {
      return several.empty() ? std::span(&only, 1) : several;
    }
  };

  void name_from(size_t first, const std::vector<profile::Frame>& frames);

  const binary::ModuleTable& modules_;
  Naming naming_;
  u64 version_ = 0;  // Of the modules' names.
  std::vector<Entry> prepared_;
  FlatMap<profile::Frame, u32> numbers_;
  std::vector<u32> numbers_by_stack_;
  FlatMap<profile::Frame, std::vector<NamedFrame>> unprepared_;
};

}  // namespace hotline::analysis
