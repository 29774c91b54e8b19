#include "capture/events/vendor_events.h"

#include <fmt/format.h>
#include <perfmon/pfmlib.h>

#include "base/optional_libraries.h"
#include "base/string_tools.h"

#define PFM(function) library_.find<decltype(&(function))>(#function)

namespace hotline::capture {
namespace {

// libpfm4's pfm_perf_encode_arg_t. The header for it redefines all of <linux/perf_event.h>.
struct PfmEncoding {
  perf_event_attr* attr = nullptr;
  char** full_name = nullptr;
  size_t size = sizeof(PfmEncoding);
  int index = 0;
  int cpu = 0;
  int flags = 0;
  int padding = 0;
};

}  // namespace

Lookup<VendorEvents> VendorEvents::load() {
  const Lookup<SharedLibrary> library = SharedLibrary::load(libpfm.file_name);
  if (!library) return library.miss();
  if (library->find<decltype(&pfm_initialize)>("pfm_initialize")() != PFM_SUCCESS) {
    return Miss{"libpfm4 does not know this machine"};
  }
  return VendorEvents(*library);
}

std::optional<EventSpec> VendorEvents::find(const std::string& name) const {
  perf_event_attr attr{};
  PfmEncoding encoding{.attr = &attr};
  if (PFM(pfm_get_os_event_encoding)(name.c_str(), PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
                                     &encoding) != PFM_SUCCESS) {
    return std::nullopt;
  }
  EventSpec spec = event_spec(name, attr.type, attr.config);
  spec.event.attr.config1 = attr.config1;
  spec.event.attr.config2 = attr.config2;
  spec.event.attr.exclude_user = attr.exclude_user;
  spec.event.attr.exclude_kernel = attr.exclude_kernel;
  spec.chose_privilege = attr.exclude_user || attr.exclude_kernel;
  return spec;
}

std::vector<ListedEvent> VendorEvents::all() const {
  std::vector<ListedEvent> events;
  for (int number = PFM_PMU_NONE; number < PFM_PMU_MAX; ++number) {
    pfm_pmu_info_t pmu{.size = sizeof pmu};
    const bool known = PFM(pfm_get_pmu_info)(static_cast<pfm_pmu_t>(number), &pmu) == PFM_SUCCESS;
    if (!known || !pmu.is_present || pmu.type != PFM_PMU_TYPE_CORE) continue;
    for (int index = pmu.first_event; index != -1; index = PFM(pfm_get_event_next)(index)) {
      add_event(index, events);
    }
  }
  return events;
}

// One for each of its unit masks, if it has any.
void VendorEvents::add_event(int index, std::vector<ListedEvent>& events) const {
  pfm_event_info_t event{.size = sizeof event};
  if (PFM(pfm_get_event_info)(index, PFM_OS_NONE, &event) != PFM_SUCCESS) return;
  const size_t before = events.size();
  for (int number = 0; number < event.nattrs; ++number) {
    pfm_event_attr_info_t mask{.size = sizeof mask};
    if (PFM(pfm_get_event_attr_info)(index, number, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
        mask.type == PFM_ATTR_UMASK) {
      events.push_back({lower_case(fmt::format("{}.{}", event.name, mask.name)), mask.desc});
    }
  }
  if (events.size() == before) events.push_back({lower_case(event.name), event.desc});
}

}  // namespace hotline::capture

#undef PFM
