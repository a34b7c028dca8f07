#pragma once

#include <cstdint>
#include <segue/kernels/host/source.hpp>
#include <segue/kernels/host/tasks.hpp>

namespace segue::detail {

/// A stable radix sort, whose memory does not depend on the range of the keys.
SortedKeys radix_sort(HostCall& call, const Source<index_t>& keys, index_t count, std::uint64_t limit);

struct EntryOrder {
  Buffer<index_t> order;
  bool has_bad_id;
};

/// Lists the entries stably by id, those with bad ids last, and writes the `segments + 1` offsets. It partitions by the
/// high bits, and then one thread counts each bucket's low bits within its cache.
EntryOrder order_by_id(HostCall& call, const Source<index_t>& ids, index_t count, index_t segments, index_t* offsets);

}  // namespace segue::detail
