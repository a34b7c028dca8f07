#pragma once

// What the numbers of `rowwise` that carry derivatives have in common. Each has a `value`, and `slopes` along some
// directions. In one call all numbers are of one kind, so the user's locals can be assigned to each other.
//
// The element-wise rules serve forwards too, since such a function mixes no elements.

#include <segue/grad/pull_back_elementwise.hpp>
#include <segue/rows/apply.hpp>
#include <type_traits>
#include <utility>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// `Self` derives from this, and has `add(slopes, argument)`, which takes in what an argument gives its result.
template <class Self, class Value, int Directions>
struct Carrier : Opaque<Self> {
  using T = typename EntryTraits<Value>::element;
  using OneSlope = typename EntryTraits<Value>::template number_of<gradient_t<T>>;
  using Slopes = EntryRow<OneSlope, (Real<T> ? Directions : 1)>;

  Value value;
  Slopes slopes;
  // No member has an initialiser, since g++ would fill an array of numbers in a loop, and then keep it in memory.
  // These two follow from the function's text, so the compiler works them out.
  /// Whether it depends on a variable, along these directions or any other.
  bool varies;
  /// Whether, where it and its slopes are 0, it leaves 0 no faster than a square does.
  bool is_smooth;

  SEGUE_INLINE_COPIES(Carrier);

  SEGUE_INLINE static Self of(const Value& given) {
    Self result;
    result.value = given;
    result.varies = false;
    result.is_smooth = true;
    unrolled<Slopes::size()>([&](int d) SEGUE_INLINE_LAMBDA { result.slopes[d] = OneSlope::constant(absent()); });
    return result;
  }

  template <class S>
  SEGUE_INLINE static Self constant(const S& scalar) {
    return Self::of(Value::constant(scalar));
  }

  template <Adoptable<T> S>
  SEGUE_INLINE Self& operator=(const S& scalar) {  // NOLINT(misc-unconventional-assign-operator): it is the whole.
    return static_cast<Self&>(*this) = constant(scalar);
  }
};

/// A number without its slopes for derivative number `Order`. A C++ scalar has become a number that never had any.
template <int Order, class X>
SEGUE_INLINE const auto& without_slopes(const X& x) {
  if constexpr (EntryTraits<X>::order == Order) {
    return x.value;
  } else {
    return x;
  }
}

template <int Order, class X>
SEGUE_INLINE bool varies([[maybe_unused]] const X& x) {
  if constexpr (EntryTraits<X>::order == Order) return x.varies;
  return false;
}

template <int Order, class X>
SEGUE_INLINE bool is_smooth([[maybe_unused]] const X& x) {
  if constexpr (EntryTraits<X>::order == Order) return x.is_smooth;
  return true;
}

/// The same for `F(a, others...)`. A power below 2 has a slope of 0 at 0, and yet outgrows a square.
template <int Order, class F, class A, class... Others>
SEGUE_INLINE bool gives_smooth([[maybe_unused]] const A& a, [[maybe_unused]] const Others&... others) {
  if constexpr (std::is_same_v<F, fn::Power> && ((EntryTraits<Others>::order == 0) && ...) &&
                Real<typename EntryTraits<A>::element>) {
    return ((simd::lane(others.pack, 0) >= 2) && ...);
  } else if constexpr (OneOf<F, fn::Square, fn::Sqrt, fn::Abs, fn::Power, fn::NormRoot, fn::Hypot>) {
    return std::is_same_v<F, fn::Square>;
  } else {
    return (is_smooth<Order>(a) && ... && is_smooth<Order>(others));
  }
}

// These two take copies, so that a compiler that does not inline them can still take the caller's numbers apart.

template <class Result, class F, class... X>
SEGUE_SIMPLIFY_FIRST auto value_of(X... x) {
  return on_entries<Result, F>(x...);
}

/// The slopes of `y = F(x...)` that come from those of argument `I`.
template <int I, class F, class Slopes, class Y, class... X>
SEGUE_SIMPLIFY_FIRST auto slopes_through(Slopes slopes, [[maybe_unused]] bool is_smooth, bool others_vary,
                                         [[maybe_unused]] Y y, [[maybe_unused]] X... x) {
  [[maybe_unused]] const Way<Marks::go_on, bool> way{others_vary};
  if constexpr (OneOf<F, fn::Cast, fn::Narrow>) {
    return cast_upstream<gradient_t<element_t<Y>>>(slopes);
  } else if constexpr (std::is_same_v<F, fn::Sqrt>) {
    return pull_back_widened<I>(fn::Length{{}, is_smooth}, way, slopes, y, x...);
  } else {
    return pull_back_widened<I>(F{}, way, slopes, y, x...);
  }
}

/// Adds what `argument`, number `I` of the arguments `x`, gives the slopes of `y = F(x...)`.
template <int I, class F, class Y, class Argument, class... X>
SEGUE_INLINE void carry([[maybe_unused]] Y& y, [[maybe_unused]] const Argument& argument,
                        [[maybe_unused]] const X&... x) {
  constexpr int order = EntryTraits<Y>::order;
  if constexpr (EntryTraits<Argument>::order == order && Real<element_t<Argument>> && F::slope_kind != Slope::zero) {
    static_assert(!Complex<element_t<Y>>,
                  "segue::vjp: complex values have no gradient, and the function of a rowwise makes some");
    if constexpr (Real<element_t<Y>>) {
      if (!argument.varies) return;
      const bool others_vary = (int{varies<order>(x)} + ...) > 1;
      y.add(
          slopes_through<I, F>(argument.slopes, argument.is_smooth, others_vary, y.value, without_slopes<order>(x)...),
          argument);
      y.varies = true;
    }
  }
}

template <class Y, class F, int... I, class... X>
SEGUE_INLINE Y with_slopes(std::integer_sequence<int, I...> /*positions*/, const X&... x) {
  constexpr int order = EntryTraits<Y>::order;
  Y y = Y::of(value_of<element_t<Y>, F>(without_slopes<order>(x)...));
  (carry<I, F>(y, x, x...), ...);
  y.is_smooth = !y.varies || gives_smooth<order, F>(x...);
  return y;
}

/// `Kind<V, Detail>` is the number that carries slopes beside a `V`.
template <template <class, class> class Kind, class Value, class Detail>
struct CarrierTraits : EntryTraits<Value> {
  template <class Other>
  using number_of = Kind<typename EntryTraits<Value>::template number_of<Other>, Detail>;
  static constexpr int order = EntryTraits<Value>::order + 1;

  template <class Result, class F, class... X>
  SEGUE_INLINE static auto apply(const X&... x) {
    return with_slopes<number_of<Result>, F>(std::make_integer_sequence<int, static_cast<int>(sizeof...(X))>{}, x...);
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
