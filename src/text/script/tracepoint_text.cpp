#include "text/script/tracepoint_text.h"

#include <map>

#include "base/printable.h"
#include "base/string_tools.h"
#include "records/tracing_data.h"
#include "text/tracepoint/print_format.h"

namespace hotline::text {

class TracepointText::Printer {
 public:
  Printer(const records::RunDescription& run, const binary::ModuleTable& modules)
      : events_(run.events), modules_(modules), tracing_(run.tracing_data) {
    names_.function_at = [this](u64 address) { return kernel_function_at(address); };
    read_strings(tracing_.printk_formats);
  }
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

  std::string print(const profile::Sample& sample) {
    const perf_event_attr& attr = events_[sample.fields.event].attr;
    const auto* stored = attr.type == PERF_TYPE_TRACEPOINT ? tracing_.find(attr.config) : nullptr;
    if (stored == nullptr || sample.fields.raw.empty()) return "";
    const tracepoint::PrintFormat& format =
        formats_.try_emplace(stored, stored->text, tracing_.long_size == 4 ? 4 : 8).first->second;
    kernel_ = &sample.kernel;
    std::string text = format.print({sample.fields.raw, tracing_.big_endian}, names_);
    if (text.ends_with('\n')) text.pop_back();
    return printable(text);
  }

 private:
  // The kernel's constant strings, which some events refer to by address: 0xffff… : "text\n"
  void read_strings(std::string_view lines) {
    while (!lines.empty()) {
      std::string_view line = take_line(lines);
      const std::optional<u64> address = parse_hex(take_word(line));
      if (!address || take_word(line) != ":" || line.size() < 3) continue;
      line = line.substr(1, line.size() - 2);
      names_.strings[*address] = line.substr(0, line.size() - (line.ends_with("\\n") ? 2 : 0));
    }
  }

  tracepoint::KernelNames::Function kernel_function_at(u64 address) const {
    const binary::Location location = kernel_->locate(ProcessAddress(address));
    const binary::Module& module = modules_[location.module];
    const binary::Symbol* function = module.function_at_offset(location.offset);
    if (function == nullptr) return {};
    return {module.name_of(*function), *module.address_of(location.offset) - function->start};
  }

  std::span<const records::Event> events_;
  const binary::ModuleTable& modules_;
  records::TracingData tracing_;
  tracepoint::KernelNames names_;
  std::map<const records::TracepointFormat*, tracepoint::PrintFormat> formats_;
  const process::AddressSpace* kernel_ = nullptr;
};

TracepointText::TracepointText(const records::RunDescription& run,
                               const binary::ModuleTable& modules)
    : printer_(std::make_unique<Printer>(run, modules)) {}

TracepointText::~TracepointText() = default;

std::string TracepointText::operator()(const profile::Sample& sample) {
  return printer_->print(sample);
}

}  // namespace hotline::text
