#pragma once

// The gradient of a function of one entry, as another such function.
//
// It is taken backwards, in plain arithmetic. That is right except where a zero meets an infinite slope, which gives
// NaN. Those elements are taken again forwards, a direction at a time, with the two kinds of zero.

#include <segue/evaluators/evaluator.hpp>
#include <segue/grad/dual.hpp>
#include <segue/grad/taped.hpp>
#include <type_traits>
#include <utility>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// The arithmetic that tells the two kinds of zero apart, and works backwards.
struct Marking : Exactly {};

template <class F>
struct WithoutMarks : std::type_identity<F> {};
template <Zeros OfSlope, bool Marks>
struct WithoutMarks<fn::Chain<OfSlope, Marks>> : std::type_identity<fn::Multiply> {};
template <>
struct WithoutMarks<fn::Opposite> : std::type_identity<fn::Negate> {};

/// The arithmetic that knows only one zero.
struct Plainly {
  template <class F>
  using Function = typename WithoutMarks<F>::type;
};

/// Where the numbers of the `Wanted` arguments stand in one row. Argument `i` is wanted if bit `i` is set.
template <unsigned Wanted, class... X>
struct WantedNumbers {
  SEGUE_FUNCTION static constexpr bool has(int argument) { return (Wanted >> argument & 1U) != 0; }
  SEGUE_FUNCTION static constexpr int before(int argument) {
    int total = 0;
    int i = 0;
    ((total += i < argument && has(i) ? count_of<X> : 0, ++i), ...);
    return total;
  }
  static constexpr int count = before(sizeof...(X));
};

/// The row that a gradient gives.
template <unsigned Wanted, class Positions, class... X>
struct GradientRow;
template <unsigned Wanted, int... J, class... X>
struct GradientRow<Wanted, std::integer_sequence<int, J...>, X...> : WantedNumbers<Wanted, X...> {
  using T = std::conditional_t<((GradientRow::has(J) && std::is_same_v<element_t<X>, double>) || ...), double, float>;
  template <class... All>
  using type = EntryRow<typename Deepest<All...>::template number_of<T>, GradientRow::count>;
};

/// An argument as a `Number`. One that carries fewer derivatives is a constant to the others, and one that carries as
/// many varies. So the flags follow from the types, even in a function that is not inlined.
template <class Number, class X>
SEGUE_INLINE Number raised(const X& x) {
  if constexpr (std::is_same_v<Number, X> && EntryTraits<X>::order == 0) {
    return x;
  } else if constexpr (std::is_same_v<Number, X>) {
    Number number = x;
    number.varies = number.is_smooth = true;
    return number;
  } else {
    return Number::of(raised<decltype(Number::value)>(x));
  }
}

/// `x` in numbers of the kind that `Traits` has. If it `Varies`, `seed(number, first + k)` gives each its slopes.
template <class Traits, bool Varies, class X, class Seed>
SEGUE_INLINE auto lifted(const X& x, [[maybe_unused]] const Seed& seed, int first = 0) {
  return map_numbers(
      x,
      [&](const auto& value, [[maybe_unused]] int k) SEGUE_INLINE_LAMBDA {
        auto number = raised<typename Traits::template number_of<element_t<X>>>(value);
        number.varies = Varies;
        if constexpr (Varies) seed(number, k);
        return number;
      },
      first);
}

/// The same, but a constant stays as it is.
template <class Traits, bool Varies, class X, class Seed>
SEGUE_INLINE auto lifted_if(const X& x, [[maybe_unused]] const Seed& seed, [[maybe_unused]] int first) {
  if constexpr (Varies) {
    return lifted<Traits, true>(x, seed, first);
  } else {
    return x;
  }
}

/// The traits of numbers of the kind `Kind`, round the deepest of `X`.
template <template <class, class> class Kind, class Detail, class... X>
using Around = EntryTraits<Kind<typename Deepest<X...>::template number_of<double>, Detail>>;

template <unsigned Wanted, class F, int... J, class U, class... X>
SEGUE_CALLS_USER auto gradient_forwards(const F& f, std::integer_sequence<int, J...> positions, const U& u,
                                        const X&... x) {
  using Row = GradientRow<Wanted, decltype(positions), X...>;
  // A few directions fit the registers together.
  constexpr int directions = Row::count <= 4 && Deepest<U, X...>::order == 0 ? Row::count : 1;
  typename Row::template type<U, X...> gradient{};
  SEGUE_KEEP_LOOP
  for (int first = 0; first < Row::count; first += directions) {
    if constexpr (directions < Row::count) simd::keep_loop(first);
    const auto seed = [&](auto& number, int k) SEGUE_INLINE_LAMBDA {
      unrolled<directions>([&](int d)
                               SEGUE_INLINE_LAMBDA { number.slopes[d] = simd::select(first + d == k, 1.0, absent()); });
    };
    auto y = f(lifted<Around<Dual, Fixed<directions>, U, X...>, Row::has(J)>(x, seed, Row::before(J))...);
    auto slopes = chain<Zeros::marked>(number_at(u, 0), number_at(y, 0).slopes);
    unrolled<count_of<U> - 1>([&](int k) SEGUE_INLINE_LAMBDA {
      slopes += chain<Zeros::marked>(number_at(u, k + 1), number_at(y, k + 1).slopes);
    });
    unrolled<Row::count>([&](int k) SEGUE_INLINE_LAMBDA {
      if (k / directions * directions == first) gradient[k] = cast_upstream<typename Row::T>(slopes[k % directions]);
    });
  }
  return gradient;
}

template <unsigned Wanted, class F, class Positions, class U, class... X>
SEGUE_FLATTEN auto gradient_on_heap(int length, const F& f, Positions positions, U u, X... x) ->
    typename GradientRow<Wanted, Positions, X...>::template type<U, X...>;

/// With a tape of the type `T` on the stack, or if `Capacity` is 0 on the heap. If that turns out too short or too
/// narrow, it starts again.
template <unsigned Wanted, class T, int Capacity, class F, int... J, class U, class... X>
SEGUE_FILLS_TAPE auto gradient_on_tape(int capacity, const F& f, std::integer_sequence<int, J...> positions, const U& u,
                                       const X&... x) {
  using Number = typename Deepest<U, X...>::template number_of<T>;
  using Row = GradientRow<Wanted, decltype(positions), X...>;
  Storage<Junction<Number>, Capacity> junctions(capacity);
  Storage<Array<int, 2>, Capacity> sources(capacity);
  EntryTape<Number> tape{&junctions.items[0], &sources.items[0], Capacity > 0 ? Capacity : capacity, Row::count};
  const auto seed = [&](auto& number, int k) SEGUE_INLINE_LAMBDA {
    number.slopes[0] = 1;
    number.tape = &tape;
    number.place = k;
    tape.clear(k);
  };
  auto y = f(lifted<Around<Taped, EntryTape<Number>, U, X...>, Row::has(J)>(x, seed, Row::before(J))...);
  if constexpr (Capacity > 0) {
#ifdef SEGUE_DEVICE_PASS
    if (tape.length > tape.capacity) return gradient_forwards<Wanted>(f, positions, u, x...);
#else
    if (tape.length > tape.capacity) return gradient_on_heap<Wanted>(tape.length, f, positions, u, x...);
#endif
  }
  unrolled<count_of<U>>([&](int k) SEGUE_INLINE_LAMBDA {
    const auto& result = number_at(y, k);
    if (result.varies)
      tape.pass(result.place, raised<Number>(cast_upstream<element_t<Number>>(number_at(u, k))),
                cast_upstream<element_t<Number>>(result.slopes[0]));
  });
  tape.template sweep<Capacity>(Row::count);
  return make_row<Row::count>(
      [&](int k) SEGUE_INLINE_LAMBDA { return cast_upstream<typename Row::T>(tape.junctions[k].upstream.get()); });
}

template <unsigned Wanted, class F, class Positions, class U, class... X>
SEGUE_FLATTEN auto gradient_on_heap(int length, const F& f, Positions positions, U u, X... x) ->
    typename GradientRow<Wanted, Positions, X...>::template type<U, X...> {
  return gradient_on_tape<Wanted, double, 0>(length, f, positions, u, x...);
}

template <unsigned Wanted, class F, class Positions, class U, class... X>
SEGUE_INLINE auto gradient_backwards(const F& f, Positions positions, const U& u, const X&... x) {
  using T = std::conditional_t<OneOf<double, element_t<U>, element_t<X>...>, double, float>;
  // A tape on the heap rounds differently, so an entry that is read alone must move there as soon as a whole pack does.
  constexpr index_t lane_bytes = index_t{sizeof(Junction<typename Deepest<U, X...>::template number_of<T>>)} /
                                 Deepest<U, X...>::template constant_of<T>::lanes;
  constexpr index_t fitting = max_tape_bytes / (lane_bytes * simd::lanes_for<row_lane_bytes>);
  constexpr auto capacity =
      static_cast<int>(larger(WantedNumbers<Wanted, X...>::count, smaller(fitting, max_tape_length)));
  return gradient_on_tape<Wanted, T, capacity>(capacity, f, positions, u, x...);
}

template <class Arithmetic, class X>
SEGUE_INLINE auto in_arithmetic(const X& x) {
  return map_numbers(x, []<class T, class W, class Other>(const EntryNumber<T, W, Other>& number, int)
                            SEGUE_INLINE_LAMBDA { return EntryNumber<T, W, Arithmetic>(number.pack); });
}

/// Takes an upstream and the arguments of `F`, and gives the gradients of those that are `Wanted`, in one row. Unless
/// it `Marks` them, its zeros are all +0.
template <class F, unsigned Wanted, bool Marks>
struct EntryGradient;

template <unsigned Wanted, class F, class U, class... X>
SEGUE_CALLS_USER auto entry_gradient(const F& f, const U& u, const X&... x) {
  constexpr std::make_integer_sequence<int, static_cast<int>(sizeof...(X))> positions;
  if constexpr (std::is_same_v<typename EntryTraits<U>::arithmetic, Exactly>) {
    return gradient_forwards<Wanted>(f, positions, u, x...);
  } else {
    return gradient_backwards<Wanted>(f, positions, u, x...);
  }
}

/// Derivatives commute. So the gradient of a gradient is the slope of one, along the upstream `v`.
template <unsigned Wanted, unsigned Inner, class F, int... J, class V, class U, class... X>
SEGUE_CALLS_USER auto second_gradient(const F& f, std::integer_sequence<int, J...> /*positions*/, const V& v,
                                      const U& u, const X&... x) {
  using Row = GradientRow<Wanted, std::integer_sequence<int, 0, (J + 1)...>, U, X...>;
  using Along = WantedNumbers<Inner, X...>;
  using Tangents = Around<Dual, Fixed<1>, V, U, X...>;
  const auto seed = [&]<class Number>(Number& number, int k) SEGUE_INLINE_LAMBDA {
    number.slopes[0] = raised<std::remove_cvref_t<decltype(number.slopes[0])>>(
        cast_upstream<gradient_t<element_t<Number>>>(number_at(v, k)));
  };
  typename Row::template type<V, U, X...> gradient;
  const auto put = [&]<class Y>(int first, const Y& y) SEGUE_INLINE_LAMBDA {
    unrolled<count_of<Y>>([&](int k) SEGUE_INLINE_LAMBDA {
      gradient[first + k] = cast_upstream<typename Row::T>(number_at(y, k).slopes[0]);
    });
  };
  if constexpr (Row::has(0)) put(0, f(lifted<Tangents, Along::has(J)>(x, seed, Along::before(J))...));
  if constexpr (Wanted > 1) {
    put(Row::before(1),
        entry_gradient<(Wanted >> 1U)>(f, u, lifted_if<Tangents, Along::has(J)>(x, seed, Along::before(J))...));
  }
  return gradient;
}

template <unsigned Wanted, class F, unsigned Inner, bool Marks, class V, class U, class... X>
SEGUE_CALLS_USER auto entry_gradient(const EntryGradient<F, Inner, Marks>& inner, const V& v, const U& u,
                                     const X&... x) {
  return second_gradient<Wanted, Inner>(inner.function,
                                        std::make_integer_sequence<int, static_cast<int>(sizeof...(X))>{}, v, u, x...);
}

template <class F, unsigned Wanted, bool Marks>
struct EntryGradient : WithQuickForm {
  F function;

  template <class... X>
  SEGUE_CALLS_USER auto operator()(const X&... x) const {
    auto gradient = entry_gradient<Wanted>(function, x...);
    if constexpr (Marks || Deepest<X...>::order > 0) {
      return gradient;
    } else {
      return unmarked(gradient);
    }
  }

  template <class... X>
  SEGUE_CALLS_USER auto quickly(const X&... x) const {
#ifdef SEGUE_FAST_MATH
    // There is no NaN to find.
    return (*this)(in_arithmetic<Marking>(x)...);
#else
    return (*this)(in_arithmetic<std::conditional_t<Marks, Marking, Plainly>>(x)...);
#endif
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
