#pragma once

// Every public function builds its result from these operations. They hold data and do nothing.

#include <cstdint>
#include <memory>
#include <segue/core/array.hpp>
#include <segue/core/options.hpp>
#include <segue/core/owner.hpp>
#include <segue/expr/choice.hpp>
#include <segue/expr/grouping.hpp>
#include <segue/expr/node.hpp>
#include <segue/expr/shared_value.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr int no_axis = -1;

/// A static last axis up to this length is part of one entry: it lives in registers, with lanes across the entries.
inline constexpr int max_short_axis = 32;

/// The length of a shape's last axis if it is short and not the only one, and otherwise 0.
template <class S>
inline constexpr int short_axis = [] {
  const index_t length = S::rank >= 2 ? S::static_extent(S::rank - 1) : 0;
  return length > 0 && length <= max_short_axis ? static_cast<int>(length) : 0;
}();

namespace op {

template <class T, int Rank, class MemorySpace>
struct Stored {
  using memory_space = MemorySpace;
  const T* data;
  Index<Rank> strides;
  Owner owner;
};

template <class T>
struct Fill {
  T value;
};

struct Arange {};

template <class Distribution>
struct Random {
  std::uint64_t seed;
};

template <class MemorySpace>
struct PlanIds {
  using memory_space = MemorySpace;
  Owner owner;

  const Plan& plan() const { return *static_cast<const Plan*>(owner.get()); }
};

/// The entry at each position of a plan.
template <class MemorySpace>
struct PlanOrder {
  PlanIds<MemorySpace> ids;
  using memory_space = MemorySpace;
};

/// An element-wise function of operands that broadcast together.
template <class F>
struct Apply {
  F function;
};

/// A function of one entry. Operand `i` reaches it as a row of `Lengths[i]` numbers, or as one number if that is 0.
template <class F, int... Lengths>
struct Rowwise {
  F function;
};

/// Reduces a short last axis, in place.
template <class Reducer>
struct Fold {
  Reducer reducer;
};

/// Sums the operand along the axes on which the result has extent 1 and it has not. Mostly there are none.
struct Unbroadcast {
  /// The zero that each sum starts from.
  double start;
};

/// The operand, which is an upstream, if `is_on`. Otherwise it is absent.
struct Switch {
  bool is_on;
};

/// A value of a graph. Unless `IsStored`, its user takes it a block at a time. `Tapes` has two bits for each
/// gradient that is being taken: whether the value depends on its variables, and whether a slope lies between them.
/// `vertex` names the value for those gradients.
template <bool IsStored, unsigned Tapes>
struct Shared {
  SharedValue* value;
  const void* vertex;
};

/// The first operand, whose upstream a user's rule turns into the gradient of the second. In a graph it has one vertex,
/// so the rule is called once.
template <class Rule>
struct WithRule : NeedsGraph {
  std::shared_ptr<const Rule> rule;
};

/// One backward pass to the variables `V`. The operands are the expression and its upstream.
template <class V>
struct Backward : NeedsGraph {};

/// The gradient for one variable, of those that its operand, a backward pass, gives.
template <class Variable>
struct Gradient {
  using variable_type = Variable;
};

/// The operand's axis `a` becomes the result's axis `Axes[a]`, or has extent 1 and goes if that is `no_axis`. Along
/// the result's other axes the operand repeats.
template <int... Axes>
struct Arrange {};

/// Regroups all axes but the last `Kept`, in row-major order.
template <int Kept>
struct Reshape {};

template <int Axis>
struct Slice {
  index_t begin;
};

template <int Axis>
struct Concat {};

/// Read by index. The operands are the table and the indices, which pick along `Count` axes from `Axis` on. With
/// `AreTuples` the last axis of the indices holds the coordinates.
template <int Axis, int Count, bool AreTuples, BadIndex Policy, class T>
struct Gather {
  static constexpr BadIndex policy = Policy;
  const char* argument;
  T fill;
};

/// The row-major cell that each tuple of coordinates names, or -1 if one of them is outside its own axis.
template <int Count, BadIndex Policy>
struct Flatten {
  Index<Count> limits;
};

/// The operand, which has rank 1 and is checked to lie in `[low, high]`.
struct Bounded {
  double low;
  double high;
};

/// The operand: ids of which bad ones are dropped, and from which the size `limit` was read. They are checked to be
/// still below it, since a larger one would be dropped only because that size is out of date.
struct BelowOmittedSize {
  index_t limit;
  const char* argument;
};

// The ways to group entries. The first three take the ids as a second operand.

template <BadIndex Policy>
struct BySortedIds {
  static constexpr BadIndex policy = Policy;
  index_t segments;
  bool is_inferred;
};

template <BadIndex Policy, bool RefusesRepeats = false>
struct ByUnsortedIds {
  static constexpr BadIndex policy = Policy;
  index_t segments;
  const char* argument;
};

struct ByPlan {
  static constexpr BadIndex policy = BadIndex::planned;
  index_t segments;
};

template <int Axis>
struct AlongAxis {};

struct OverEverything {};

/// Reduce by index. The result holds one row for each segment, in row-major order under whatever shape its node has.
template <class Reducer, class By>
struct Reduce : FusableStage {
  Reducer reducer;
  By by;
};

template <class By>
struct Softmax : Stage {
  By by;
};

/// Combines each entry with those before it in its segment, or with those after it.
template <class Reducer, class By>
struct Scan : Stage {
  Reducer reducer;
  By by;
  bool is_exclusive;
  bool is_reversed = false;
};

/// The numbers of the entries that have certain ranks in their segments.
template <class By>
struct Choose : Stage {
  By by;
  Choice choice;
};

}  // namespace op

template <class Op>
inline constexpr bool is_apply = false;
template <class F>
inline constexpr bool is_apply<op::Apply<F>> = true;

template <class Op>
inline constexpr bool is_gather = false;
template <int Axis, int Count, bool AreTuples, BadIndex Policy, class T>
inline constexpr bool is_gather<op::Gather<Axis, Count, AreTuples, Policy, T>> = true;

template <class Op>
inline constexpr bool is_gradient = false;
template <class Variable>
inline constexpr bool is_gradient<op::Gradient<Variable>> = true;

template <class Op>
inline constexpr bool has_users_rule = false;
template <class Rule>
inline constexpr bool has_users_rule<op::WithRule<Rule>> = true;

template <class Op>
inline constexpr bool has_users_reducer = requires(Op op) { op.reducer.custom; };

template <class Op>
inline constexpr bool picks_rows = false;
template <BadIndex Policy, class T>
inline constexpr bool picks_rows<op::Gather<0, 1, false, Policy, T>> = true;

template <class Op>
inline constexpr bool is_shared = false;
template <bool IsStored, unsigned Tapes>
inline constexpr bool is_shared<op::Shared<IsStored, Tapes>> = true;

template <class Op>
inline constexpr bool is_read_in_blocks = false;
template <unsigned Tapes>
inline constexpr bool is_read_in_blocks<op::Shared<false, Tapes>> = true;

template <class Op>
inline constexpr bool is_entry_function = false;
template <class F, int... Lengths>
inline constexpr bool is_entry_function<op::Rowwise<F, Lengths...>> = true;

/// Whether an operation takes or gives a whole short row at a time.
template <class Op>
inline constexpr bool works_on_rows = is_entry_function<Op>;
template <class Reducer>
inline constexpr bool works_on_rows<op::Fold<Reducer>> = true;

/// Whether each row of an operation's result needs only the same row of its operands.
template <class Op>
inline constexpr bool keeps_rows = is_apply<Op> || works_on_rows<Op>;
template <int... Others>
inline constexpr bool keeps_rows<op::Arrange<0, Others...>> = true;
template <int Axis>
inline constexpr bool keeps_rows<op::Slice<Axis>> = Axis > 0;
template <int Axis>
inline constexpr bool keeps_rows<op::Concat<Axis>> = Axis > 0;

/// Whether an operation only moves or repeats the elements of its one operand.
template <class Op>
inline constexpr bool only_moves = false;
template <int... Axes>
inline constexpr bool only_moves<op::Arrange<Axes...>> = true;
template <int Kept>
inline constexpr bool only_moves<op::Reshape<Kept>> = true;
template <int Axis>
inline constexpr bool only_moves<op::Slice<Axis>> = true;

template <class N>
using op_t = typename N::operation_type;

template <class N>
using IsRowwise = std::bool_constant<is_entry_function<op_t<N>>>;

template <class N>
inline constexpr bool is_fill = std::is_same_v<op_t<N>, op::Fill<typename N::value_type>>;

}  // namespace segue::detail::inline SEGUE_TARGET
