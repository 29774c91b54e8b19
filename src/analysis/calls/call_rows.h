#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/calls/call_tree.h"

namespace hotline::analysis {

// How stacks are divided among the rows of a table. A row is a pair of the caller's own numbers,
// which should be small.
struct RowKeys {
  // From a count's event, thread and CPU; nullopt leaves it out. By default all are in group 0.
  std::function<std::optional<u32>(const profile::Count&)> group;
  // From a frame: its object, function or line. Called once for each that FrameNames tells apart.
  // `all` are the functions at that frame, and `one` is among them. Nullopt for one that belongs to
  // no row. By default each function is a row.
  std::function<std::optional<u32>(const NamedFrame& one, std::span<const NamedFrame> all)> place;
};

// The stacks of a snapshot with their names, summed by row. That is all that a list needs.
struct CallRows {
  static constexpr u32 none = ~u32{0};

  struct Row {
    u32 group = 0;
    u32 place = 0;
    // Samples in the row's own code. As in a flat profile, those in an inlined function count for
    // the ELF function.
    profile::Weight self;
    // Samples with the row anywhere in their stack, each counted once.
    profile::Weight children;
    // The fewest frames above it in any stack.
    u32 depth = 0;
  };

  // A named frame, reduced to what tells calls apart.
  struct Site {
    u32 frame;  // Indexes `frames`.
    u32 place;
    bool inlined;
  };

  // A counted stack within one group. Each group starts with a root, which has no sites.
  struct Stack {
    u32 caller = none;  // It comes earlier.
    u32 first_site = 0;
    u32 site_count = 0;
    profile::Weight self;
  };

  CallRows(const profile::Snapshot& snapshot, FrameNames& names, const RowKeys& keys, FrameKey key);

  // Of its innermost frame, outermost first.
  std::span<const Site> sites_of(const Stack& stack) const {
    return std::span(sites).subspan(stack.first_site, stack.site_count);
  }

  std::vector<NamedFrame> frames;  // One for each value of the FrameKey.
  std::vector<Site> sites;
  std::vector<Stack> stacks;
  std::vector<Row> rows;        // In the order of their groups.
  std::vector<u32> first_rows;  // Of each root's group, and then the number of rows.
  size_t place_count = 0;
  profile::Weight total;
};

}  // namespace hotline::analysis
