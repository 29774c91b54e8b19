#include "sharing/traits.h"

#include <bit>

#include <linux/perf_event.h>

namespace hotline::sharing {
namespace {

struct DataSource {
  u64 word;

  bool any(unsigned shift, u64 flags) const { return (word >> shift & flags) != 0; }
  bool level(u64 flags) const { return any(PERF_MEM_LVL_SHIFT, flags); }
  bool snoop(u64 flags) const { return any(PERF_MEM_SNOOP_SHIFT, flags); }
  bool peer() const { return any(PERF_MEM_SNOOPX_SHIFT, PERF_MEM_SNOOPX_PEER); }
  // With a number of hops, "remote" may mean another core of the same node.
  bool far() const { return any(PERF_MEM_REMOTE_SHIFT, 1) && !any(PERF_MEM_HOPS_SHIFT, 7); }
};

void add_hit_traits(DataSource source, Traits& traits) {
  const bool modified = source.snoop(PERF_MEM_SNOOP_HITM);
  const bool outer_cache = source.level(PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3);
  traits.add(Trait::load_uncacheable, source.level(PERF_MEM_LVL_UNC));
  traits.add(Trait::load_io, source.level(PERF_MEM_LVL_IO));
  traits.add(Trait::fill_buffer_hit, source.level(PERF_MEM_LVL_LFB));
  traits.add(Trait::l1_hit, source.level(PERF_MEM_LVL_L1));
  traits.add(Trait::l2_hit, source.level(PERF_MEM_LVL_L2) && !modified);
  traits.add(Trait::llc_hit, source.level(PERF_MEM_LVL_L3) && !modified);
  traits.add(Trait::local_hitm, outer_cache && modified);
  traits.add(Trait::local_peer, outer_cache && source.peer());

  traits.add(Trait::local_dram, source.level(PERF_MEM_LVL_LOC_RAM));
  traits.add(Trait::remote_dram,
             source.level(PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2) || source.far());
  if (traits.has_any({Trait::local_dram, Trait::remote_dram})) {
    traits.add(source.snoop(PERF_MEM_SNOOP_HIT) ? Trait::shared_state : Trait::exclusive_state);
  }
}

void add_load_traits(DataSource source, Traits& traits) {
  if (source.level(PERF_MEM_LVL_HIT)) add_hit_traits(source, traits);
  traits.add(Trait::load_miss, source.level(PERF_MEM_LVL_MISS));
  if (!source.level(PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2) && !source.far()) return;
  if (source.snoop(PERF_MEM_SNOOP_HIT)) {
    traits.add(Trait::remote_hit);
  } else if (source.snoop(PERF_MEM_SNOOP_HITM)) {
    traits.add(Trait::remote_hitm);
  } else {
    traits.add(Trait::remote_peer, source.peer());
    traits.add(Trait::remote_hit, source.peer());
  }
}

void add_store_traits(DataSource source, Traits& traits) {
  const bool hit = source.level(PERF_MEM_LVL_HIT);
  const bool first_level = source.level(PERF_MEM_LVL_L1);
  traits.add(Trait::store_uncacheable, hit && source.level(PERF_MEM_LVL_UNC));
  traits.add(Trait::store_l1_hit, hit && first_level);
  traits.add(Trait::store_l1_miss, source.level(PERF_MEM_LVL_MISS) && first_level);
  traits.add(Trait::store_without_level, source.level(PERF_MEM_LVL_NA));
}

}  // namespace

Traits traits_of(u64 data_source, bool has_address) {
  const DataSource source{data_source};
  Traits traits{Trait::record};
  traits.add(Trait::locked, source.any(PERF_MEM_LOCK_SHIFT, PERF_MEM_LOCK_LOCKED));
  traits.add(Trait::blocked_by_data, source.any(PERF_MEM_BLK_SHIFT, PERF_MEM_BLK_DATA));
  traits.add(Trait::blocked_by_address, source.any(PERF_MEM_BLK_SHIFT, PERF_MEM_BLK_ADDR));
  if (source.any(PERF_MEM_OP_SHIFT, PERF_MEM_OP_LOAD)) {
    traits.add(Trait::load);
    traits.add(Trait::load_without_address, !has_address);
    if (has_address) add_load_traits(source, traits);
  } else if (source.any(PERF_MEM_OP_SHIFT, PERF_MEM_OP_STORE)) {
    traits.add(Trait::store);
    traits.add(Trait::store_without_address, !has_address);
    if (has_address) add_store_traits(source, traits);
  } else {
    traits.add(Trait::unparsed);
  }
  return traits;
}

void Counters::add(Traits traits, double samples) {
  for (u32 bits = traits.bits(); bits != 0; bits &= bits - 1) {
    counts_[std::countr_zero(bits)] += samples;
  }
}

double Counters::sum(Traits traits) const {
  double total = 0;
  for (u32 bits = traits.bits(); bits != 0; bits &= bits - 1) {
    total += counts_[std::countr_zero(bits)];
  }
  return total;
}

}  // namespace hotline::sharing
