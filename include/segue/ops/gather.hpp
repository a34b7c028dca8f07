#pragma once

// The fronts on reading by index.

#include <segue/ops/build.hpp>
#include <segue/ops/plan.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/ops/sizes.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <int Axis, int Count, bool AreTuples, BadIndex Default, class X, class Indices, class... Options>
auto gather_with_options(Name name, const char* argument, const X& x, const Indices& indices,
                         const Options&... options) {
  const auto fill = option_value<option::fill>(name, element_t<X>{}, options...);
  if constexpr (AnyPlan<Indices>) {
    return gather_node<Axis, Count, AreTuples, bad_index_policy<BadIndex::planned, Options...>>(
        name, argument, to_node(x), indices.ids(), fill);
  } else {
    return gather_node<Axis, Count, AreTuples, bad_index_policy<Default, Options...>>(name, argument, to_node(x),
                                                                                      to_node(indices), fill);
  }
}

template <class Indices>
inline constexpr index_t static_tuple_length = rank_of<Indices> > 0
                                                   ? shape_t<Indices>::static_extent(rank_of<Indices> - 1)
                                                   : dyn;

inline void require_tuple_length(const char* operation, Extents indices, index_t length, Extents indexed) {
  if (indices.back() == length) return;
  throw_shape_error(operation, "the last axis of indices must have length " + std::to_string(length), indices, indexed);
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// NumPy's `take`: the axis `Axis` of `x` is replaced by the axes of `indices`. With a plan, dropped entries read 0.
template <int Axis = 0, class X, class Indices, class... Options>
auto gather(const X& x, const Indices& indices, const Options&... options) {
  SEGUE_REQUIRE_OPERAND("gather", "x", X)
  SEGUE_REQUIRE_IDS_OR_PLAN("gather", "indices", Indices)
  SEGUE_REQUIRE("gather", "Axis must be an axis of x, so x must have rank 1 or more",
                detail::is_axis(Axis, detail::rank_of<X>))
  SEGUE_REQUIRE("gather", "the result's rank must be at most 6",
                detail::rank_of<X> - 1 + detail::rank_of<Indices> <= detail::max_rank)
  SEGUE_REQUIRE_GATHER_OPTION("gather", X, Options)
  {
    return detail::gather_with_options<detail::absolute_axis(Axis, detail::rank_of<X>), 1, false,
                                       detail::BadIndex::error>("gather", "indices", x, indices, options...);
  }
}

/// The last axis of `indices`, of length `K`, indexes the first `K` axes of `x`. Each coordinate is checked against its
/// own axis. By default a bad one throws on a host space and reads 0 on a GPU.
template <index_t K = dyn, class X, class Indices, class... Options>
auto gather_nd(const X& x, const Indices& indices, const Options&... options) {
  SEGUE_REQUIRE_OPERAND("gather_nd", "x", X)
  SEGUE_REQUIRE_INDEX("gather_nd", "indices", Indices)
  SEGUE_REQUIRE("gather_nd", "indices must have rank 1 or more", detail::rank_of<Indices> >= 1)
  {
    constexpr index_t count = K == dyn ? detail::static_tuple_length<Indices> : K;
    SEGUE_REQUIRE("gather_nd", "the last extent of indices is dyn, so its length must be written out as gather_nd<K>",
                  count != dyn)
    SEGUE_REQUIRE("gather_nd", "K must be the last extent of indices",
                  detail::may_equal(count, detail::static_tuple_length<Indices>))
    SEGUE_REQUIRE("gather_nd", "the last extent of indices must be at most the rank of x",
                  0 <= count && count <= detail::rank_of<X>)
    SEGUE_REQUIRE("gather_nd", "the result's rank must be at most 6",
                  detail::rank_of<X> - count + detail::rank_of<Indices> - 1 <= detail::max_rank)
    SEGUE_REQUIRE_GATHER_OPTION("gather_nd", X, Options)
    {
      const auto& table = detail::to_node(x);
      const auto& tuples = detail::to_node(indices);
      detail::require_tuple_length("gather_nd", tuples.extents(), count, table.extents());
      return detail::gather_with_options<0, static_cast<int>(count), true, detail::BadIndex::by_space>(
          "gather_nd", "indices", table, tuples, options...);
    }
  }
}

/// The gradient of `segment_sum` with respect to its data: `out[i] = upstream[ids[i]]`.
template <class Upstream, class Ids, class... Options>
auto segment_sum_grad(const Upstream& upstream, const Ids& ids, const Options&... options) {
  SEGUE_REQUIRE_OPERAND("segment_sum_grad", "upstream", Upstream)
  SEGUE_REQUIRE_IDS_OR_PLAN("segment_sum_grad", "ids", Ids)
  SEGUE_REQUIRE("segment_sum_grad", "upstream must have rank 1 or more", detail::rank_of<Upstream> >= 1)
  SEGUE_REQUIRE("segment_sum_grad", "ids must have rank 1", detail::rank_of<Ids> == 1)
  SEGUE_REQUIRE("segment_sum_grad", "upstream must have numeric or bool elements",
                detail::NumberOrBoolean<detail::element_t<Upstream>>)
  SEGUE_REQUIRE("segment_sum_grad", "its only option is one of on_bad_index::error, ::drop, ::fill(v) and ::unchecked",
                detail::takes_options<detail::option::on_bad_index, Options...>)
  SEGUE_REQUIRE("segment_sum_grad", "the value of fill(v) must suit the element type",
                detail::option_values_suit<detail::element_t<Upstream>, Options...>)
  {
    return detail::gather_with_options<0, 1, false, detail::BadIndex::error>("segment_sum_grad", "ids", upstream, ids,
                                                                             options...);
  }
}

}  // namespace segue::inline SEGUE_TARGET

#undef SEGUE_REQUIRE_GATHER_OPTION
