#include "perfdata/attribute_text.h"

#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/bytes.h"
#include "base/string_tools.h"

namespace hotline::perfdata {
namespace {

// Each of these lists names bits, from the lowest up.
constexpr std::string_view sample_field_names =
    "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER "
    "WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE "
    "CODE_PAGE_SIZE WEIGHT_STRUCT";
constexpr std::string_view read_format_names =
    "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
constexpr std::string_view branch_filter_names =
    "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK IND_JUMP "
    "CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";
constexpr std::string_view attribute_flag_names =
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap "
    "comm freq inherit_stat enable_on_exec task watermark precise_ip mmap_data sample_id_all "
    "exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec "
    "use_clockid context_switch write_backward namespaces ksymbol bpf_event aux_output cgroup "
    "text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain defer_output";

class AttributeList {
 public:
  explicit AttributeList(std::string_view equals) : equals_(equals) {}

  void number(std::string_view name, u64 value) {
    if (value != 0) parts_.push_back(fmt::format("{}{}{}", name, equals_, value));
  }

  void hex(std::string_view name, u64 value) {
    if (value != 0) parts_.push_back(fmt::format("{}{}{:#x}", name, equals_, value));
  }

  void bits(std::string_view name, u64 value, std::string_view bit_names) {
    std::vector<std::string_view> set;
    for (const std::string_view bit_name : split(bit_names, ' ')) {
      if ((value & 1) != 0) set.push_back(bit_name);
      value >>= 1;
    }
    if (!set.empty()) parts_.push_back(fmt::format("{}{}{}", name, equals_, fmt::join(set, "|")));
  }

  void flags(const perf_event_attr& attr) {
    u64 word = load<u64>(reinterpret_cast<const u8*>(&attr.read_format) + sizeof attr.read_format);
    for (const std::string_view name : split(attribute_flag_names, ' ')) {
      const int width = name == "precise_ip" ? 2 : 1;
      number(name, word & ((1U << width) - 1));
      word >>= width;
    }
  }

  std::string text() const { return fmt::to_string(fmt::join(parts_, ", ")); }

 private:
  std::string_view equals_;
  std::vector<std::string> parts_;
};

}  // namespace

std::string attribute_text(const records::Event& event, std::string_view equals) {
  const perf_event_attr& attr = event.attr;
  AttributeList list(equals);
  list.number("type", attr.type);
  list.number("size", attr.size);
  list.hex("config", attr.config);
  list.number("{ sample_period, sample_freq }", attr.sample_period);
  list.bits("sample_type", attr.sample_type, sample_field_names);
  list.bits("read_format", attr.read_format, read_format_names);
  list.flags(attr);
  list.number("{ wakeup_events, wakeup_watermark }", attr.wakeup_events);
  list.number("bp_type", attr.bp_type);
  list.hex("{ bp_addr, config1 }", attr.config1);
  list.hex("{ bp_len, config2 }", attr.config2);
  list.bits("branch_sample_type", attr.branch_sample_type, branch_filter_names);
  list.hex("sample_regs_user", attr.sample_regs_user);
  list.number("sample_stack_user", attr.sample_stack_user);
  list.number("clockid", attr.clockid);
  list.hex("sample_regs_intr", attr.sample_regs_intr);
  list.number("aux_watermark", attr.aux_watermark);
  list.number("sample_max_stack", attr.sample_max_stack);
  list.number("aux_sample_size", attr.aux_sample_size);
  list.number("sig_data", attr.sig_data);
  list.hex("config3", event.config3);
  return list.text();
}

}  // namespace hotline::perfdata
