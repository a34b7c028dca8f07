#pragma once

// The operations that `iterate` builds. Each call of the user's step is a *turn*: a tree of its own, which ends at
// leaves for the state that it was given. So all turns have one type, and none owns the one before it.

#include <array>
#include <segue/expr/operations.hpp>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {
namespace op {

/// One part of the state that a turn is given. It depends on the `Variables`, which are operations.
template <class... Variables>
struct State {
  static constexpr Properties properties{.kind = OpKind::state, .needs_graph = true};
  /// A leaf has no identity, so this stands in for one.
  Owner token;
};

/// One turn. Its operands carry the parts of the state that it gives, and `given` has the tokens of those that it got.
template <std::size_t Parts>
struct Turn {
  static constexpr Properties properties{.needs_graph = true};
  std::array<Owner, Parts> given;
};

/// All the turns. The operands are the first state, as a `Turn` that is given nothing, and a sample of the others,
/// which shows their variables. If there is none, that may be hollow.
struct Loop {
  static constexpr Properties properties{.needs_graph = true};
  /// A `std::vector` of nodes with the sample's type.
  Owner turns;
};

/// Part `I` of the state after the operand, which is a `Loop`.
template <int I>
struct Outcome {
  static constexpr Properties properties{.kind = OpKind::outcome, .needs_graph = true};
  static constexpr std::size_t part = I;
};

}  // namespace op

template <class Op>
inline constexpr bool is_state = has_kind<Op, OpKind::state>;

template <class T, class S, class First, class Sample>
const auto& turns_of(const Node<op::Loop, T, S, First, Sample>& loop) {
  return *static_cast<const std::vector<open_t<Sample>>*>(loop.op().turns.get());
}

template <class N>
auto carried(index_t turn, const N& node) {
  return make_node<typename N::value_type>("iterate", op::Carry{turn}, node.shape(), node);
}

}  // namespace segue::detail::inline SEGUE_TARGET
