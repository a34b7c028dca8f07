#pragma once

// Walks from the root to each use of a variable, turning the upstream into that of the next node on the way.

#include <bit>
#include <boost/hana/concat.hpp>
#include <boost/hana/tuple.hpp>
#include <segue/grad/pull_back_elementwise.hpp>
#include <segue/grad/pull_back_layout.hpp>
#include <segue/grad/pull_back_reduction.hpp>
#include <segue/grad/pull_back_rowwise.hpp>
#include <segue/grad/slopes.hpp>
#include <unordered_set>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <int I, class F, class W, class U, class Y, int... J, class... A>
auto pull_back_apply(const F& function, const W& way, const U& u, const Y& y,
                     const Operands<std::integer_sequence<int, J...>, A...>& a) {
  using From = shape_t<decltype(in_slot<I>(a))>;
  auto summed = sum_static_repeats<W, From, shape_t<Y>>(
      W::handed_on(pull_back_widened<I>(function, way, before_unbroadcast(u), y, in_slot<J>(a)...)));
  if constexpr (From::rank > 0 && (is_unbroadcast<U> || ((J != I && may_be_stretched<From, shape_t<A>>()) || ...))) {
    return make_node<element_t<decltype(summed)>>(summed.name(), op::Unbroadcast{W::nothing()}, in_slot<I>(a).shape(),
                                                  summed);
  } else {
    return summed;
  }
}

template <int I, class F, class W, class U, class Y>
auto pull_back(const op::Apply<F>& apply, const W& way, const U& u, const Y& y) {
  return pull_back_apply<I>(apply.function, way, u, y, y.operands());
}

/// The way on which a stage's own slopes get their upstreams.
template <class W>
using WayWithin = Way<(W::marks || W::unmarks ? Marks::go_on : Marks::none)>;

template <class W, class By, class U, class Y>
auto pull_back_reduction(const By& by, const U& u, const Y& y) {
  const auto segments = segments_of<WayWithin<W>>(y, by, y.shape());
  if constexpr (requires { pull_back(y.op().reducer, segments, u, y, operand<0>(y)); }) {
    return W::handed_on(pull_back(y.op().reducer, segments, u, y, operand<0>(y)));
  } else {
    static_assert(never<U>, "segue::vjp: a reducer needs a pull_back(reducer, segments, u, y, a) of its own");
    return operand<0>(y);
  }
}

template <int I, class R, int Axis, class W, class U, class Y>
auto pull_back(const op::Fold<R, Axis>& /*op*/, const W& /*way*/, const U& u, const Y& y) {
  return pull_back_reduction<W>(op::AlongAxis<Axis>{}, u, y);
}

template <int I, class R, class By, class W, class U, class Y>
auto pull_back(const op::Reduce<R, By>& reduce, const W& /*way*/, const U& u, const Y& y) {
  return pull_back_reduction<W>(reduce.by, u, y);
}

/// The segments of a stage whose result has a row for each entry.
template <class W, class Y>
auto segments_within(const Y& y) {
  return segments_of<W>(y, y.op().by, replace_axes<0, 1>(y.shape(), shape(y.op().by.segments)));
}

template <int I, class By, class W, class U, class Y>
auto pull_back(const op::Softmax<By>& softmax, const W& /*way*/, const U& u, const Y& y) {
  const auto segments = segments_within<WayWithin<W>>(y);
  if constexpr (ShortReal<element_t<Y>>) {
    const auto in_float =
        make_node<float>(y.name(), softmax, y.shape(), in_gradient_type(operand<0>(y)), operand<1>(y));
    return W::handed_on(pull_back_softmax(segments, u, in_float));
  } else {
    return W::handed_on(pull_back_softmax(segments, u, y));
  }
}

/// An entry adds to the results from its own on, so its gradient is the scan of the upstream the other way.
template <int I, class R, class By, class W, class U, class Y>
auto pull_back(const op::Scan<R, By>& scan, const W& /*way*/, const U& u, const Y& y) {
  const op::Scan<typename W::template Sum<element_t<U>>, By> back{{}, scan.by, scan.is_exclusive, !scan.is_reversed};
  if constexpr (Y::operand_count == 2) {
    return segments_within<W>(y).without_dropped(make_node<element_t<U>>(y.name(), back, y.shape(), u, operand<1>(y)));
  } else {
    return make_node<element_t<U>>(y.name(), back, y.shape(), u);
  }
}

/// What the rule gets as its upstream, for each operand. An operation overloads it if their gradients have work in
/// common.
template <class V, class Op, class U, class Y>
U for_all_operands(const Op& /*op*/, const U& u, const Y& /*y*/) {
  return u;
}

/// Where a walk has ended, with the upstream there.
template <class N, class U>
struct Arrival {
  const N* node;
  U upstream;
};

template <class V, template <class> class Ends, class N, class U>
auto arrivals(const N& node, const U& upstream);

template <int I, class W, class U, class N>
concept HasRule =
    !IsStage<op_t<N>> || requires(const W& way, const U& u, const N& y) { pull_back<I>(y.op(), way, u, y); };

template <class V, template <class> class Ends, unsigned Reached, class N, class U>
auto arrivals_through(const N& node, const U& upstream) {
  constexpr int first = std::countr_zero(Reached);
  constexpr unsigned rest = Reached & (Reached - 1);
  if constexpr (!HasRule<first, WayTo<V, N, first>, U, N>) {
    static_assert(never<U>, "segue::vjp: a stage needs pull_back<I>(op, way, u, y)");
    return hana::make_tuple();
  } else if constexpr (rest == 0) {
    return arrivals<V, Ends>(operand<first>(node), pull_back<first>(node.op(), WayTo<V, N, first>{}, upstream, node));
  } else {
    return hana::concat(arrivals_through<V, Ends, Reached - rest>(node, upstream),
                        arrivals_through<V, Ends, rest>(node, upstream));
  }
}

/// A tuple with an `Arrival` for each path to the variables `V`. A path ends at the first node for which `Ends` holds.
/// A gradient that a turn of a loop takes does not go on into the turns before it.
template <class V, template <class> class Ends, class N, class U>
auto arrivals(const N& node, const U& upstream) {
  if constexpr (!reaches<V, N> || is_state<op_t<N>>) {
    return hana::make_tuple();
  } else if constexpr (Ends<N>::value) {
    return hana::make_tuple(Arrival<N, U>{&node, upstream});
  } else if constexpr (joins_paths<V, Ends, N>) {
    return arrivals<V, Ends>(operand<0>(operand<std::countr_zero(reached_operands<V, N>)>(node)),
                             joined_gradient<V>(upstream, node, node.operands()));
  } else {
    return arrivals_through<V, Ends, reached_operands<V, N>>(node, for_all_operands<V>(node.op(), upstream, node));
  }
}

template <class V, class Op, class T, class S, class... Below>
void require_shape_of_uses([[maybe_unused]] const char* operation,
                           [[maybe_unused]] const Node<Op, T, S, Below...>& node, [[maybe_unused]] Extents extents,
                           [[maybe_unused]] std::unordered_set<const void*>& seen) {
  if constexpr (V::template is_target<Op>) {
    require_same_shape(operation, "every use of a variable's name must have one shape", extents, node.extents());
  } else if constexpr (sizeof...(Below) > 0 && reaches<V, Node<Op, T, S, Below...>>) {
    if (node.identity() == nullptr || !seen.insert(node.identity()).second) return;
    if constexpr (std::is_same_v<Op, op::Loop>) {
      for (const auto& turn : turns_of(node)) require_shape_of_uses<V>(operation, turn, extents, seen);
    }
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (require_shape_of_uses<V>(operation, operand<I>(node), extents, seen), ...);
    }(std::make_integer_sequence<int, static_cast<int>(sizeof...(Below))>{});
  }
}

/// Throws unless the uses of a variable that get a gradient have the shape of its first.
template <Tag Name, class E>
void require_one_shape(const char* operation, const E& e) {
  std::unordered_set<const void*> seen;
  require_shape_of_uses<Named<Name>>(operation, e, first_use<Named<Name>>(e).extents(), seen);
}

template <class V, class E, class Upstream>
auto upstream_for(const char* operation, const E& e, const Upstream& upstream) {
  auto node = to_node_of<element_t<E>>(operation, upstream);
  require_same_shape(operation, "upstream must have e's shape", node.extents(), e.extents());
  if constexpr (has_slope_below<V, node_t<E>>) {
    return with_marked_zeros(in_gradient_type(node));
  } else {
    return in_gradient_type(node);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
