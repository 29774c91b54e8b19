#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "binary/module_table.h"
#include "profile/sample.h"
#include "text/script/fields.h"

namespace hotline::text {

enum class ScriptTime { absolute, since_first, since_previous };

// Which records to print beside samples.
struct ScriptRecords {
  bool tasks = false;
  bool mappings = false;
  bool switches = false;
  bool losses = false;

  bool any() const { return tasks || mappings || switches || losses; }
};

struct ScriptStyle {
  ScriptFieldChoice fields;
  ScriptRecords records;
  bool stacks = true;
  // By default, as in perf, only stacks that were recorded for DWARF have inlined frames.
  std::optional<bool> inlined;
  ScriptTime time = ScriptTime::absolute;
  bool nanoseconds = false;
  bool full_paths = false;  // Of source files.
};

// Prints samples as `perf script` does.
class ScriptSink final : public profile::SampleSink {
 public:
  // `run` and `modules` must outlive it. `destination` gets whole samples, at the latest at the
  // end of each batch. Throws Error if the samples lack a field that `style` asks for.
  ScriptSink(const records::RunDescription& run, const binary::ModuleTable& modules,
             const ScriptStyle& style, std::function<void(std::string_view)> destination);
  ~ScriptSink() override;

  // Whether any stack will be printed, and so needs unwinding.
  bool prints_stacks() const;

  void on_sample(const profile::Sample& sample) override;
  void on_record(const records::SideBand& record) override;
  void on_batch_end() override { flush(); }

  // Call it after the last sample.
  void flush();

  // Says why names or source lines were missing from what was printed.
  void explain_gaps(Notices& notices) const;

 private:
  class Printer;
  std::unique_ptr<Printer> printer_;
};

}  // namespace hotline::text
