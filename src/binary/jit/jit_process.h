#pragma once

#include <map>
#include <mutex>
#include <set>

#include "base/flat_map.h"
#include "binary/context.h"
#include "binary/jit/code_history.h"
#include "binary/jit/growing_file.h"
#include "binary/jit/jitdump.h"
#include "binary/jit/known_runtimes.h"
#include "binary/jit/v8_names.h"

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
  // `java` has the methods that hotline has read from any JVM itself.
  JitProcess(JitOrigin origin, const Module& java, const Context& context);

  i32 pid() const { return origin_.pid; }
  // By the clock that dates files. Zero if it is not known.
  i64 started_ns() const { return origin_.authorship.not_before_ns; }
  const std::string& map_path() const { return map_path_; }
  // Names the copies of its files in the cache. Live, it is made up; a recording lists it.
  const BuildId& cache_id() const { return cache_id_; }

  void announce_dump(std::string_view path);
  bool has_dump() const;
  void note_runtime(const KnownRuntime& runtime);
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
  // By the name of a piece of code. Null unless that is V8's for a JavaScript function.
  const SourceFunction* script_function_named(std::string_view announced);
  Diagnosis why_no_names() const;
  // Its runtime, if that has announced no code and could be told to. Otherwise null.
  const KnownRuntime* runtime_to_set_up() const;

  struct Files {
    std::string map;
    std::string dump;
  };
  // The parts of its files that name its samples.
  Files sampled_files();
  // Where its files were last read. Nothing for one that was never found.
  std::optional<Place> map_place() const;
  std::optional<Place> dump_place() const;
  Root source_root(std::string_view file) const { return context_.source_root(file); }

 private:
  std::vector<Place> places_of(std::string_view entry, const std::string& path) const;
  const KnownRuntime* silent_runtime() const;
  bool has_found_files() const;
  bool is_due_for_reading(u64 sample_time) const;
  void read_news();
  bool read_map();
  bool read_dump();
  std::vector<SharedJitCode> sampled_part_of(const CodeHistory& history) const;

  JitOrigin origin_;
  const Module& java_;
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
  u64 known_until_ = 0;                // When the files were last read, by CLOCK_MONOTONIC.
  const KnownRuntime* runtime_ = nullptr;
  std::string replaced_object_;
  bool has_ended_ = false;
  bool is_disowned_ = false;
  FlatSet<u64> sampled_blocks_;
  // By the latest code at an address, and its rival.
  std::map<std::pair<SharedJitCode, SharedJitCode>, SharedJitCode> answers_;
  std::map<ScriptFunction, SourceFunction> script_functions_;
};

}  // namespace hotline::binary
