#pragma once

#include <optional>
#include <span>

#include "records/record.h"
#include "records/run_description.h"
#include "records/stack_depth.h"

namespace hotline::records {

using Batch = std::span<const Record>;

// Where records come from: the kernel's rings, a file or a pipe.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Complete before the first batch, and constant from then on.
  virtual const RunDescription& description() const = 0;

  // The next records in time order, valid until the next call; nullopt after the last. A live
  // source returns an empty batch rather than wait longer than about a tenth of a second.
  virtual std::optional<Batch> next_batch() = 0;

  // A live source may sample otherwise from now on.
  virtual void adapt_to(StackDepth /*depth*/) {}
};

}  // namespace hotline::records
