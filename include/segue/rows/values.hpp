#pragma once

// What a function of one entry works on. A number is a pack with a lane for each entry, a row is an array of
// numbers, and a matrix an array of rows.
// grad/ has other kinds of number, which also carry derivatives.

#include <segue/core/shape.hpp>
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

/// Bases of one type could not have one address, which would pad each number that holds another.
template <class Self>
struct Opaque {
  template <class Plain>
    requires std::is_arithmetic_v<Plain>
  SEGUE_FUNCTION explicit operator Plain() const {
    return refuse_plain_value<Plain>();
  }
};

/// g++ inlines implicit copies too late for a tape to end up in registers.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define SEGUE_INLINE_COPIES(Class)                             \
  Class() = default;                                           \
  SEGUE_INLINE_LAMBDA constexpr Class(const Class&) = default; \
  SEGUE_INLINE_LAMBDA constexpr Class& operator=(const Class&) = default
// NOLINTEND(bugprone-macro-parentheses)

template <class N, int Length>
struct EntryRow {
  simd::Registers<N, Length> items;

  SEGUE_INLINE_COPIES(EntryRow);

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

/// The base of functions of one entry that have a member `quickly`, which gives the same results or NaN.
struct WithQuickForm {};

/// The arithmetic in which each function is itself. grad/ has others.
struct Exactly {
  template <class F>
  using Function = F;
};

/// `W` is `Fixed<lanes>`, which also lets a number find segue's operators.
template <class T, class W, class Arithmetic = Exactly>
struct EntryNumber : Opaque<EntryNumber<T, W, Arithmetic>> {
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
  SEGUE_INLINE constexpr EntryNumber(const EntryNumber& other) : Opaque<EntryNumber>(other), pack(other.pack) {}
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

/// Answers for any type. `order` is how many derivatives are being taken, and -1 for what is no value of `rowwise`.
template <class X>
struct EntryTraits {
  static constexpr int order = -1;
  static constexpr int rank = 0;
  static constexpr int length = 0;
  static constexpr int count = 1;
};

template <class T, class W, class Arithmetic>
struct EntryTraits<EntryNumber<T, W, Arithmetic>> : EntryTraits<void> {
  using element = T;
  using shape = Shape<>;
  using arithmetic = Arithmetic;
  /// The same kind of number, of another element type.
  template <class Other>
  using number_of = EntryNumber<Other, W, Arithmetic>;
  /// What a C++ scalar becomes beside it.
  template <class Other>
  using constant_of = number_of<Other>;
  static constexpr int order = 0;
};

template <class Item, int Length>
struct EntryTraits<EntryRow<Item, Length>> : EntryTraits<Item> {
  static constexpr int rank = EntryTraits<Item>::rank + 1;
  static constexpr int length = Length;
  static constexpr int count = Length * EntryTraits<Item>::count;
  using shape = std::conditional_t<rank == 1, Shape<Length>, Shape<Length, EntryTraits<Item>::count>>;
};

template <class X>
concept EntryValue = EntryTraits<std::remove_cvref_t<X>>::order >= 0;

template <class... X>
concept AnyEntryValue = (EntryValue<X> || ...);

/// How many numbers a value holds.
template <class X>
inline constexpr int count_of = EntryTraits<std::remove_cvref_t<X>>::count;

/// The traits of the value that carries the most derivatives.
template <class First, class... Rest>
struct Deepest : std::conditional_t<((EntryTraits<First>::order >= EntryTraits<Rest>::order) && ...),
                                    EntryTraits<First>, Deepest<Rest..., First>> {};

/// A value's number at the row-major position `k`.
template <class X>
SEGUE_INLINE auto& number_at(X& value, [[maybe_unused]] int k) {
  if constexpr (EntryTraits<std::remove_const_t<X>>::rank == 0) {
    return value;
  } else {
    constexpr int width = count_of<decltype(value[0])>;
    return number_at(value[k / width], k % width);
  }
}

template <class F, int... K>
SEGUE_INLINE void for_each_of(std::integer_sequence<int, K...> /*positions*/, [[maybe_unused]] const F& f) {
  (f(K), ...);
}

/// Calls `f(k)` for each `k` below `Count`. A compiler unrolls a loop too late to take apart the numbers in it.
template <int Count, class F>
SEGUE_INLINE void unrolled(const F& f) {
  for_each_of(std::make_integer_sequence<int, Count>{}, f);
}

/// The row whose item `k` is `item(k)`.
template <int Length, class F>
SEGUE_INLINE auto make_row(const F& item) {
  EntryRow<std::remove_cvref_t<decltype(item(0))>, Length> row;
  unrolled<Length>([&](int k) SEGUE_INLINE_LAMBDA { row[k] = item(k); });
  return row;
}

/// `f` of each number, in a value of the same shape.
template <class X, class F>
SEGUE_INLINE auto map_numbers(const X& x, const F& f, int first = 0) {
  if constexpr (EntryTraits<X>::rank == 0) {
    return f(x, first);
  } else {
    return make_row<X::size()>(
        [&](int k) SEGUE_INLINE_LAMBDA { return map_numbers(x[k], f, first + k * count_of<decltype(x[0])>); });
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
