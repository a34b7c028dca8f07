#pragma once

// Scatters into a new tensor.

#include <segue/ops/elementwise.hpp>
#include <segue/ops/gather.hpp>
#include <segue/ops/generators.hpp>
#include <segue/ops/require_indexed.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr unsigned scatter_options = option::for_ids | option::on_duplicate | option::any_order;

struct NoDefault {};

/// Puts row `i` of `updates` at the cell `cells[i]` among the first `Count` axes of `shape`.
template <int Count, BadIndex Policy, class R, class Cells, class Updates, class S, class Default, class... Options>
auto scatter_node(Name name, const Cells& cells, const Updates& updates, const S& shape, const Default& otherwise,
                  const Options&... options) {
  using T = element_t<Updates>;
  constexpr bool has_default = !std::is_same_v<Default, NoDefault>;
  checked_bytes(name, shape.extents(), sizeof(T));
  const op::ByUnsortedIds<Policy, has_option<option::refuse_repeats, Options...>> by{product(shape.extents(), 0, Count),
                                                                                     "indices"};

  if constexpr (Text<T> || has_option<option::last_repeat, Options...>) {
    // The last repeat is the largest entry number, so only numbers are reduced, whatever the elements are.
    auto entries = arange(cells.size());
    auto winners =
        reduce_node(name, with_empty_value(reducers::Max<index_t>{}, -1), by, take_axes<Count>(shape), entries, cells);
    T fill{};
    if constexpr (has_default) fill = adopt<T>(name, otherwise);
    return restated<S>(rows_node<BadIndex::skip>(name, "indices", updates, winners, fill));
  } else if constexpr (has_default) {
    return reduce_node(name, with_empty_value(with_options(name, R{}, options...), adopt<T>(name, otherwise)), by,
                       shape, updates, cells);
  } else {
    return reduce_node(name, with_options(name, R{}, options...), by, shape, updates, cells);
  }
}

template <class Indices, class Values, class S, class Default, class... Options>
auto sparse_to_dense_node(const Indices& indices, const Values& values, const S& dense, const Default& otherwise,
                          const Options&... options) {
  using T = element_t<Values>;
  using R = reducers::Repeats<T>;
  constexpr BadIndex policy = bad_index_policy<BadIndex::error, Options...>;
  constexpr Name name = "sparse_to_dense";
  const auto count = shape(Indices::rank == 0 ? 1 : indices.extent(0));

  auto updates = [&] {
    if constexpr (Values::rank == 0) {
      return repeat_scalar(values, count);
    } else {
      if (values.shape() != count)
        throw_shape_error(name, "values must have one element for each index", indices.extents(), values.extents());
      return values;
    }
  }();
  if constexpr (Indices::rank == 2) {
    require_tuple_length(name, indices.extents(), S::rank, dense.extents());
    checked_size(name, dense.extents());
    return scatter_node<S::rank, BadIndex::skip, R>(name, cells_node<S::rank, policy>(name, indices, dense), updates,
                                                    dense, otherwise, options...);
  } else {
    return scatter_node<1, policy, R>(name, merge_leading<Indices::rank>(indices), updates, dense, otherwise,
                                      options...);
  }
}

template <class Indices, class Updates, class S>
inline constexpr int scatter_tuple_length = rank_of<Indices> - 1 + S::rank - rank_of<Updates>;

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// A dense tensor with `values` at `indices` and `default_value` in the cells that no index names. Repeats are summed;
/// for `bool` they are or-ed, and for strings the last wins.
template <class Indices, class Values, index_t... StaticExtents, class Default, class... Options>
  requires(!detail::AnyOption<Default>)
auto sparse_to_dense(const Indices& indices, const Values& values, const Shape<StaticExtents...>& shape,
                     const Default& default_value, const Options&... options) {
  using T = detail::element_t<Values>;
  constexpr int rank = sizeof...(StaticExtents);
  SEGUE_REQUIRE_INDEX("sparse_to_dense", "indices", Indices)
  SEGUE_UNLESS_REFUSED(Values)
  SEGUE_REQUIRE("sparse_to_dense",
                "values must be a C++ scalar, or a tensor, an expression or a Kokkos::View of rank 0 or 1",
                detail::are_operands_or_scalars<Values> && detail::rank_of<Values> <= 1)
  SEGUE_REQUIRE("sparse_to_dense", "indices must have rank 2, or rank 0 or 1 for a shape of rank 1",
                detail::rank_of<Indices> == 2 || (detail::rank_of<Indices> < 2 && rank == 1))
  SEGUE_REQUIRE("sparse_to_dense", "the last extent of indices must be the rank of shape",
                detail::rank_of<Indices> < 2 || detail::may_equal(detail::static_tuple_length<Indices>, rank))
  SEGUE_REQUIRE("sparse_to_dense", "values must have one element for each index",
                detail::rank_of<Values> == 0 ||
                    detail::may_equal(detail::shape_t<Values>::static_extent(0),
                                      detail::rank_of<Indices> == 0 ? 1 : detail::shape_t<Indices>::static_extent(0)))
  SEGUE_REQUIRE("sparse_to_dense", "default_value must be a C++ scalar that suits the element type of values",
                std::is_same_v<Default, detail::NoDefault> || detail::Adoptable<Default, T>)
  SEGUE_REQUIRE_SCATTER_OPTION("sparse_to_dense", T, Options)
  {
    return detail::sparse_to_dense_node(detail::to_node(indices), detail::to_node_of<T>("sparse_to_dense", values),
                                        shape, default_value, options...);
  }
}

/// With 0, or the empty string, as the default.
template <class Indices, class Values, index_t... StaticExtents, detail::AnyOption... Options>
auto sparse_to_dense(const Indices& indices, const Values& values, const Shape<StaticExtents...>& shape,
                     const Options&... options) {
  return segue::sparse_to_dense(indices, values, shape, detail::NoDefault{}, options...);
}

/// The transpose of `gather_nd`: zeros of `shape`, with each slice of `updates` added where its tuple of `indices`
/// says.
template <class Indices, class Updates, index_t... StaticExtents, class... Options>
auto scatter_nd(const Indices& indices, const Updates& updates, const Shape<StaticExtents...>& shape,
                const Options&... options) {
  using S = Shape<StaticExtents...>;
  constexpr int leading = detail::rank_of<Indices> - 1;
  constexpr int count = detail::scatter_tuple_length<Indices, Updates, S>;
  SEGUE_REQUIRE_INDEX("scatter_nd", "indices", Indices)
  SEGUE_REQUIRE_OPERAND("scatter_nd", "updates", Updates)
  SEGUE_REQUIRE("scatter_nd", "indices must have rank 1 or more", leading >= 0)
  SEGUE_REQUIRE("scatter_nd",
                "updates must have the axes of indices but the last, and then those of shape that are not indexed",
                0 <= count && count <= S::rank && detail::may_equal(count, detail::static_tuple_length<Indices>))
  SEGUE_REQUIRE_SCATTER_OPTION("scatter_nd", detail::element_t<Updates>, Options)
  {
    constexpr detail::Name name = "scatter_nd";
    const auto& tuples = detail::to_node(indices);
    const auto& slices = detail::to_node(updates);
    const auto expected =
        detail::join_axes(detail::take_axes<leading>(tuples.shape()), detail::drop_axes<count>(shape));
    SEGUE_REQUIRE("scatter_nd", "the static extents of updates must agree with those of indices and shape",
                  detail::may_be_same<std::remove_const_t<decltype(expected)>, detail::shape_t<Updates>>())
    {
      detail::require_tuple_length(name, tuples.extents(), count, shape.extents());
      detail::require_same_shape(name, "updates must have a slice of shape for each tuple of indices", slices.extents(),
                                 expected.extents());
      return detail::scatter_node<count, detail::BadIndex::skip, detail::reducers::Sum<detail::element_t<Updates>>>(
          name,
          detail::cells_node<count, detail::bad_index_policy<detail::BadIndex::error, Options...>>(name, tuples, shape),
          detail::merge_leading<leading>(slices), shape, detail::NoDefault{}, options...);
    }
  }
}

}  // namespace segue::inline SEGUE_TARGET

#undef SEGUE_REQUIRE_SCATTER_OPTION
