#include "text/script/tracepoint_text.h"

#include <algorithm>
#include <bit>

extern "C" {
#include <traceevent/event-parse.h>
}

#include "base/printable.h"
#include "base/string_tools.h"
#include "records/tracing_data.h"

namespace hotline::text {
namespace {

// The longest of Linux's own is about 15 kB. The library's parser recurses on what it is given.
constexpr size_t largest_tracepoint_format = 64 << 10;

bool fields_lie_within_a_record(const tep_format_field* field) {
  constexpr int most = records::Record::max_size;
  for (; field != nullptr; field = field->next) {
    if (field->offset < 0 || field->offset > most || field->size < 0 || field->size > most) {
      return false;
    }
  }
  return true;
}

}  // namespace

class TracepointText::Printer {
 public:
  Printer(const records::RunDescription& run, const binary::ModuleTable& modules)
      : modules_(modules) {
    const records::TracingData tracing(run.tracing_data);
    const auto order = [](bool big) { return big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN; };
    tep_set_loglevel(TEP_LOG_NONE);
    tep_set_file_bigendian(library_.get(), order(tracing.big_endian));
    tep_set_local_bigendian(library_.get(), order(std::endian::native == std::endian::big));
    tep_set_long_size(library_.get(), tracing.long_size == 4 ? 4 : 8);
    tep_set_function_resolver(library_.get(), name_kernel_function, this);
    register_strings(tracing.printk_formats);
    for (const records::Event& event : run.events) {
      const bool is_tracepoint = event.attr.type == PERF_TYPE_TRACEPOINT;
      formats_.push_back(is_tracepoint ? parse(tracing.find(event.attr.config)) : nullptr);
    }
    trace_seq_init(&text_);
  }
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer() { trace_seq_destroy(&text_); }

  std::string print(const profile::Sample& sample) {
    tep_event* format = formats_[sample.fields.event];
    const Bytes raw = sample.fields.raw;
    if (format == nullptr || raw.empty()) return "";
    std::ranges::copy(raw, data_.begin());
    tep_record record{.size = static_cast<int>(raw.size()), .data = data_.data()};
    kernel_ = &sample.kernel;
    trace_seq_reset(&text_);
    // The library picks the format by the id in the data, so that must be the one checked here.
    if (tep_find_event_by_record(library_.get(), &record) == format) {
      tep_print_event(library_.get(), &text_, &record, "%s", TEP_PRINT_INFO);
    }
    std::fill_n(data_.begin(), raw.size(), 0);
    std::string_view text(text_.buffer, text_.len);
    if (text.ends_with('\n')) text.remove_suffix(1);
    return printable(text);
  }

 private:
  tep_event* parse(const records::TracepointFormat* format) {
    if (format == nullptr || format->text.size() > largest_tracepoint_format) return nullptr;
    const std::string system(format->system);
    tep_event* event = tep_find_event(library_.get(), static_cast<int>(format->id));
    if (event == nullptr) {
      tep_parse_format(library_.get(), &event, format->text.data(), format->text.size(),
                       system.c_str());
    }
    const bool usable = event != nullptr && fields_lie_within_a_record(event->format.fields) &&
                        fields_lie_within_a_record(event->format.common_fields);
    return usable ? event : nullptr;
  }

  // The kernel's constant strings, which some events refer to by address: 0xffff… : "text"
  void register_strings(std::string_view lines) {
    while (!lines.empty()) {
      std::string_view line = take_line(lines);
      const std::optional<u64> address = parse_hex(take_word(line));
      if (!address || take_word(line) != ":" || line.size() < 3) continue;
      tep_register_print_string(library_.get(), std::string(line).c_str(), *address);
    }
  }

  // For %ps. It sets `address` to the function's start.
  static char* name_kernel_function(void* context, unsigned long long* address,
                                    char** module_name) {
    auto& self = *static_cast<Printer*>(context);
    const binary::Location location = self.kernel_->locate(ProcessAddress(*address));
    const binary::Module& module = self.modules_[location.module];
    const binary::Symbol* function = module.function_at_offset(location.offset);
    if (function == nullptr) return nullptr;
    *address -= *module.address_of(location.offset) - function->start;
    *module_name = nullptr;
    self.function_name_ = module.name_of(*function);
    return self.function_name_.data();
  }

  const binary::ModuleTable& modules_;
  std::unique_ptr<tep_handle, decltype(&tep_free)> library_{tep_alloc(), tep_free};
  std::vector<tep_event*> formats_;  // By event.
  trace_seq text_{};
  // The library trusts the 16-bit offsets and lengths in the data: here they reach only zeros.
  ByteBuffer data_ = ByteBuffer(4 * records::Record::max_size);
  const process::AddressSpace* kernel_ = nullptr;
  std::string function_name_;
};

TracepointText::TracepointText(const records::RunDescription& run,
                               const binary::ModuleTable& modules)
    : printer_(std::make_unique<Printer>(run, modules)) {}

TracepointText::~TracepointText() = default;

std::string TracepointText::operator()(const profile::Sample& sample) {
  return printer_->print(sample);
}

}  // namespace hotline::text
