#pragma once

#include <algorithm>
#include <array>
#include <segue/core/element.hpp>
#include <segue/core/kokkos.hpp>
#include <segue/expr/loop.hpp>
#include <segue/expr/outline.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// The first operand for which `Test<Operand>::value` holds.
template <template <class> class Test, class Op, class T, class S, class... Below>
const auto& first_operand_if(const Node<Op, T, S, Below...>& node) {
  constexpr std::array holds{Test<open_t<Below>>::value...};
  return operand<static_cast<int>(std::ranges::find(holds, true) - holds.begin())>(node);
}

/// Whether two nodes of one type are known to have one value.
template <class N>
bool is_same_value(const N& a, const N& b) {
  if constexpr (is_shared<op_t<N>>) {
    return a.op().value == b.op().value && a.op().vertex == b.op().vertex;
  } else if constexpr (has_kind<op_t<N>, OpKind::tensor>) {
    return a.op().data == b.op().data && a.shape() == b.shape() &&
           std::ranges::equal(a.op().strides.items, b.op().strides.items);
  } else if constexpr (has_kind<op_t<N>, OpKind::plan>) {
    return &a.op().plan() == &b.op().plan();
  } else {
    return a.identity() != nullptr && a.identity() == b.identity();
  }
}

/// Whether an `Unbroadcast` has anything to sum.
bool sums_repeats(const auto& node) { return node.shape() != operand<0>(node).shape(); }

template <class N>
Outline::Item outline_item(const N& node) {
  using Op = op_t<N>;
  using T = typename N::value_type;
  const auto role = IsStage<Op>                 ? Outline::Role::stage
                    : is_apply<Op>              ? Outline::Role::elementwise
                    : Op::properties.keeps_rows ? Outline::Role::keeps_rows
                                                : Outline::Role::other;
  Outline::Item item{node.name(), element_name<T>(), {nullptr, sizeof(T), node.extents(), {}}, node.identity(), role};
  if constexpr (is_shared<Op>) {
    item.footprint = node.op().value->footprint();
  } else if constexpr (has_kind<Op, OpKind::tensor>) {
    item.footprint.data = node.op().data;
    item.footprint.strides = node.op().strides;
  }
  return item;
}

template <class Op, class T, class S, class... Below>
void add_to_outline(Outline& outline, const Node<Op, T, S, Below...>& node) {
  if constexpr (std::is_same_v<Op, op::Unbroadcast>) {
    if (!sums_repeats(node)) return add_to_outline(outline, operand<0>(node));
  }
  if (!outline.open(outline_item(node))) return;
  if constexpr (sizeof...(Below) > 0) add_operands_to_outline(outline, node.operands());
  outline.close();
}

template <int... I, class... Below>
void add_operands_to_outline(Outline& outline, const Operands<std::integer_sequence<int, I...>, Below...>& operands) {
  (add_to_outline(outline, in_slot<I>(operands)), ...);
}

template <class Space>
struct OutOfReach {
  template <class N>
  struct Test {
    static constexpr bool value = [] {
      using Op = typename N::operation_type;
      if constexpr (requires { typename Op::memory_space; }) {
        return !can_access<Space, typename Op::memory_space>;
      } else {
        return Text<typename N::value_type> && !can_access<Space, Kokkos::HostSpace>;
      }
    }();
  };
};

/// Whether kernels on `Space` can read everything in these trees.
template <class Space, class... Nodes>
inline constexpr bool can_read = !(any_node<OutOfReach<Space>::template Test, Nodes> || ...);

/// Where work runs when the caller names no space.
template <class... Nodes>
using DefaultSpaceFor = std::conditional_t<can_read<Kokkos::DefaultExecutionSpace, Nodes...>,
                                           Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

}  // namespace segue::detail::inline SEGUE_TARGET
