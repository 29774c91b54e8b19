#pragma once

#include <map>
#include <mutex>
#include <set>

#include "base/flat_map.h"
#include "binary/context.h"
#include "binary/jit/code_history.h"
#include "binary/jit/growing_file.h"
#include "binary/jit/jitdump.h"

namespace hotline::binary {

// How to reach the files that a process writes.
struct JitOrigin {
  i32 pid = 0;
  i32 inner_pid = 0;
  Root root;
  SharedDescriptor root_folder;
  Authorship authorship;
};

// What one process's map and jitdump say. Nothing is opened until its code is sampled. Any thread
// may call.
class JitProcess {
 public:
  JitProcess(JitOrigin origin, const Context& context);

  i32 pid() const { return origin_.pid; }
  // By the clock that dates files. Zero if it is not known.
  i64 started_ns() const { return origin_.authorship.not_before_ns; }
  const std::string& map_path() const { return map_path_; }
  // Names the copies of its files in the cache. Live, it is made up; a recording lists it.
  const BuildId& cache_id() const { return cache_id_; }

  void announce_dump(std::string_view path);
  // Some of its anonymous code lies where this object's code was.
  void note_replaced(const std::string& object);
  // Notes a sample, and returns the code that the jitdump has there at that time, or null.
  SharedJitCode on_sample(u64 address, u64 time);
  // Reads what has been written since the last time.
  void catch_up();
  // Reads for the last time, and forgets all that was not sampled.
  void end();
  // In a recording: a later process had its pid, and has overwritten its files.
  void disown_files();

  // For an address whose time is not known. The result lives as long as this object. Where names
  // have shared the address, it is a stand-in that says so.
  const JitCode* code_at(u64 address);
  // Those that code_at() has returned.
  std::vector<const Symbol*> functions() const;
  Diagnosis why_no_names() const;

  struct Files {
    std::string map;
    std::string dump;
  };
  // The parts of its files that name its samples.
  Files sampled_files();

 private:
  std::vector<Place> places_of(std::string_view entry, const std::string& path) const;
  void read_news();
  bool read_map();
  bool read_dump();
  std::vector<SharedJitCode> sampled_part_of(const CodeHistory& history) const;

  JitOrigin origin_;
  const Context& context_;
  std::string map_path_;
  BuildId cache_id_;

  mutable std::mutex mutex_;
  GrowingFile map_file_;
  size_t map_entries_ = 0;
  bool is_map_too_long_ = false;
  std::optional<GrowingFile> dump_file_;
  JitdumpParser dump_parser_;
  std::optional<std::string> dump_damage_;
  bool has_cpu_timestamps_ = false;
  CodeHistory map_;
  CodeHistory dump_;
  std::optional<u64> last_read_time_;  // Of a sample.
  std::string replaced_object_;
  bool has_ended_ = false;
  bool is_disowned_ = false;
  FlatSet<u64> sampled_blocks_;
  // By the latest code at an address, and its rival.
  std::map<std::pair<SharedJitCode, SharedJitCode>, SharedJitCode> answers_;
};

}  // namespace hotline::binary
