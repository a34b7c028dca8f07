#pragma once

// What the rest of the library may assume of an operation. Each declares it as `static constexpr Properties
// properties`.

#include <segue/functions/function.hpp>

namespace segue::detail::inline SEGUE_TARGET {

enum class OpKind {
  other,
  tensor,       ///< Elements in memory.
  constant,     ///< One value everywhere.
  plan,         ///< The ids of a plan.
  graph_value,  ///< A value of a graph, which hides what lies below it.
  gradient,     ///< One result of a backward pass over a graph.
  state,        ///< What a turn of a loop is given.
  outcome,      ///< One result of a loop.
  elementwise,
  gather,
  stage,           ///< It is computed once in a call, by kernels of its own.
  fusable_stage,   ///< A stage that can hand its results, a batch at a time, to the element-wise work above it.
  callback_stage,  ///< A stage that calls a user's code on the calling thread. That code may change any memory.
};

/// The defaults are always safe, but for an operand that holds indices.
struct Properties {
  OpKind kind = OpKind::other;
  Slope slope = Slope::any;
  /// Which operand holds its indices or ids, or other values that are checked.
  int index_operand = -1;
  /// Each row of the result needs only the same row of the operands.
  bool keeps_rows = false;
  /// It takes or gives a whole short row at a time.
  bool works_on_rows = false;
  /// It only moves or repeats the elements of its one operand.
  bool only_moves = false;
  /// Each result is a sum of elements of the first operand, times a positive number.
  bool only_adds = false;
  /// Reading all of the result reads all of the operands.
  bool reads_operands_whole = false;
  /// It does so much work for each element that fusing the operations around it gains little.
  bool is_heavy = false;
  /// How many of the first operands a heavy stage reads a block of rows at a time.
  int operands_in_blocks = 0;
  /// It runs a user's function of unknown cost, which may throw.
  bool calls_user = slope == Slope::unknown;
  /// It has no evaluator, since what it does depends on which of its operands are the same.
  bool needs_graph = false;
  /// Its value is its first operand. Only a gradient goes to the second.
  bool has_source = false;
  /// A gradient through it talks to other ranks.
  bool crosses_ranks = false;
};

template <class Op, OpKind... Kinds>
inline constexpr bool has_kind = ((Op::properties.kind == Kinds) || ...);

template <class Op>
concept IsStage = has_kind<Op, OpKind::stage, OpKind::fusable_stage, OpKind::callback_stage>;
template <class Op>
concept IsFusableStage = has_kind<Op, OpKind::fusable_stage>;
template <class Op>
inline constexpr bool is_apply = has_kind<Op, OpKind::elementwise>;
template <class Op>
inline constexpr bool is_gather = has_kind<Op, OpKind::gather>;
template <class Op>
inline constexpr bool is_shared = has_kind<Op, OpKind::graph_value>;

}  // namespace segue::detail::inline SEGUE_TARGET
