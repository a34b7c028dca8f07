#pragma once

// Moves rows of bytes between all ranks.

#include <segue/core/range.hpp>
#include <segue/mpi/communicator.hpp>
#include <vector>

namespace segue::detail {

/// Cuts `whole` into `parts` of one length, but for the last ones, which may be shorter or empty.
Range part_of(const Range& whole, index_t number, index_t parts);

/// Ranges of these lengths, end to end.
std::vector<Range> laid_out(const std::vector<index_t>& counts);

/// The same rows in fewer ranges: none is empty, and one that begins in the one before, or just after, is part of it.
std::vector<Range> joined(const std::vector<Range>& ranges);

/// Which rows go to each rank, and where those of each rank arrive.
struct Pattern {
  std::vector<Range> sent;
  std::vector<Range> received;
  /// The most rows in any message and in any buffer, on any rank. By these all ranks cut their messages alike.
  index_t longest_message = 0;
  index_t longest_buffer = 0;
};

Pattern reversed(Pattern pattern);

/// `to` must not overlap `from`.
void exchange_rows(const Channel& channel, const Pattern& pattern, index_t row_bytes, const void* from, void* to);

/// Every rank sends each its part of `size` rows, and receives its own part from each, in rank order.
Pattern scatter_parts(const Channel& channel, index_t size);
/// Every rank sends its part to all, and receives the `size` rows.
Pattern gather_parts(const Channel& channel, index_t size);

}  // namespace segue::detail
