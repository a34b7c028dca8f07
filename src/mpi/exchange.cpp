#include <cstddef>
#include <segue/mpi/exchange.hpp>
#include <utility>
#include <vector>

namespace segue::detail {
namespace {

/// One side of an `MPI_Alltoallv`, in bytes.
struct WholeMessages {
  WholeMessages(const std::vector<Range>& ranges, index_t row_bytes) {
    for (const Range& range : ranges) {
      counts.push_back(static_cast<int>(range.count * row_bytes));
      starts.push_back(static_cast<int>(range.first * row_bytes));
    }
  }

  std::vector<int> counts, starts;
};

/// One side of an `MPI_Alltoallw`: up to `limit` bytes of each message, from its byte `done` on. The collective's own
/// displacements are `int`, so each part carries its address in its datatype.
class MessageParts {
 public:
  MessageParts(const std::vector<Range>& ranges, index_t row_bytes, index_t done, index_t limit)
      : counts(ranges.size()), starts(ranges.size()), types(ranges.size(), MPI_BYTE) {
    for (std::size_t rank = 0; rank < ranges.size(); ++rank) {
      const index_t left = ranges[rank].count * row_bytes - done;
      if (left <= 0) continue;
      const auto length = static_cast<int>(smaller(left, limit));
      const MPI_Aint start = ranges[rank].first * row_bytes + done;
      require_success(MPI_Type_create_hindexed(1, &length, &start, MPI_BYTE, &types[rank]));
      counts[rank] = 1;
      require_success(MPI_Type_commit(&types[rank]));
    }
  }

  MessageParts(const MessageParts&) = delete;
  MessageParts& operator=(const MessageParts&) = delete;

  ~MessageParts() {
    for (std::size_t rank = 0; rank < types.size(); ++rank) {
      if (counts[rank] != 0) MPI_Type_free(&types[rank]);
    }
  }

  std::vector<int> counts, starts;
  std::vector<MPI_Datatype> types;
};

}  // namespace

Range part_of(const Range& whole, index_t number, index_t parts) {
  const index_t length = ceil_div(whole.count, parts);
  const index_t before = smaller(number * length, whole.count);
  return {whole.first + before, smaller(length, whole.count - before)};
}

std::vector<Range> laid_out(const std::vector<index_t>& counts) {
  std::vector<Range> ranges;
  ranges.reserve(counts.size());
  for (const index_t count : counts) ranges.push_back({ranges.empty() ? 0 : ranges.back().end(), count});
  return ranges;
}

std::vector<Range> joined(const std::vector<Range>& ranges) {
  std::vector<Range> result;
  for (const Range& range : ranges) {
    if (range.count == 0) continue;
    if (result.empty() || range.first < result.back().first || range.first > result.back().end()) {
      result.push_back(range);
    } else {
      result.back().count = larger(result.back().end(), range.end()) - result.back().first;
    }
  }
  return result;
}

Pattern reversed(Pattern pattern) {
  std::swap(pattern.sent, pattern.received);
  return pattern;
}

void exchange_rows(const Channel& channel, const Pattern& pattern, index_t row_bytes, const void* from, void* to) {
  if (pattern.longest_message == 0 || row_bytes == 0) return;
  const index_t limit = channel.options().max_message_bytes;
  if (pattern.longest_buffer <= limit / row_bytes) {
    const WholeMessages out(pattern.sent, row_bytes);
    const WholeMessages in(pattern.received, row_bytes);
    return require_success(MPI_Alltoallv(from, out.counts.data(), out.starts.data(), MPI_BYTE, to, in.counts.data(),
                                         in.starts.data(), MPI_BYTE, channel.comm()));
  }
  for (index_t done = 0; done < pattern.longest_message * row_bytes; done += limit) {
    const MessageParts out(pattern.sent, row_bytes, done, limit);
    const MessageParts in(pattern.received, row_bytes, done, limit);
    require_success(MPI_Alltoallw(from, out.counts.data(), out.starts.data(), out.types.data(), to, in.counts.data(),
                                  in.starts.data(), in.types.data(), channel.comm()));
  }
}

Pattern scatter_parts(const Channel& channel, index_t size) {
  const index_t longest = ceil_div(size, channel.size());
  const index_t own = part_of({0, size}, channel.rank(), channel.size()).count;
  Pattern pattern{{}, {}, longest, longest * channel.size()};
  for (int rank = 0; rank < channel.size(); ++rank) {
    pattern.sent.push_back(part_of({0, size}, rank, channel.size()));
    pattern.received.push_back({rank * own, own});
  }
  return pattern;
}

Pattern gather_parts(const Channel& channel, index_t size) {
  Pattern pattern{{}, {}, ceil_div(size, channel.size()), size};
  for (int rank = 0; rank < channel.size(); ++rank) {
    pattern.sent.push_back({0, part_of({0, size}, channel.rank(), channel.size()).count});
    pattern.received.push_back(part_of({0, size}, rank, channel.size()));
  }
  return pattern;
}

}  // namespace segue::detail
