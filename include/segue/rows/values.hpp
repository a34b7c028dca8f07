#pragma once

// What a function of one entry works on. A number is a pack with a lane for each entry, and a row is an array of
// numbers.
//
// To differentiate the function, it is called on numbers that also carry their slopes along a few directions, and for a
// second derivative on numbers whose value and slopes do so too. In one call all numbers carry as many, so the user's
// locals can be assigned to each other. Slopes have the two kinds of zero that upstreams have, and the compiler drops
// those that are absent whatever the entry.

#include <segue/core/shape.hpp>
#include <segue/functions/chain.hpp>
#include <segue/simd/columns.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Once for each plain type, so that the message is not repeated for every kind of number.
template <class Plain>
SEGUE_FUNCTION Plain refuse_plain_value() {
  static_assert(never<Plain>,
                "segue::rowwise: a number stands for many entries, so f cannot branch on it or turn it into a C++ "
                "value; use where(condition, a, b)");
  return {};
}

/// `f` cannot branch on its entries, so its first call finds a misfit, before any result is written.
template <class T, class S>
SEGUE_INLINE void require_fit(S scalar) {
  if (fits<T>(scalar)) return;
#ifdef SEGUE_DEVICE_PASS
  Kokkos::abort("segue::rowwise: an integer scalar does not fit the type of the number beside it");
#else
  throw_misfit<T>("rowwise", scalar);
#endif
}

struct Opaque {
  template <class Plain>
    requires std::is_arithmetic_v<Plain>
  SEGUE_FUNCTION explicit operator Plain() const {
    return refuse_plain_value<Plain>();
  }
};

template <class N, int Length>
struct EntryRow {
  simd::Registers<N, Length> items;

  /// `k` is not checked, as in an array.
  template <Integer Position>
  SEGUE_INLINE N& operator[](Position k) {
    return items[static_cast<int>(k)];
  }
  template <Integer Position>
  SEGUE_INLINE const N& operator[](Position k) const {
    return items[static_cast<int>(k)];
  }
  SEGUE_FUNCTION static constexpr int size() { return Length; }

  SEGUE_FUNCTION explicit operator bool() const { return refuse_plain_value<bool>(); }
};

/// `W` is `Fixed<lanes>`, which also lets a number find segue's operators.
template <class T, class W, int... Directions>
struct EntryNumber;

template <class T, class W>
struct EntryNumber<T, W> : Opaque {
  static constexpr int lanes = static_cast<int>(static_size<W>);
  /// A complex number has no vector form.
  static constexpr bool is_packed = Ordered<T> || lanes == 1;

  using Lanewise = std::conditional_t<is_packed, simd::Pack<T, lanes>, Array<T, lanes>>;

  Lanewise pack;

  EntryNumber() = default;
  SEGUE_INLINE explicit EntryNumber(const Lanewise& values) : pack(values) {}

  // With trivial copies, g++ keeps rows and const locals in memory and moves them as bytes, which is several times
  // slower. They are constexpr for the reason that `Registers` gives.
  // NOLINTBEGIN(modernize-use-equals-default, bugprone-unhandled-self-assignment)
  SEGUE_INLINE constexpr EntryNumber(const EntryNumber& other) : Opaque(other), pack(other.pack) {}
  SEGUE_INLINE constexpr EntryNumber& operator=(const EntryNumber& other) {
    pack = other.pack;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default, bugprone-unhandled-self-assignment)

  template <class S>
  SEGUE_INLINE static EntryNumber constant(const S& scalar) {
    if constexpr (std::integral<S>) require_fit<T>(scalar);
    if constexpr (is_packed) {
      return EntryNumber(simd::splat<lanes>(simd::convert<T>(scalar)));
    } else {
      return from_lanes([&](int) SEGUE_INLINE_LAMBDA { return simd::convert<T>(scalar); });
    }
  }

  template <class F>
  SEGUE_INLINE static EntryNumber from_lanes(const F& element) {
    if constexpr (is_packed) {
      return EntryNumber(simd::tabulate<T>(simd::Lanes<lanes, 1>{}, element)[0]);
    } else {
      EntryNumber result;
      for (int i = 0; i < lanes; ++i) result.pack[i] = element(i);
      return result;
    }
  }

  SEGUE_INLINE Array<T, lanes> to_lanes() const {
    if constexpr (is_packed) {
      return simd::spill(simd::Tile<T, lanes, 1>{pack}, simd::Lanes<lanes, 1>{});
    } else {
      return pack;
    }
  }

  template <Adoptable<T> S>
  SEGUE_INLINE EntryNumber& operator=(const S& scalar) {
    *this = constant(scalar);
    return *this;
  }
};

template <class T, class W, int Directions, int... Inner>
struct EntryNumber<T, W, Directions, Inner...> : Opaque {
  using Value = EntryNumber<T, W, Inner...>;
  using Slope = EntryNumber<gradient_t<T>, W, Inner...>;
  static constexpr int slope_count = Real<T> ? Directions : 1;
  using Slopes = EntryRow<Slope, slope_count>;

  Value value;
  Slopes slopes;
  // These two follow from the function's text, so the compiler works them out.
  /// Whether it depends on a variable, along these directions or any other.
  bool varies = false;
  /// Whether, where it and its slopes are 0, it leaves 0 no faster than a square does.
  bool is_smooth = true;

  EntryNumber() = default;
  SEGUE_INLINE explicit EntryNumber(const Value& given) : value(given) {
    SEGUE_UNROLL
    for (int d = 0; d < slope_count; ++d) slopes[d] = Slope::constant(absent());
  }
  SEGUE_INLINE EntryNumber(const Value& given, const Slopes& along) : value(given), slopes(along) {}

  template <class S>
  SEGUE_INLINE static EntryNumber constant(const S& scalar) {
    return EntryNumber(Value::constant(scalar));
  }

  template <Adoptable<T> S>
  SEGUE_INLINE EntryNumber& operator=(const S& scalar) {
    *this = constant(scalar);
    return *this;
  }
};

/// Answers for any type. `order` is how many derivatives are being taken, and -1 for what is neither number nor row.
template <class X>
struct EntryTraits {
  static constexpr int order = -1;
  static constexpr int length = 0;
};

template <class T, class W, int... Directions>
struct EntryTraits<EntryNumber<T, W, Directions...>> {
  using element = T;
  using lanes = W;
  template <class Other>
  using number_of = EntryNumber<Other, W, Directions...>;
  static constexpr int order = sizeof...(Directions);
  static constexpr int length = 0;
};

template <class N, int Length>
struct EntryTraits<EntryRow<N, Length>> : EntryTraits<N> {
  static constexpr int length = Length;
};

template <class X>
concept EntryValue = EntryTraits<std::remove_cvref_t<X>>::order >= 0;

template <class... X>
concept AnyEntryValue = (EntryValue<X> || ...);

/// How many numbers a value holds.
template <class X>
inline constexpr int count_of = simd::widest(EntryTraits<X>::length, 1);

/// The traits of the value that carries the most derivatives.
template <class First, class... Rest>
struct Deepest : std::conditional_t<((EntryTraits<First>::order >= EntryTraits<Rest>::order) && ...),
                                    EntryTraits<First>, Deepest<Rest..., First>> {};

/// A number, and a row of one, stand at every position.
template <class X>
SEGUE_INLINE auto& item_at(X& value, [[maybe_unused]] int k) {
  constexpr int length = EntryTraits<std::remove_const_t<X>>::length;
  if constexpr (length == 0) {
    return value;
  } else {
    return value[length == 1 ? 0 : k];
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
