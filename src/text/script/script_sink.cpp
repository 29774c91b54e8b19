#include "text/script/script_sink.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "records/event_stacks.h"
#include "text/missing_names_text.h"
#include "text/script/frame_text.h"
#include "text/script/hardware_text.h"
#include "text/script/line_start.h"
#include "text/script/side_band_text.h"
#include "text/script/tracepoint_text.h"

namespace hotline::text {
namespace {

// The data address of these is the address that faulted, which is worth a name.
bool is_page_fault(const records::Event& event) {
  const u64 config = event.attr.config;
  return event.attr.type == PERF_TYPE_SOFTWARE &&
         (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
          config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

binary::Location locate_in_either_space(const profile::Sample& sample, u64 address) {
  const ProcessAddress place(address);
  const process::Mapping* mapping = sample.thread.process->memory.find(place);
  return mapping != nullptr ? mapping->locate(place) : sample.kernel.locate(place);
}

// In the file for user code, and from the start of the image or the module for the kernel's.
u64 offset_in_mapping(const profile::Sample& sample, ProcessAddress address) {
  if (const process::Mapping* kernel = sample.kernel.find(address)) return address - kernel->start;
  return sample.thread.process->memory.locate(address).offset.value;
}

}  // namespace

class ScriptSink::Printer {
 public:
  Printer(const records::RunDescription& run, const binary::ModuleTable& modules,
          const ScriptStyle& style, ScriptOutput::Destination destination)
      : architecture_(run.architecture()), time_(style.time), output_(std::move(destination)) {
    size_t name_width = 1;
    for (const records::Event& event : run.events) {
      name_width = std::clamp(printable(event.name).size(), name_width, widest_alignment);
    }
    for (const ScriptFields fields : style.fields.resolve(run)) {
      const records::Event& event = run.events[layouts_.size()];
      const bool stack = style.stacks && fields.has(ScriptField::ip) && records::has_stacks(event);
      const bool inlined = style.inlined.value_or(records::has_dwarf_stacks(event));
      layouts_.push_back({event, fields, stack,
                          fmt::format("{:>{}}: ", printable(event.name), name_width),
                          ScriptLineStart(fields, !stack, style.nanoseconds, run.clock_reference),
                          ScriptFrames(modules, fields, inlined, style.full_paths)});
      if (fields.has(ScriptField::trace) && !tracepoints_) tracepoints_.emplace(run, modules);
    }
    if (style.records.any()) side_band_.emplace(run, style.records, layouts_.front().start);
  }

  bool prints_stacks() const { return std::ranges::any_of(layouts_, &Layout::stack); }
  void flush() { output_.flush(); }

  void explain_gaps(Notices& notices) const {
    for (const Layout& layout : layouts_) {
      add_missing_notices(layout.frames.gaps(), {}, notices);
    }
  }

  void print(const records::SideBand& record) {
    if (side_band_) side_band_->print(record, output_);
  }

  void print(const profile::Sample& sample) {
    Layout& layout = layouts_[sample.fields.event];
    const ScriptFields fields = layout.fields;
    if (fields.empty()) return;
    layout.start.print(sample.fields, sample.thread.label, shown_time(sample.fields.time), output_);
    if (fields.has(ScriptField::period)) {
      output_.decimal(sample.fields.period, 10);
      output_.put(' ');
    }
    if (fields.has(ScriptField::event)) output_.put(layout.name);
    if (fields.has(ScriptField::trace)) output_.put((*tracepoints_)(sample));
    print_access(sample, layout);
    if (fields.has(ScriptField::ip)) print_code(sample, layout);
    print_registers(sample.fields, fields);
    if (!sample.fields.branches.empty()) print_branches(sample, layout);
    print_pages(sample.fields, fields);
    output_.put('\n');
    output_.flush_if_full();
  }

 private:
  static constexpr size_t widest_alignment = 512;

  // How the samples of one event are printed.
  struct Layout {
    const records::Event& event;
    ScriptFields fields;
    bool stack;
    std::string name;
    ScriptLineStart start;
    ScriptFrames frames;
  };

  u64 shown_time(u64 time) {
    if (time_ == ScriptTime::absolute) return time;
    const u64 origin = time_origin_.value_or(time);
    time_origin_ = time_ == ScriptTime::since_first ? origin : time;
    return time - std::min(time, origin);
  }

  void print_access(const profile::Sample& sample, const Layout& layout) {
    const records::SampleRecord& values = sample.fields;
    if (layout.fields.has(ScriptField::addr)) {
      output_.hex(values.data_address.value, 16);
      if (is_page_fault(layout.event)) print_data_name(sample, layout);
    }
    if (layout.fields.has(ScriptField::data_src)) {
      // As in perf, the column widens as longer texts turn up.
      const std::string text = data_source_text(values.data_source);
      data_source_width_ = std::max(data_source_width_, text.size());
      output_.put(fmt::format("{:16x} {:{}}", values.data_source, text, data_source_width_));
    }
    if (layout.fields.has(ScriptField::weight)) output_.decimal(values.weight(layout.event), 16);
    if (layout.fields.has(ScriptField::ins_lat)) {
      output_.decimal(values.weight_bits >> 32 & 0xffff, 16);
    }
  }

  void print_data_name(const profile::Sample& sample, const Layout& layout) {
    const binary::Location data = locate_in_either_space(sample, sample.fields.data_address.value);
    if (layout.fields.has(ScriptField::sym)) {
      output_.put(" " + layout.frames.symbol_at(data, layout.fields.has(ScriptField::symoff)));
    }
    if (layout.fields.has(ScriptField::dso)) output_.put(" " + layout.frames.object_at(data));
  }

  void print_code(const profile::Sample& sample, Layout& layout) {
    if (!layout.stack)
      return output_.put(layout.frames.lone_text(sample.stack[sample.leaf_index()]));
    output_.put('\n');
    const bool unwound = !sample.fields.user_stack.empty();
    for (const profile::SampledFrame& sampled : sample.stack) {
      if (sampled.frame.is_machinery) continue;
      const bool is_user = sampled.frame.mode == records::CpuMode::user;
      output_.put(layout.frames.stack_lines(sampled, unwound && is_user));
    }
  }

  void print_registers(const records::SampleRecord& values, ScriptFields fields) {
    if (fields.has(ScriptField::iregs)) {
      output_.put(registers_text(values.interrupt_registers, architecture_));
    }
    if (fields.has(ScriptField::uregs)) {
      output_.put(registers_text(values.user_registers, architecture_));
    }
  }

  void print_branches(const profile::Sample& sample, const Layout& layout) {
    const ScriptFields fields = layout.fields;
    const bool as_addresses = fields.has(ScriptField::brstack);
    const bool as_symbols = !as_addresses && fields.has(ScriptField::brstacksym);
    if (!as_addresses && !as_symbols && !fields.has(ScriptField::brstackoff)) return;
    const auto print_end = [&](u64 address) {
      const binary::Location location = locate_in_either_space(sample, address);
      if (as_symbols) {
        output_.put(layout.frames.symbol_at(location, true));
      } else {
        output_.put("0x");
        output_.hex(as_addresses ? address : offset_in_mapping(sample, ProcessAddress(address)));
      }
      if (fields.has(ScriptField::dso)) output_.put(layout.frames.object_at(location));
    };
    for (const records::BranchEntry branch : sample.fields.branches) {
      if (!as_symbols) output_.put(' ');
      print_end(branch.from);
      output_.put('/');
      print_end(branch.to);
      output_.put(branch_flags_text(branch));
    }
  }

  void print_pages(const records::SampleRecord& values, ScriptFields fields) {
    if (fields.has(ScriptField::phys_addr)) output_.hex(values.physical_address, 16);
    if (fields.has(ScriptField::data_page_size)) {
      output_.put(" " + page_size_text(values.data_page_size));
    }
    if (fields.has(ScriptField::code_page_size)) {
      output_.put(" " + page_size_text(values.code_page_size));
    }
  }

  Architecture architecture_;
  ScriptTime time_;
  ScriptOutput output_;
  std::vector<Layout> layouts_;  // By event.
  std::optional<TracepointText> tracepoints_;
  std::optional<ScriptSideBand> side_band_;
  std::optional<u64> time_origin_;
  size_t data_source_width_ = 0;
};

ScriptSink::ScriptSink(const records::RunDescription& run, const binary::ModuleTable& modules,
                       const ScriptStyle& style, std::function<void(std::string_view)> destination)
    : printer_(std::make_unique<Printer>(run, modules, style, std::move(destination))) {}

ScriptSink::~ScriptSink() = default;

bool ScriptSink::prints_stacks() const { return printer_->prints_stacks(); }
void ScriptSink::on_sample(const profile::Sample& sample) { printer_->print(sample); }
void ScriptSink::on_record(const records::SideBand& record) { printer_->print(record); }
void ScriptSink::explain_gaps(Notices& notices) const { printer_->explain_gaps(notices); }
void ScriptSink::flush() { printer_->flush(); }

}  // namespace hotline::text
