#pragma once

// Eager scatters into existing memory, which touch only the rows that their indices name. If `out` has more rows than
// there are entries they sort the indices, so its size costs nothing. Otherwise they reduce by unsorted ids. The
// updates may read `out`, and `out` is unchanged if they throw.

#include <cstdint>
#include <optional>
#include <segue/algorithms/named_rows.hpp>
#include <segue/ops/generators.hpp>
#include <segue/ops/operators.hpp>
#include <segue/run/assign.hpp>
#include <segue/run/require.hpp>
#include <segue/run/touched_rows.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// A device does not wait to hear how many rows are touched, so some of those that it lists are -1.
template <class Space>
inline constexpr BadIndex listed = is_device<Space> ? BadIndex::skip : BadIndex::unchecked;

/// Writes the update that each of `winners` names to the row that `out` lists in the same place.
template <class Space, class AnyCall, class Updates, class Out>
void assign_winners(AnyCall& call, Name name, const Updates& updates, const Buffer<index_t>& winners, index_t count,
                    const Out& out) {
  const auto chosen =
      rows_node<listed<Space>>(name, "indices", updates, index_list<typename Space::memory_space>(winners, count));
  Outline hazards;
  add_to_outline(hazards, chosen);
  write_over(call, chosen, out, hazards);
}

template <bool Adds, BadIndex Policy, class Space, class Out, class Ids, class Updates>
void scatter_rows(const Space& instance, Name name, const Out& out, const Ids& given_ids,
                  const Updates& given_updates) {
  using MemorySpace = typename Space::memory_space;
  using T = typename Out::value_type;
  auto output = output_to(name, out);
  run_call(instance, [&](auto& call) {
    will_write(call, out);
    const auto roots = untangle(call, given_ids, given_updates);
    const auto& ids = std::get<0>(roots);
    const auto& updates = std::get<1>(roots);
    const auto indices = lower(call, ids);
    if constexpr (Policy == BadIndex::error) {
      check_range(call, indices, ids.extents(),
                  spec_for<element_t<Ids>>(name, "indices", IndexSpec::Kind::indices, Index<1>{out.extent(0)}));
    }
    const Distinct rows = distinct(call, indices, ids.size(), static_cast<std::uint64_t>(out.extent(0)), true,
                                   is_device<Space> ? std::optional(smaller(ids.size(), out.extent(0))) : std::nullopt);
    const index_t count = rows.grouping.segments;
    output.target.rows = rows.values.data;

    if constexpr (Adds) {
      const auto sums = reduce_by_distinct<MemorySpace>(name, reducers::Repeats<T>{}, updates, rows);
      // Each touched row is read only to write that same row.
      Outline hazards;
      add_to_outline(hazards, sums);
      auto before =
          rows_node<listed<Space>>(name, "indices", to_node(out), index_list<MemorySpace>(rows.values, count));
      write_over(call, apply_node<T>(name, fn::Add{}, before, sums), output, hazards);
    } else {
      const Buffer<index_t> winners = call.template scratch<index_t>("last_entries", count);
      for_each(call, {"unique", "the last entry for each row"}, count, LastEntries{rows.grouping, winners.data});
      assign_winners<Space>(call, name, updates, winners, count, output);
    }
  });
}

/// Adds `sums`, which has the shape of `out`. On a host the reduction hands them over while they are in the cache.
template <class AnyCall, class N, class T>
void add_sums(AnyCall& call, const N& sums, const Output<T, N::rank>& out) {
  const AddNonzero<T, N::rank> add(out.target, out.extents);
  if constexpr (!AnyCall::on_device && IsStage<op_t<N>> && !any_node<MayThrowInStage, N>) {
    Outline hazards;
    add_to_outline(hazards, sums);
    if (!hazards.reads_overwritten(out.footprint(), sums.identity(), false))
      return run_stage(call, sums.op(), sums, Sink<T>{nullptr, add});
  }
  const Buffer<T> stored = call.template scratch<T>(sums.name(), sums.size());
  write_new(call, sums, stored.data, {});
  for_each(call, {sums.name(), "adds to the rows that were named"}, sums.size(),
           AddStored<T, N::rank>{add, stored.data});
}

template <bool Adds, BadIndex Policy, bool InAnyOrder, class Space, class Out, class Ids, class Updates>
void scatter_by_reduction(const Space& instance, Name name, const Out& out, const Ids& ids, const Updates& updates) {
  using T = typename Out::value_type;
  auto output = output_to(name, out);
  const op::ByUnsortedIds<Policy> by{out.extent(0), "indices"};
  run_call(instance, [&](auto& call) {
    will_write(call, out);
    if constexpr (Adds) {
      using Sum = std::conditional_t<InAnyOrder, reducers::InAnyOrder<reducers::Repeats<T>>, reducers::Repeats<T>>;
      add_sums(call, untangled(call, reduce_node(name, Sum{}, by, out.shape(), updates, ids)), output);
    } else {
      const auto last = reduce_node(name, with_empty_value(reducers::Max<index_t>{}, -1), by, shape(by.segments),
                                    arange(ids.size()), ids);
      const auto roots = untangle(call, last, updates);
      const Buffer<index_t> winners = call.template scratch<index_t>("last_entries", by.segments);
      const Buffer<index_t> rows = call.template scratch<index_t>("named_rows", by.segments);
      write_new(call, std::get<0>(roots), winners.data, {});
      output.target.rows = rows.data;
      assign_winners<Space>(call, name, std::get<1>(roots), winners,
                            list_named_rows(call, by.segments, winners.data, rows.data), output);
    }
  });
}

template <class Out, class Indices>
using updates_shape_t = decltype(replace_axes<0, 1>(shape_t<Out>{}, shape_t<Indices>{}));

template <bool Adds, BadIndex Policy, bool InAnyOrder, class Space, class Out, class Indices, class Updates>
void scatter_in_place(const Space& instance, Name name, const Out& out, const Indices& indices,
                      const Updates& updates) {
  const ProfilingRegion region(name);
  const auto expected = replace_axes<0, 1>(out.shape(), indices.shape());
  auto rows = [&] {
    if constexpr (Operand<Updates>) {
      return to_node(updates);
    } else {
      return fill_node("scalar", expected, adopt<typename Out::value_type>(name, updates));
    }
  }();
  require_same_shape(name, "updates must have a row of out for each index", rows.extents(), expected.extents());
  const auto ids = merge_leading<Indices::rank>(indices);
  const auto entries = merge_leading<Indices::rank>(rows);
  if constexpr (!Text<typename Out::value_type>) {
    if (out.extent(0) <= ids.size())
      return scatter_by_reduction<Adds, Policy, InAnyOrder>(instance, name, out, ids, entries);
  }
  scatter_rows<Adds, Policy>(instance, name, out, ids, entries);
}

}  // namespace segue::detail::inline SEGUE_TARGET

#define SEGUE_SCATTER_IN_PLACE(operation, adds, Concept)                                                               \
  SEGUE_REQUIRE_OUTPUT(operation, Space, Out, Updates)                                                                 \
  SEGUE_REQUIRE_ELEMENT(operation, "out", Concept, detail::element_t<Out>)                                             \
  SEGUE_REQUIRE_INDEX(operation, "indices", Indices)                                                                   \
  SEGUE_REQUIRE_SPACE(operation, Space, detail::node_t<Indices>)                                                       \
  SEGUE_REQUIRE(operation, "out must have rank 1 or more, and updates at most rank 6",                                 \
                detail::rank_of<Out> >= 1 && detail::rank_of<Out> - 1 + detail::rank_of<Indices> <= detail::max_rank)  \
  SEGUE_REQUIRE(operation, "updates must have the axes of indices, and then those of out but the first",               \
                !detail::Operand<Updates> ||                                                                           \
                    detail::may_be_same<detail::updates_shape_t<Out, Indices>, detail::shape_t<Updates>>())            \
  SEGUE_REQUIRE(operation, "its options are on_bad_index::error, ::drop or ::unchecked, and for a sum any_order",      \
                detail::takes_options<detail::option::for_ids | ((adds) ? detail::option::any_order : 0), Options...>) \
  {                                                                                                                    \
    detail::scatter_in_place<adds, detail::bad_index_policy<detail::BadIndex::error, Options...>,                      \
                             detail::has_option<detail::option::any_order, Options...>>(                               \
        instance, operation, detail::to_output(out), detail::to_node(indices), updates);                               \
  }

namespace segue::inline SEGUE_TARGET {

// clang-format off
/// `out[indices[i]] += updates[i]`.
template <detail::Executor Space, class Out, class Indices, class Updates, class... Options>
auto scatter_add(const Space& instance, const Out& out, const Indices& indices, const Updates& updates,
                 const Options&... /*options*/) {
  SEGUE_SCATTER_IN_PLACE("scatter_add", true, NumberOrBoolean)
}
/// The same, on the default instance.
template <class Space = void>
auto scatter_add(const detail::NoInstance auto& out, const auto&... rest) {
  SEGUE_ON_DEFAULT_INSTANCE(scatter_add, out)
}
/// `out[indices[i]] = updates[i]`. The last repeat wins.
template <detail::Executor Space, class Out, class Indices, class Updates, class... Options>
auto scatter_assign(const Space& instance, const Out& out, const Indices& indices, const Updates& updates,
                    const Options&... /*options*/) {
  SEGUE_SCATTER_IN_PLACE("scatter_assign", false, Element)
}
/// The same, on the default instance.
template <class Space = void>
auto scatter_assign(const detail::NoInstance auto& out, const auto&... rest) {
  SEGUE_ON_DEFAULT_INSTANCE(scatter_assign, out)
}
// clang-format on

}  // namespace segue::inline SEGUE_TARGET
