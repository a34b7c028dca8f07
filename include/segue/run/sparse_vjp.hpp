#pragma once

#include <cstdint>
#include <segue/grad/require.hpp>
#include <segue/graph/untangle.hpp>
#include <segue/run/require.hpp>
#include <segue/run/touched_rows.hpp>
#include <utility>

namespace segue {

/// The rows of a gradient that are not known to be 0.
template <class T, class S, class MemorySpace>
struct SparseGradient {
  /// Ascending and unique.
  Tensor<index_t, Shape<dyn>, MemorySpace> indices;
  /// One row for each index.
  Tensor<T, S, MemorySpace> values;
};

namespace detail::inline SEGUE_TARGET {

/// Whether a gradient reaches the variable only as the table of gathers on axis 0.
template <class V, class N>
inline constexpr bool is_only_gathered = true;
template <class V, class Op, class T, class S, class... Operands>
  requires(reaches<V, Node<Op, T, S, Operands...>> && !gathers_rows_of<V, Node<Op, T, S, Operands...>>)
inline constexpr bool is_only_gathered<V, Node<Op, T, S, Operands...>> =
    !V::template is_target<Op> && (is_only_gathered<V, open_t<Operands>> && ...);

template <class V>
struct GathersRowsOf {
  template <class N>
  using Test = std::bool_constant<gathers_rows_of<V, N>>;
};

template <class Gather>
inline constexpr int index_rank = rank_of<decltype(operand<1>(std::declval<Gather>()))>;

inline constexpr Name sparse_name = "sparse_vjp";

template <class Use>
auto rows_of(const Use& use, index_t count) {
  return replace_axes<0, 1>(use.shape(), shape(count));
}

template <class Use, class MemorySpace>
using SparseGradientOf =
    SparseGradient<typename Use::value_type, decltype(rows_of(std::declval<Use>(), 0)), MemorySpace>;

template <class Space, class Use>
auto sparse_result(const Runner<Space>& runner, const Use& use, index_t count) {
  using Result = SparseGradientOf<Use, typename Space::memory_space>;
  return Result{new_tensor<decltype(Result::indices)>(runner, sparse_name, "segue::result", shape(count)),
                new_tensor<decltype(Result::values)>(runner, sparse_name, "segue::result", rows_of(use, count))};
}

/// Sums `rows` by their distinct `keys`.
template <class Space, class AnyCall, class Use, class Keys, class Rows>
auto sum_touched_rows(const Runner<Space>& runner, AnyCall& call, const Use& use, const Keys& keys, const Rows& rows) {
  using MemorySpace = typename Space::memory_space;
  const Distinct touched =
      distinct(call, lower(call, keys), keys.size(), static_cast<std::uint64_t>(use.extent(0)), true);
  const index_t count = touched.grouping.segments;
  auto result = sparse_result(runner, use, count);
  write_new(call, index_list<MemorySpace>(touched.values, count), result.indices.data(), {});
  const auto sums = reduce_by_distinct<MemorySpace>(sparse_name, reducers::Sum<element_t<Rows>>{}, rows, touched);
  write_new(call, cast_unless_same<typename Use::value_type>(sums), result.values.data(), {});
  return result;
}

/// With a term for each path to a gather.
template <class Space, class AnyCall, class Use, class... Gathers, class... Upstreams>
auto sum_arrivals(const Runner<Space>& runner, AnyCall& call, const Use& use,
                  const Arrival<Gathers, Upstreams>&... arrival) {
  if constexpr (sizeof...(arrival) == 0) {
    return sparse_result(runner, use, 0);
  } else {
    (check_gather(call, arrival.node->op(), *arrival.node, lower(call, operand<1>(*arrival.node))), ...);
    const auto keys = concat_node<0>(
        sparse_name, cast_node<index_t>(merge_leading<index_rank<Gathers>>(operand<1>(*arrival.node)))...);
    const auto rows = concat_node<0>(sparse_name, merge_leading<index_rank<Gathers>>(arrival.upstream)...);
    return sum_touched_rows(runner, call, use, keys, rows);
  }
}

/// The variable of a sweep that lists its gathers, and does not scatter them.
template <Tag Name>
struct SparselyNamed : Named<Name> {};

// The results of that sweep.
struct TouchedIndices;
struct TouchedRows;

/// A leaf for a list of rows like those of `like`.
template <class N>
auto list_node(const Vertex& list, const N& like) {
  return shared_node<Read::whole, 0>(list, zeros<element_t<N>>(rows_of(like, list.step->rows())));
}

template <class List, class B, class N>
void append(const B& builder, const N& rows) {
  const Vertex next = vertex_for(builder.outer(), rows);
  Parts& parts = builder.tape->template result_in_parts<List>();
  const index_t before = parts.extents[0];
  parts.list.push_back({next, before});
  parts.extents = next.step->extents;
  parts.extents[0] += before;
}

/// The vertex of all that has been appended to a list.
template <class List, class T, int Rank, class B>
Vertex joined(const B& builder, Tape& tape) {
  const Parts& parts = tape.result_in_parts<List>();
  if (parts.list.size() == 1) return parts.list.front().value;
  return vertex_for_parts<T, Rank, 0>(builder, parts);
}

template <Tag Name, class B, BadIndex Policy, class T, class S, class Table, class Indices, class U>
SEGUE_COLD void scatter(SparselyNamed<Name> /*names*/, const B& builder,
                        const Node<op::Gather<0, 1, false, Policy, T>, T, S, Table, Indices>& gather,
                        const U& upstream) {
  const auto& table = operand<0>(gather);
  if (!builder.tape->is_variable(table.op().vertex)) return scatter(Named<Name>{}, builder, gather, upstream);
  // Reading the numbers of the rows checks the indices as the gather would, and gives -1 where it would fill.
  const auto rows =
      rows_node<Policy>(gather.name(), gather.op().argument, arange(table.extent(0)), operand<1>(gather), -1);
  append<TouchedIndices>(builder, merge_leading<Indices::rank>(rows));
  append<TouchedRows>(builder, merge_leading<Indices::rank>(upstream));
}

/// With one sweep over the graph.
template <class Space, class AnyCall, class Use, class Pass>
auto sum_swept(const Runner<Space>& runner, AnyCall& call, const Use& use, const Pass& pass) {
  const auto builder = new_graph(call);
  Tape* tape = nullptr;
  Graph::build([&] { tape = &swept_tape(builder, pass); });
  if (tape->result_in_parts<TouchedRows>().list.empty()) return sparse_result(runner, use, 0);
  const Vertex indices = joined<TouchedIndices, index_t, 1>(builder, *tape);
  const Vertex rows = joined<TouchedRows, gradient_t<element_t<Use>>, Use::rank>(builder, *tape);
  builder.graph->demand(*indices.step);
  builder.graph->demand(*rows.step);
  builder.graph->start();
  return sum_touched_rows(runner, call, use, list_node(indices, arange(0)), list_node(rows, in_gradient_type(use)));
}

template <Tag Name, class Space, class E, class U>
auto sparse_gradient(const Runner<Space>& runner, const E& e, const U& upstream) {
  using V = Named<Name>;
  using MemorySpace = typename Space::memory_space;
  const ProfilingRegion region(sparse_name);
  require_one_shape<Name>(sparse_name, e);
  const auto& use = first_use<V>(e);
  SparseGradientOf<first_use_t<V, E>, MemorySpace> result;
  run_call(runner, [&](auto& call) {
    if constexpr (can_spell_out<V, GathersRowsOf<V>::template Test, E, U>()) {
      result = hana::unpack(arrivals<V, GathersRowsOf<V>::template Test>(e, upstream),
                            [&](const auto&... arrival) { return sum_arrivals(runner, call, use, arrival...); });
    } else {
      using Pass = Node<op::Backward<SparselyNamed<Name>>, element_t<E>, Shape<>, below_t<E>, below_t<U>>;
      result = sum_swept(runner, call, use, Pass{sparse_name, {}, {}, e, upstream});
    }
  });
  return result;
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// `vjp` for a table that is only ever gathered from on axis 0, as its touched rows. Eager. Its time and memory go by
/// the entries, never by the size of the table.
template <detail::Tag Name, detail::Executor Space, class E, class Upstream>
auto sparse_vjp(const Space& instance, const E& e, const Upstream& upstream) {
  SEGUE_REQUIRE_GRADIENT("sparse_vjp", Name, E, Upstream)
  SEGUE_REQUIRE("sparse_vjp", "every use of the variable must be the table of a gather on axis 0; use vjp",
                detail::is_only_gathered<detail::Named<Name>, detail::node_t<E>>)
  SEGUE_REQUIRE_SPACE("sparse_vjp", Space, detail::node_t<E>, detail::node_t<Upstream>)
  {
    using V = detail::Named<Name>;
    const auto run = [&] {
      return detail::sparse_gradient<Name>(detail::settled(instance), detail::to_node(e),
                                           detail::upstream_for<V>("sparse_vjp", e, upstream));
    };
    if constexpr (detail::leads_across_ranks<V, detail::node_t<E>>) {
      return channel_towards(V{}, detail::to_node(e)).agreed({"sparse_vjp"}, run);
    } else {
      return run();
    }
  }
}

/// The same, on the default instance.
template <detail::Tag Name, class Space = void, class E, class Upstream>
auto sparse_vjp(const E& e, const Upstream& upstream) {
  return segue::sparse_vjp<Name>(detail::instance_for<Space, E, Upstream>("sparse_vjp"), e, upstream);
}

}  // namespace SEGUE_TARGET
}  // namespace segue
