#include "ingest/depth_gauge.h"

namespace hotline::ingest {
namespace {

constexpr u64 least_spell_ns = 40'000'000;
constexpr u32 least_samples_in_spell = 40;
constexpr double deep_share_to_enter = 0.9;
constexpr double deep_share_to_stay = 0.75;
constexpr double notable_cut_share = 0.015;
// Denser samples leave fewer cut, so a spell with none does not show that the need is over.
constexpr u64 cuts_remembered_ns = 300'000'000;

}  // namespace

void DepthGauge::add(u64 time, bool is_deep, bool is_cut) {
  if (spell_.samples++ == 0) spell_.start = time;
  spell_.deep += is_deep;
  spell_.cut += is_cut;
  if (spell_.samples < least_samples_in_spell || time < spell_.start + least_spell_ns) return;
  are_deep_ =
      spell_.deep >= (are_deep_ ? deep_share_to_stay : deep_share_to_enter) * spell_.samples;
  if (spell_.cut >= notable_cut_share * spell_.samples) are_cut_until_ = time + cuts_remembered_ns;
  spell_ = {.start = time};
}

records::StackDepth DepthGauge::depth() const {
  using enum records::StackDepth;
  return !are_deep_ ? mixed : spell_.start < are_cut_until_ ? beyond_copies : deep;
}

}  // namespace hotline::ingest
