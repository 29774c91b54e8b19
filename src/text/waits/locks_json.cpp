#include <cmath>

#include <fmt/format.h>

#include "text/json_document.h"
#include "text/waits/locks_text.h"

namespace hotline::text {
namespace {

using LockJson = nlohmann::ordered_json;

double to_six_places(double figure) { return std::round(figure * 1e6) / 1e6; }

LockJson lock_address_json(u64 address) {
  return address == 0 ? LockJson() : LockJson(fmt::format("{:#x}", address));
}

LockJson lock_code_json(const analysis::NamedFrame& code) {
  return {
      {"function", code.readable_label()},
      {"srcline",
       code.file.empty() ? LockJson() : LockJson(fmt::format("{}:{}", code.file_name, code.line))},
      {"dso", code.module->name()}};
}

LockJson lock_sites_json(const std::vector<analysis::LockSite>& sites) {
  LockJson list = LockJson::array();
  for (const analysis::LockSite& site : sites) {
    LockJson json = lock_code_json(site.code);
    json["percent"] = to_six_places(site.percent);
    for (const auto& [function, state, percent] : site.activities) {
      json["doing"].push_back(
          {{"function", function}, {"state", name_of(state)}, {"percent", to_six_places(percent)}});
    }
    list.push_back(std::move(json));
  }
  return list;
}

LockJson lock_json(const analysis::Lock& lock) {
  return {{"name", lock.name},
          {"kind", name_of(lock.kind)},
          {"variable", lock.variable.empty() ? LockJson() : LockJson(lock.variable)},
          {"address", lock_address_json(lock.address)},
          {"instances", lock.instances},
          {"wait_seconds", to_six_places(lock.wait_seconds)},
          {"waiting_threads", lock.waiting_threads},
          {"waiters", lock_sites_json(lock.waiters)},
          {"reveals_holder", lock.reveals_holder},
          {"holders", lock_sites_json(lock.holders)},
          {"wakers", lock_sites_json(lock.wakers)},
          {"seen_percent", to_six_places(lock.seen_percent)}};
}

}  // namespace

std::string locks_json(const analysis::LockReport& report, const std::vector<Notice>& notices) {
  LockJson document = json_document(notices);
  document["elapsed_seconds"] = to_six_places(report.snapshot->elapsed_seconds());
  document["thread_seconds"] = to_six_places(report.thread_seconds);
  document["lock_seconds"] = to_six_places(report.lock_seconds);
  document["parked_threads"] = report.parked_threads;
  document["deadlocks"] = document["locks"] = LockJson::array();
  for (const analysis::Lock& lock : report.locks) document["locks"].push_back(lock_json(lock));
  for (const analysis::Deadlock& cycle : report.deadlocks) {
    LockJson links;
    for (size_t index = 0; index < cycle.size(); ++index) {
      const analysis::DeadlockLink& link = cycle[index];
      LockJson json{{"tid", link.tid},
                    {"thread", link.thread_name},
                    {"waits_for", link.waits_for},
                    {"address", lock_address_json(link.address)},
                    {"held_by", cycle[(index + 1) % cycle.size()].tid}};
      json.update(lock_code_json(link.code));
      links.push_back(std::move(json));
    }
    document["deadlocks"].push_back({{"cycle", std::move(links)}});
  }
  return json_text(document);
}

}  // namespace hotline::text
