#pragma once

// Lowers the operations that read by index, with their checks.

#include <segue/evaluators/gathered.hpp>
#include <segue/evaluators/searched.hpp>
#include <segue/functions/order.hpp>
#include <segue/lower/checks.hpp>
#include <segue/lower/operands.hpp>
#include <segue/lower/whole_reads.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <int Axis, int Count, class N>
Index<Count> picked_extents(const N& gather) {
  Index<Count> limits{};
  for (int k = 0; k < Count; ++k) limits[k] = operand<0>(gather).extent(Axis + k);
  return limits;
}

template <class AnyCall, int Axis, int Count, bool AreTuples, BadIndex Policy, class T, class N, class Indices>
void check_gather(AnyCall& call, const op::Gather<Axis, Count, AreTuples, Policy, T>& gather, const N& node,
                  const Indices& indices) {
  const auto& index_node = operand<1>(node);
  const Index<Count> limits = picked_extents<Axis, Count>(node);
  if constexpr (policy_on<AnyCall>(Policy) == BadIndex::error) {
    check_once(call, with_short_rows<AnyCall, std::remove_cvref_t<decltype(index_node)>>(indices), index_node.extents(),
               spec_for<value_t<Indices>>(node.name(), gather.argument, IndexSpec::Kind::indices, limits));
  } else if constexpr (Policy == BadIndex::planned) {
    check_plan_within(call, node.name(), index_node.op().plan(), indices, limits[0]);
  }
}

/// The indices as the gather will read them.
template <class AnyCall, int Axis, int Count, bool AreTuples, BadIndex Policy, class T, class N, class Indices>
auto checked_indices(AnyCall& call, const op::Gather<Axis, Count, AreTuples, Policy, T>& gather, const N& node,
                     const Indices& indices) {
  if constexpr (AnyCall::on_device && Policy == BadIndex::error && !AreTuples) {
    const Index<1> limit = picked_extents<Axis, 1>(node);
    unsigned* note = nullptr;
    if (is_read_whole(call, node)) {
      note = check_while_reading(
          call, FlatIndices<Indices>{indices, operand<1>(node).extents()},
          spec_for<value_t<Indices>>(node.name(), gather.argument, IndexSpec::Kind::indices, limit));
    } else {
      check_gather(call, gather, node, indices);
    }
    return mapped<value_t<Indices>>(NoteBadIndex{{}, limit[0], note}, indices);
  } else {
    check_gather(call, gather, node, indices);
    return indices;
  }
}

/// Each element of a column-major row lies in a cache line of its own. So a host copies a table of wide rows, if enough
/// of them are read.
template <class T, class N>
void lay_out_by_rows(HostCall& call, const N& gather, Strided<T, 2>& table) {
  constexpr index_t min_copied_width = 8;
  constexpr index_t max_rows_per_read = 8;
  const auto& given = operand<0>(gather);
  if (!is_crossed(table.strides, given.extents()) || given.extent(1) < min_copied_width ||
      gather.size() < given.size() / max_rows_per_read)
    return;
  // A graph's own memory is used again for other values.
  const bool is_tensor = has_kind<op_t<std::remove_cvref_t<decltype(given)>>, OpKind::tensor>;
  const Call::Key key{is_tensor ? table.data : nullptr, {given.extent(0), given.extent(1), table.strides[1], -3}};
  const auto* copy = call.recall<Buffer<T>>(key);
  if (copy == nullptr) {
    copy = &call.remember(key, call.scratch<T>("table", given.size()));
    copy_crossed(call, gather.name(), table, given.extents(), copy->data);
  }
  table = row_major<T>(copy->data, given.extents());
}

template <class AnyCall, int Axis, int Count, bool AreTuples, BadIndex Policy, class T, class N>
auto lower_op(AnyCall& call, const op::Gather<Axis, Count, AreTuples, Policy, T>& gather, const N& node) {
  constexpr BadIndex policy = policy_on<AnyCall>(Policy);
  constexpr bool is_guarded = policy == BadIndex::error ? AnyCall::on_device : policy != BadIndex::unchecked;
  auto table =
      lower_or_store<folds_inner_axis<std::remove_cvref_t<decltype(operand<0>(node))>>>(call, operand<0>(node));
  auto indices = checked_indices(call, gather, node, lower(call, operand<1>(node)));
  if constexpr (!AnyCall::on_device && Count == 1 && std::is_same_v<decltype(table), Strided<T, 2>> &&
                NumberOrBoolean<T>)
    lay_out_by_rows(call, node, table);
  // Indices that pick along an inner axis stay within one slab for a while.
  const index_t within_reach = product(operand<0>(node).extents(), has_unit_steps(table) ? Axis : 0);
  constexpr bool picks_elements = decltype(table)::rank == Axis + Count;
  constexpr index_t cache_bytes = picks_elements ? simd::own_cache_bytes : simd::shared_cache_bytes;
  return Gathered<Axis, Count, AreTuples, is_guarded, decltype(table), decltype(indices)>{
      {},          table,
      indices,     picked_extents<Axis, Count>(node),
      gather.fill, within_reach <= cache_bytes / index_t{sizeof(T)}};
}

template <class AnyCall, class N>
auto lower_op(AnyCall& call, op::Bounded bounds, const N& node) {
  const auto samples = lower(call, operand<0>(node));
  check_samples(call, node.name(), samples, node.size(), bounds.low, bounds.high);
  return samples;
}

template <class AnyCall, class N>
auto lower_op(AnyCall& call, op::Search /*search*/, const N& node) {
  auto edges = lower(call, operand<0>(node));
  const Index<1>& count = operand<0>(node).extents();
  check_spec(call, mapped<index_t>(fn::OrderKey{{}, false}, edges), count,
             IndexSpec{node.name(), "edges", IndexSpec::Kind::keys, {}});
  return mapped<index_t>(EdgesBefore<decltype(edges)>{{}, edges, count[0]}, lower(call, operand<1>(node)));
}

template <class AnyCall, class N>
auto lower_op(AnyCall& call, const op::BelowOmittedSize& size, const N& node) {
  const auto ids = lower(call, operand<0>(node));
  IndexSpec spec =
      spec_for<typename N::value_type>(node.name(), size.argument, IndexSpec::Kind::plan_ids, Index<1>{size.limit});
  spec.limit_is_inferred = true;
  once(call, key_for(ids, node.extents(), spec, -2), [&] { check_spec(call, ids, node.extents(), spec); });
  return ids;
}

template <class AnyCall, int Count, BadIndex Policy, class N>
auto lower_op(AnyCall& call, const op::Flatten<Count, Policy>& flatten, const N& node) {
  auto indices = lower(call, operand<0>(node));
  if constexpr (policy_on<AnyCall>(Policy) == BadIndex::error) {
    check_once(call, indices, operand<0>(node).extents(),
               spec_for<value_t<decltype(indices)>>(node.name(), "indices", IndexSpec::Kind::indices, flatten.limits));
  }
  return Flattened<Count, decltype(indices)>{{}, indices, flatten.limits};
}

}  // namespace segue::detail::inline SEGUE_TARGET
