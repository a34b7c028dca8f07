#pragma once

// What a reducer is: a commutative monoid and a last step. docs/extending.md lists its members. It has no flags. What a
// kernel may skip follows from which members there are.

#include <segue/core/element.hpp>
#include <segue/simd/math.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::reducers {

/// States are `Block` within a block of entries, and `Wide` between blocks.
template <class Self, class In, class Out, class Block, class Wide = Block>
struct Reducer {
  using Origin = Self;
  using Input = In;
  using Result = Out;
  using Partial = Block;
  using Total = Wide;

  SEGUE_INLINE auto lift(const auto& value) const { return simd::convert<Partial>(value); }
};

template <class Base>
struct WithEmptyValue : Base {
  typename Base::Result value;
  SEGUE_INLINE typename Base::Result empty() const { return value; }
};

template <class Base>
struct InAnyOrder : Base {
  using Total = typename Base::Partial;
};

template <class R>
struct Options {
  using Without = R;
  static constexpr bool any_order = false;
};
template <class Base>
struct Options<WithEmptyValue<Base>> : Options<Base> {};
template <class Base>
struct Options<InAnyOrder<Base>> : Options<Base> {
  static constexpr bool any_order = true;
};

/// Whether `R` is that very reducer, with any options, and not one that derives from it.
template <class R, template <class> class Family>
concept Is = std::is_same_v<typename Options<R>::Without, Family<typename R::Input>>;

/// Whether entries may meet in any order, since it changes no bit or the user does not mind.
template <class R>
inline constexpr bool ignores_order = Integer<typename R::Partial> || Options<R>::any_order;

/// Only a `combine` that is no template has one address.
template <class R>
inline constexpr bool takes_packs = !requires { requires std::is_member_pointer_v<decltype(&R::combine)>; };

template <class R>
inline constexpr bool is_positional = requires(const R& r, typename R::Input value) { r.lift(value, index_t{}); };

template <class R>
concept HasEmpty = requires(const R& r) { r.empty(); };
template <class R>
concept FinishesWithCount = requires(const R& r, typename R::Total state) { r.finish(state, index_t{}); };
template <class R>
concept HasFinish = FinishesWithCount<R> || requires(const R& r, typename R::Total state) { r.finish(state); };

template <class R>
inline constexpr bool needs_count = HasEmpty<R> || FinishesWithCount<R>;

/// A member that `R` declares anew does not convert to a member of its base.
template <class R, class Base, class P = typename R::Partial>
concept InheritsMonoid = requires(P (Base::*identity)() const, P (Base::*lift)(const typename R::Input&) const,
                                  P (Base::*combine)(const P&, const P&) const) {
  identity = &R::identity;
  lift = &R::lift;
  combine = &R::combine;
};

/// Reducers that differ only in their last step have one of these, and so have the same loops.
template <class R>
using monoid_t =
    std::conditional_t<InheritsMonoid<R, typename R::Origin>, typename R::Origin, typename Options<R>::Without>;

/// A name that two bases have is ambiguous, whatever its signature is.
struct Finisher {
  void finish();
};
template <class R>
struct BesideFinisher : R, Finisher {};
template <class R>
concept NamesFinish = !requires { &BesideFinisher<R>::finish; };

template <class R>
consteval bool is_complete() {
  static_assert(requires { typename R::Origin; }, "segue: a reducer derives from reducers::Reducer, or from another");
  static_assert(requires(const R& r) { r.identity(); }, "segue: a reducer needs identity() const");
  static_assert(
      is_positional<R> || requires(const R& r, typename R::Input x) { r.lift(x); },
      "segue: a reducer needs lift(value) const");
  static_assert(
      requires(const R& r, typename R::Total a) { r.combine(a, a); },
      "segue: a reducer needs combine(a, b) const, for its narrow and its wide states");
  static_assert(HasFinish<R> || !NamesFinish<R>,
                "segue: a reducer's finish is const, and takes a state and perhaps a count");
  return true;
}

template <FinishesWithCount R, class State>
SEGUE_INLINE auto finish(const R& reducer, const State& state, index_t count)
    -> decltype(reducer.finish(state, count)) {
  return reducer.finish(state, count);
}

template <class R, class State>
SEGUE_INLINE auto finish(const R& reducer, const State& state, index_t /*count*/) -> decltype(reducer.finish(state)) {
  return reducer.finish(state);
}

template <class R, class State>
  requires(!HasFinish<R>)
SEGUE_INLINE auto finish(const R& /*reducer*/, const State& state, index_t /*count*/) {
  return simd::convert<typename R::Result>(state);
}

/// The result for `count` entries whose state is `state`.
template <class R, class State>
SEGUE_INLINE typename R::Result result_of(const R& reducer, const State& state, index_t count) {
  if constexpr (HasEmpty<R>) {
    if (count == 0) return reducer.empty();
  } else if constexpr (needs_count<R>) {
    if (count == 0) return {};
  }
  return finish(reducer, state, count);
}

/// `state` and one more entry, of whose row `value` is a pack.
template <class R, class State, class V>
SEGUE_INLINE State take(const R& reducer, const State& state, const V& value, [[maybe_unused]] index_t entry) {
  if constexpr (is_positional<R>) {
    return reducer.combine(state, reducer.lift(value, simd::splat<simd::lanes_of<V>>(entry)));
  } else if constexpr (requires { reducer.combine_with_one(state, state); }) {
    return reducer.combine_with_one(state, reducer.lift(value));
  } else {
    return reducer.combine(state, reducer.lift(value));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET::reducers
SEGUE_END_PRECISE
