#include <segue/mpi/rounds.hpp>
#include <utility>
#include <vector>

namespace segue::detail {

Rounds::Rounds(const Channel& channel, Pattern whole, index_t most_sent, index_t row_bytes) : whole_(std::move(whole)) {
  if (most_sent == 0 || row_bytes == 0) return;
  // A collective takes time for every rank, even one that gets nothing. So a round grows with their number.
  const index_t rows_per_rank = larger(channel.options().round_bytes / row_bytes, 1);
  count_ = ceil_div(ceil_div(most_sent, channel.size() - 1), rows_per_rank);
}

index_t Rounds::buffer_rows() const { return (*this)[0].pattern.sent.back().end(); }

Round Rounds::operator[](index_t number) const {
  std::vector<Range> parts;
  std::vector<index_t> counts;
  for (const Range& message : whole_.sent) {
    parts.push_back(part_of(message, number, count_));
    counts.push_back(parts.back().count);
  }
  Pattern pattern{laid_out(counts), {}, ceil_div(whole_.longest_message, count_), whole_.longest_buffer};
  for (const Range& message : whole_.received) pattern.received.push_back(part_of(message, number, count_));
  return {joined(parts), std::move(pattern)};
}

}  // namespace segue::detail
