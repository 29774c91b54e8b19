#include "ingest/stream_weights.h"

#include <cmath>

#include <fmt/format.h>

namespace hotline::ingest {
namespace {

using Role = records::StackStream::Role;

constexpr double nanoseconds_a_second = 1e9;
constexpr double share_worth_a_note = 0.05;

}  // namespace

StreamWeights::StreamWeights(std::span<const records::Event> events) : events_(events) {
  for (const records::Event& event : events) {
    if (!event.is_helper()) continue;
    if (event.stream->role == Role::deep) deep_frequency_ = event.stream->frequency;
    if (event.stream->role == Role::dense) dense_frequency_ = event.stream->frequency;
    if (event.stream->role == Role::backstop) backstop_frequency_ = event.stream->frequency;
  }
}

std::optional<size_t> StreamWeights::shallow_size(records::EventIndex event) const {
  const std::optional<records::StackStream>& stream = events_[event].stream;
  if (deep_frequency_ == 0 || !stream || stream->role == Role::backstop) return std::nullopt;
  return events_[stream->main].attr.sample_stack_user;
}

bool StreamWeights::weigh_in_stream(records::SampleRecord& sample, bool is_deep) {
  const std::optional<records::StackStream>& stream = events_[sample.event].stream;
  constexpr u16 marks = records::alone_for_switches | records::alone_for_depth;
  const bool switches_often = (sample.misc & records::alone_for_switches) != 0;
  const bool is_dense = stream->role == Role::dense;
  const bool is_alone = (sample.misc & marks) != 0 || is_dense;
  sample.misc &= ~marks;
  if ((is_deep || is_alone) && stream->role == Role::shallow) return false;
  const records::Event& main = events_[sample.event = stream->main];
  const auto own_rate = static_cast<double>(stream->frequency);
  const auto whole_rate = static_cast<double>(main.attr.sample_freq);
  auto period = static_cast<double>(sample.period);
  const bool is_thinned = main.is_clock() && period > 1.5 * nanoseconds_a_second / own_rate;
  if (!is_deep && !is_alone && stream->role != Role::backstop) period *= own_rate / whole_rate;
  // A timer's weights are whole multiples of one period, so that they can be counted as samples.
  if (const double unit = std::floor(nanoseconds_a_second / whole_rate); main.is_clock()) {
    const double exact = period + (is_dense ? owed_to_dense_ : 0);
    period = unit * std::round(exact / unit);
    if (is_dense) owed_to_dense_ = exact - period;
  }
  sample.period = std::max<u64>(std::llround(period), 1);

  whole_ += period;
  has_dense_samples_ |= is_dense;
  if (switches_often && !is_dense) {
    switching_ += period;
  } else if (is_deep || is_alone) {
    (is_deep ? deep_ : among_deep_) += period;
  }
  if (is_thinned) thinned_ += period;
  if (stream->role == Role::backstop) from_backstop_ += period;
  return true;
}

void StreamWeights::report(Notices& notices) const {
  const auto say = [&](std::string_view topic, double part, const auto& text_for) {
    if (part == 0) return;
    notices.set(topic, part < share_worth_a_note * whole_ ? Severity::detail : Severity::note,
                text_for(100 * part / whole_) + "; shares allow for that");
  };
  const auto deep_rate = [&] {
    return has_dense_samples_ ? fmt::format("{} Hz, or {} Hz while some were deeper than any copy",
                                            deep_frequency_, dense_frequency_)
                              : fmt::format("{} Hz", deep_frequency_);
  };
  say("deep stacks", deep_, [&](double percent) {
    return fmt::format("{:.0f}% of stacks are deep, and were sampled at the lower rate of {}",
                       percent, deep_rate());
  });
  say("among deep stacks", among_deep_, [&](double percent) {
    return fmt::format("{:.0f}% of stacks came among deep ones, and were sampled at their rate",
                       percent);
  });
  say("frequent switches", switching_, [&](double percent) {
    return fmt::format(
        "threads switch so often that the rate was lowered to {} Hz for {:.0f}% of the time, to "
        "slow them less",
        deep_frequency_, percent);
  });
  say("thinned samples", thinned_, [&](double percent) {
    return fmt::format("to keep up with unwinding, the rate was lowered for {:.0f}% of the time",
                       percent);
  });
  say("backstop", from_backstop_, [&](double percent) {
    return fmt::format(
        "hotline got too little CPU time, so the rate was lowered to {} Hz for {:.0f}% of the time",
        backstop_frequency_, percent);
  });
}

}  // namespace hotline::ingest
