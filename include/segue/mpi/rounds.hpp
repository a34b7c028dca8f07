#pragma once

// Cuts an exchange of scattered rows into rounds, so that they share one small buffer.

#include <segue/mpi/exchange.hpp>
#include <vector>

namespace segue::detail {

struct Round {
  /// The rows of the whole exchange that go into the buffer, end to end.
  std::vector<Range> packed;
  /// From the buffer to where the whole exchange would have put them.
  Pattern pattern;
};

class Rounds {
 public:
  /// `most_sent` is the most rows that any rank sends in all.
  Rounds(const Channel& channel, Pattern whole, index_t most_sent, index_t row_bytes);

  /// At least 1, and the same on every rank.
  index_t count() const { return count_; }
  index_t buffer_rows() const;
  /// Has an equal part of every message.
  Round operator[](index_t number) const;

 private:
  Pattern whole_;
  index_t count_ = 1;
};

}  // namespace segue::detail
