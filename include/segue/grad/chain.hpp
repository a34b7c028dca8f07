#pragma once

// What the rules of gradients are written with. functions/chain.hpp explains the two kinds of zero.

#include <segue/functions/chain.hpp>
#include <segue/ops/elementwise.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {
namespace fn {

/// `y * (1 - y)`, with `y` computed once.
struct SigmoidSlope : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& y) const {
    return simd::multiply(y, V(simd::constant<V>(1) - y));
  }
};

/// Whether `a` is the extreme of its segment.
struct EqualOrNan : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& extreme) const { return a == extreme || simd::is_nan(a); }
};

/// Marks a slope whose own gradient would be wrong.
struct FirstOrderOnly : Marker {};

}  // namespace fn

/// Gradients of 16-bit values travel as `float`, and are rounded once, where they reach the variable.
template <class X>
SEGUE_ANYWHERE auto in_gradient_type(const X& x) {
  return cast_unless_same<gradient_t<element_t<X>>>(x);
}

template <class F, class Upstream, class... Others>
SEGUE_ANYWHERE auto on_upstream(const Upstream& upstream, const Others&... others) {
  return apply_alike<element_t<Upstream>, F>("chain", upstream, others...);
}

/// `upstream * slope`, but absent where the upstream is.
template <Zeros OfSlope = Zeros::computed, class Upstream, class Factor>
SEGUE_ANYWHERE auto chain(const Upstream& upstream, const Factor& slope) {
  return on_upstream<fn::Chain<OfSlope>>(upstream, slope);
}

/// The upstream for an operand whose gradient has the type `T`.
template <class T, class Upstream>
SEGUE_ANYWHERE auto cast_upstream(const Upstream& upstream) {
  if constexpr (sizeof(T) < sizeof(element_t<Upstream>)) {
    return apply_alike<T, fn::Narrow>("cast", upstream);
  } else {
    return cast_unless_same<T>(upstream);
  }
}

/// A user's upstream, with its zeros absent.
template <class N>
auto with_marked_zeros(const N& node) {
  if constexpr (is_fill<N>) {
    return fill_node(node.name(), node.shape(), fn::MarkZeros{}(node.op().value));
  } else {
    return on_upstream<fn::MarkZeros>(node);
  }
}

/// Unlike `-upstream`, it has no -0.
template <class Upstream>
auto subtracted_from_zero(const Upstream& upstream) {
  return apply_alike<element_t<Upstream>, fn::Subtract>("negative", 0, upstream);
}

template <class Upstream>
SEGUE_ANYWHERE auto unmarked(const Upstream& upstream) {
  return on_upstream<fn::Unmark>(upstream);
}

template <Zeros OfSlope, class T, class S, class... Below>
auto unmarked(const Node<op::Apply<fn::Chain<OfSlope>>, T, S, Below...>& node) {
  return on_upstream<fn::Chain<OfSlope, false>>(operand<0>(node), operand<1>(node));
}

template <class T, class S, class Below>
auto unmarked(const Node<op::Apply<fn::Opposite>, T, S, Below>& node) {
  return subtracted_from_zero(operand<0>(node));
}

/// Only a slope asks whether an upstream is absent. So zeros are marked from the root down to the last slope on each
/// path, and the steps below that, such as the scatter into a table, are the plain ones.
enum class Marks {
  none,      ///< No slope lies at this node or below it.
  end_here,  ///< None lies below this operand.
  go_on,
};

/// What a rule is told of the operand that it passes an upstream to. `others` is not 0 if another operand depends
/// on the variables too. For tensors it is a compile-time constant, with a bit for each such operand.
template <Marks M, class Others = std::true_type, bool Transposes = false>
struct Way {
  /// Whether this is the way through a gradient to its upstream. Its slopes do not depend on that, and yet are no
  /// constants, so their zeros keep their meaning.
  static constexpr bool transposes = Transposes;
  static constexpr bool marks = M == Marks::go_on;
  static constexpr bool unmarks = M == Marks::end_here;

  template <class T>
  using Sum = std::conditional_t<marks, reducers::SumOfUpstreams<T>, reducers::Sum<T>>;

  Others others{};

  /// For the elements that take no part.
  SEGUE_FUNCTION static constexpr double nothing() { return marks ? absent() : 0; }

  template <class Upstream>
  static SEGUE_ANYWHERE auto opposite(const Upstream& upstream) {
    if constexpr (M == Marks::none) {
      return subtracted_from_zero(upstream);
    } else {
      return on_upstream<fn::Opposite>(upstream);
    }
  }

  /// `chain`, for a slope that is made of the other operands.
  template <class Upstream, class Factor>
  SEGUE_ANYWHERE auto times(const Upstream& upstream, const Factor& slope) const {
    if constexpr (std::is_same_v<Others, bool>) {
      return others ? chain(upstream, slope) : chain<Zeros::constant>(upstream, slope);
    } else {
      return chain<(Others::value == 0 ? Zeros::constant : Zeros::computed)>(upstream, slope);
    }
  }

  /// Says that a gradient has a factor that is made of the other operands.
  template <class Gradient, class Factor>
  SEGUE_ANYWHERE auto with_factor(const Gradient& gradient, [[maybe_unused]] const Factor& factor) const {
    if constexpr (std::is_same_v<Others, bool>) {
      return others ? gradient : on_upstream<fn::WithFactor>(gradient, factor);
    } else if constexpr (Others::value == 0) {
      return on_upstream<fn::WithFactor>(gradient, factor);
    } else {
      return gradient;
    }
  }

  /// What a rule that has a slope, or several operands, ends with.
  template <class Gradient>
  static auto handed_on(const Gradient& gradient) {
    if constexpr (unmarks) {
      return unmarked(gradient);
    } else {
      return gradient;
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
