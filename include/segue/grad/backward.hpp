#pragma once

// Walks from the root to each use of a variable, turning the upstream into that of the next node on the way.

#include <bit>
#include <boost/hana/concat.hpp>
#include <boost/hana/tuple.hpp>
#include <segue/grad/paths.hpp>
#include <segue/grad/pull_back_elementwise.hpp>
#include <segue/grad/pull_back_layout.hpp>
#include <segue/grad/pull_back_reduction.hpp>
#include <utility>

namespace segue::detail {

template <int I, class F, class U, class Y>
auto pull_back(const op::Apply<F>& apply, const U& u, const Y& y) {
  auto full_size =
      hana::unpack(y.operands(), [&](const auto&... a) { return pull_back<I>(apply.function, u, y, a...); });
  return unbroadcast(full_size, operand<I>(y).shape(), y.shape());
}

template <int I, class R, class By, class U, class Y>
auto pull_back(const op::Reduce<R, By>& reduce, const U& u, const Y& y) {
  return pull_back(reduce.reducer, segments_of(y, reduce.by, y.shape()), u, y, operand<0>(y));
}

template <int I, class By, class U, class Y>
auto pull_back(const op::Softmax<By>& softmax, const U& u, const Y& y) {
  return pull_back_softmax(segments_of(y, softmax.by, replace_axes<0, 1>(y.shape(), shape(softmax.by.segments))), u, y);
}

/// Where a walk has ended, with the upstream there.
template <class N, class U>
struct Arrival {
  const N* node;
  U upstream;
};

template <class V, template <class> class Ends, class N, class U>
auto arrivals(const N& node, const U& upstream);

template <class V, template <class> class Ends, unsigned Reached, class N, class U>
auto arrivals_through(const N& node, const U& upstream) {
  constexpr int first = std::countr_zero(Reached);
  constexpr unsigned rest = Reached & (Reached - 1);
  if constexpr (rest == 0) {
    return arrivals<V, Ends>(operand<first>(node), pull_back<first>(node.op(), upstream, node));
  } else {
    return hana::concat(arrivals_through<V, Ends, Reached - rest>(node, upstream),
                        arrivals_through<V, Ends, rest>(node, upstream));
  }
}

/// A tuple with an `Arrival` for each path to the variable `V`. A path ends at the first node for which `Ends` holds.
template <class V, template <class> class Ends, class N, class U>
auto arrivals(const N& node, const U& upstream) {
  if constexpr (!reaches<V, N>) {
    return hana::make_tuple();
  } else if constexpr (Ends<N>::value) {
    return hana::make_tuple(Arrival<N, U>{&node, upstream});
  } else {
    return arrivals_through<V, Ends, reached_operands<V, N>>(node, upstream);
  }
}

template <class Use, class Other>
void require_one_variable(const char* operation, const Use& use, const Other& other) {
  require_same_shape(operation, "every use of a variable's name must have one shape", use.extents(), other.extents());
}

template <class E, class Upstream>
auto upstream_for(const char* operation, const E& e, const Upstream& upstream) {
  auto node = to_node_of<element_t<E>>(operation, upstream);
  require_same_shape(operation, "upstream must have e's shape", node.extents(), e.extents());
  return node;
}

}  // namespace segue::detail
