#pragma once

// The gradient of the separations: each pair's row is added at one end and taken off at the other.

#include <segue/graph/vertices.hpp>
#include <segue/neighbours/separated.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

template <int I, class T, class MemorySpace, class W, class U, class Y>
auto pull_back(const op::Separate<T, MemorySpace>& pairs, const W& /*way*/, const U& u, const Y& y) {
  const op::Balance<typename W::template Sum<element_t<U>>, T, MemorySpace> balance{{pairs.owner}};
  const auto points = shape(operand<0>(y).extent(0), fixed<dimensions_of<Y>>);
  return make_node<element_t<U>>("separations_grad", balance, points, restated<shape_t<Y>>(u), operand<1>(y));
}

template <int I, class Sum, class T, class MemorySpace, class W, class U, class Y>
auto pull_back(const op::Balance<Sum, T, MemorySpace>& pairs, const W& /*way*/, const U& u, const Y& y) {
  const op::Separate<T, MemorySpace> separate{{pairs.owner}, false};
  return make_node<element_t<U>>("separations", separate, operand<0>(y).shape(), u, operand<1>(y));
}

template <class Sum, class T, class MemorySpace, int Rank>
inline constexpr bool reduces_in_blocks<op::Balance<Sum, T, MemorySpace>, Rank> = true;

/// Adds the rows of some pairs to a table. The sum for the first end stays in registers.
template <int D, class R, class T>
SEGUE_HOST_INLINE void add_pairs(const PairList<T>& list, const Range& pairs, const typename R::Input* row,
                                 Cell<R>* table) {
  // Two columns go as a pack. A masked one for all three would stall the next load of that row.
  constexpr int packed = D > 1 && simd::lanes_for<sizeof(double)> > 1 ? 2 : 1;
  const PointNumber* const j = list.j;
  const auto add_to = [table](index_t point, const auto& head, const Array<double, D - packed>& tail)
                          SEGUE_INLINE_LAMBDA {
                            Cell<R>* const cells = table + point * D;
                            simd::store(&cells->state, simd::load<packed>(&cells->state) + head);
                            SEGUE_UNROLL
                            for (int k = 0; k < D - packed; ++k) cells[packed + k].state += tail[k];
                          };
  for (index_t pair = pairs.first; pair < pairs.end();) {
    const index_t own = list.i[pair];
    auto head_sum = simd::splat<packed>(absent());
    Array<double, D - packed> tail_sum;
    for (double& sum : tail_sum.items) sum = absent();
    for (const index_t end = smaller(list.by_i.offsets[own + 1], pairs.end()); pair < end; ++pair, row += D) {
      const auto head = simd::convert<double>(simd::load<packed>(row));
      Array<double, D - packed> tail{};
      SEGUE_UNROLL
      for (int k = 0; k < D - packed; ++k) tail_sum[k] += tail[k] = row[packed + k];
      head_sum = head_sum + head;
      add_to(j[pair], head, tail);
    }
    for (double& sum : tail_sum.items) sum = fn::Opposite{}(sum);
    add_to(own, fn::Opposite{}(head_sum), tail_sum);
  }
}

/// A host takes the pairs in their own order, into private tables.
template <int D, class R, class T>
SEGUE_NOINLINE void balance(HostCall& call, const char* name, const PairList<T>& list,
                            const Source<typename R::Input>& rows, typename R::Result* result) {
  const ReductionSizes sizes{.entries = list.by_i.entries,
                             .segments = list.by_i.segments,
                             .width = D,
                             .ids = ReductionSizes::Ids::shuffled_plan,
                             .on_device = false,
                             .workers = call.workers(),
                             .allows_own_order = true,
                             .has_packed_cells = true,
                             .cell_bytes = sizeof(Cell<R>),
                             .ignores_order = false,
                             .is_costly = true,
                             .protects_output = false};
  if (sizes.entries == 0) {
    return for_each(call, {name, "zeros, for no pairs"}, sizes.segments * D,
                    [&](index_t k) { result[k] = R{}.identity(); });
  }
  const Schedule schedule = choose_private_tables(sizes);
  call.note_schedule(name, schedule);
  const TableReduction<R> tables(call, R{}, schedule, sizes);
  tables.fill_each(name, [&](Cell<R>* table, const Range& chunk) {
    tables.clear(table);
    BlockReader<typename R::Input, D * source_block> reader(rows);
    for_each_block(chunk.first, chunk.end(), source_block, [&](index_t first, index_t count) {
      add_pairs<D>(list, {first, count}, reader.read(first * D, count * D), table);
    });
  });
  tables.fold({result, {}});
}

/// A device stores the rows, and sums them by each end.
template <int D, class R, class Space, class T>
void balance(DeviceCall<Space>& call, const char* name, const PairList<T>& list, const typename R::Input* stored,
             typename R::Result* result) {
  using U = typename R::Input;
  const index_t points = list.by_i.segments;
  const Index<2> extents{list.by_i.entries, D};
  OwnedGrouping by_j{list.by_j, {}, {}};
  // A host has found these pairs, in memory that both can reach.
  if (by_j.offsets == nullptr) {
    by_j = group_unsorted(call, row_major<PointNumber, 1>(list.j, {extents[0]}), extents[0],
                          spec_for<PointNumber>(name, "j", IndexSpec::Kind::indices, Index<1>{points}), false);
  }
  const Buffer<U> at_own_end = call.template scratch<U>(name, points, D);
  reduce_grouped(call, name, R{}, row_major(stored, extents), extents, list.by_i, sink_to(call, at_own_end.data));
  const Index<2> shape{points, D};
  const Handed<U, 2> at_other_end{{row_major<U>(nullptr, shape), true}};
  const auto net = mapped<U>(fn::Add{}, at_other_end, mapped<U>(fn::Opposite{}, row_major<U>(at_own_end.data, shape)));
  with_epilogue<U>(call, assignment(net, shape, row_major_target(result, shape)), [&](const auto& sink) {
    reduce_grouped(call, name, R{}, row_major(stored, extents), extents, by_j, sink);
  });
}

template <class AnyCall, class Sum, class T, class MemorySpace, class N>
void run_stage(AnyCall& call, const op::Balance<Sum, T, MemorySpace>& pairs, const N& node,
               typename N::value_type* result) {
  constexpr int dimensions = dimensions_of<N>;
  const PairList<T>& list = kept_list(call, pairs);
  const auto& rows = operand<0>(node);
  if constexpr (AnyCall::on_device) {
    const auto stored = call.template scratch<typename N::value_type>(node.name(), rows.size());
    write_new(call, rows, stored.data, {});
    if (node.size() > 0) balance<dimensions, Sum>(call, node.name(), list, stored.data, result);
  } else {
    const auto take = [&](const auto& data) {
      balance<dimensions, Sum>(call, node.name(), list, EvaluatorSource(data, rows.extents()).source(), result);
    };
    if constexpr (is_read_in_blocks<op_t<std::remove_cvref_t<decltype(rows)>>>) {
      rows.op().value->read_in_blocks([&](ReadInOrder read) { take(InBlocks<typename N::value_type, 2>{{}, read}); });
    } else {
      take(lower_in_order(call, rows));
    }
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
