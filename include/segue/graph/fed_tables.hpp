#pragma once

#include <segue/kernels/split.hpp>

namespace segue::detail {

/// A reduction by unsorted ids whose rows are handed to it, so that several can take rows that are computed once.
class FedTables {
 public:
  virtual ~FedTables() = default;

  /// Adds the rows of some entries to the table of their chunk. One thread gives all those of a chunk, in order.
  virtual void take(index_t chunk, const Range& entries, const void* rows) const = 0;
  virtual void write_result() const = 0;
};

}  // namespace segue::detail
