#pragma once

// `sparse_segment_*(data, indices, ids[, n][, options...])` is `segment_*(gather(data, indices), ids[, n])`. With
// `on_bad_index::drop`, an entry is dropped if either its index or its id is bad, which is how padding is written.

#include <cstdint>
#include <segue/ops/require_indexed.hpp>
#include <segue/segments/segment.hpp>

namespace segue::detail::inline SEGUE_TARGET {

namespace fn {

/// An id, or -1 if its entry's index is not a row of the table.
struct IdOfGoodIndex : OnPacks {
  static constexpr int lane_bytes = 8;
  index_t rows;

  template <class Id, class Row>
  SEGUE_INLINE auto operator()(const Id& id, const Row& row) const {
    const auto unsigned_row = simd::convert<std::uint64_t>(row);
    const auto is_good = unsigned_row < simd::constant<std::remove_const_t<decltype(unsigned_row)>>(rows);
    return simd::select(is_good, simd::convert<index_t>(id), simd::Like<index_t, Id>(-1));
  }
};

}  // namespace fn

template <class R, class Data, class Indices, class Ids, class... Rest>
auto sparse_node(Name name, const R& reducer, const Data& data, const Indices& indices, const Ids& ids,
                 const Rest&... rest) {
  constexpr BadIndex policy = bad_index_policy<BadIndex::error, Rest...>;
  auto groups = sorted_groups(name, "ids and indices must have one length", indices.extents(), ids, rest...);
  const index_t table_rows = data.extent(0);
  auto rows = rows_node<policy>(name, "indices", data, indices);
  if constexpr (policy == BadIndex::skip) {
    auto kept = apply_node<index_t>("kept_ids", fn::IdOfGoodIndex{{}, table_rows}, groups.ids, indices);
    // A plan has not seen the indices, so its entries are grouped again. Their order was its own business.
    const auto by = [&] {
      if constexpr (AnyPlan<Ids>) {
        return op::ByUnsortedIds<policy>{groups.extent, "ids"};
      } else {
        return groups.by;
      }
    }();
    return reduce_groups(name, reducer, rows, Groups{kept, by, groups.extent}, rest...);
  } else {
    return reduce_groups(name, reducer, rows, groups, rest...);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

#define SEGUE_SPARSE_REDUCTION(operation, Reducer, Concept)                                                    \
  using R = detail::reducers::Reducer<detail::element_t<Data>>;                                                \
  SEGUE_REQUIRE_DATA(operation, Concept, Data)                                                                 \
  SEGUE_REQUIRE_INDEX(operation, "indices", Indices)                                                           \
  SEGUE_REQUIRE(operation, "indices must have rank 1", detail::rank_of<Indices> == 1)                          \
  SEGUE_REQUIRE_SORTED_IDS(operation, "indices", Indices, Ids, Rest)                                           \
  SEGUE_REQUIRE_REDUCTION_OPTION(operation, R, Rest)                                                           \
  {                                                                                                            \
    return detail::sparse_node(operation, R{}, detail::to_node(data), detail::to_node(indices), ids, rest...); \
  }

// clang-format off
/// The sum of the rows that each segment's indices name. An empty segment gives 0.
template <class Data, class Indices, class Ids, class... Rest>
auto sparse_segment_sum(const Data& data, const Indices& indices, const Ids& ids, const Rest&... rest) {
  SEGUE_SPARSE_REDUCTION("sparse_segment_sum", Sum, NumberOrBoolean)
}
/// The mean of the rows that each segment's indices name. An empty segment gives 0.
template <class Data, class Indices, class Ids, class... Rest>
auto sparse_segment_mean(const Data& data, const Indices& indices, const Ids& ids, const Rest&... rest) {
  SEGUE_SPARSE_REDUCTION("sparse_segment_mean", Mean, Inexact)
}
/// `sparse_segment_sum` over the square root of the number of rows. An empty segment gives 0.
template <class Data, class Indices, class Ids, class... Rest>
auto sparse_segment_sqrt_n(const Data& data, const Indices& indices, const Ids& ids, const Rest&... rest) {
  SEGUE_SPARSE_REDUCTION("sparse_segment_sqrt_n", SumOverRoot, Inexact)
}
/// The largest of the rows that each segment's indices name. An empty segment gives 0.
template <class Data, class Indices, class Ids, class... Rest>
auto sparse_segment_max(const Data& data, const Indices& indices, const Ids& ids, const Rest&... rest) {
  SEGUE_SPARSE_REDUCTION("sparse_segment_max", Max, Ordered)
}
/// The smallest of the rows that each segment's indices name. An empty segment gives 0.
template <class Data, class Indices, class Ids, class... Rest>
auto sparse_segment_min(const Data& data, const Indices& indices, const Ids& ids, const Rest&... rest) {
  SEGUE_SPARSE_REDUCTION("sparse_segment_min", Min, Ordered)
}
// clang-format on

}  // namespace segue::inline SEGUE_TARGET
