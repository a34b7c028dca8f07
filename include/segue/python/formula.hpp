#pragma once

// A formula maps a tuple of nodes and scalars to a tuple of nodes. Its gradient is a formula too, and so has its own.

#include <array>
#include <cstddef>
#include <segue/grad/vjp.hpp>
#include <segue/run/eval.hpp>
#include <tuple>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class X>
concept RealOperand = Operand<X> && Real<element_t<X>>;

template <bool... Chosen>
struct PositionsOf {
  static constexpr std::size_t count = (std::size_t{0} + ... + std::size_t{Chosen});
  static constexpr auto list = [] {
    std::array<std::size_t, count> positions{};
    [[maybe_unused]] std::size_t position = 0;
    [[maybe_unused]] std::size_t found = 0;
    ((Chosen ? void(positions[found++] = position) : void(), ++position), ...);
    return positions;
  }();

  template <std::size_t... K>
  static std::index_sequence<list[K]...> listed(std::index_sequence<K...>);
  using type = decltype(listed(std::make_index_sequence<count>{}));
};

template <class Tuple>
struct RealPositions;
template <class... X>
struct RealPositions<std::tuple<X...>> : PositionsOf<RealOperand<X>...> {};

template <class F>
struct AsWritten {
  static constexpr int order = 0;
  F function;

  template <class... A>
  auto operator()(const std::tuple<A...>& arguments) const {
    const auto results = std::apply(function, arguments);
    return std::apply([](const auto&... result) { return std::make_tuple(to_node(result)...); }, spread(results));
  }
};

/// What the gradient of that order calls the argument at `Position`. No formula of a user's has such a name.
template <int Order, std::size_t Position>
inline constexpr Tag<4> argument_name({'\x01', static_cast<char>(Order), static_cast<char>(Position), '\0'});

/// Takes the `Count` arguments of `Formula` and then an upstream for each of its real results. Gives the gradient of
/// each real tensor among the arguments.
template <class Formula, std::size_t Count>
struct GradientOf {
  static constexpr int order = Formula::order + 1;
  Formula formula;

  template <class... A>
  auto operator()(const std::tuple<A...>& given) const {
    const auto arguments = named(given, std::make_index_sequence<Count>{});
    const auto results = formula(arguments);
    using Results = RealPositions<std::remove_const_t<decltype(results)>>;
    const auto [e, upstream] =
        joined(results, given, typename Results::type{}, std::make_index_sequence<Results::count>{});
    return gradients(e, upstream, arguments, typename RealPositions<std::remove_const_t<decltype(arguments)>>::type{});
  }

 private:
  template <std::size_t Position, class X>
  static auto named_if_real(const X& x) {
    if constexpr (RealOperand<X>) {
      return variable<argument_name<order, Position>>(x);
    } else {
      return x;
    }
  }

  template <class Given, std::size_t... I>
  static auto named(const Given& given, std::index_sequence<I...> /*positions*/) {
    return std::make_tuple(named_if_real<I>(std::get<I>(given))...);
  }

  /// One expression and one upstream, so that one backward pass serves all the results.
  template <class Results, class Given, std::size_t... I, std::size_t... K>
  static auto joined(const Results& results, const Given& given, std::index_sequence<I...> /*positions*/,
                     std::index_sequence<K...> /*numbers*/) {
    if constexpr (sizeof...(I) == 1) {
      return std::pair(std::get<I...>(results), std::get<Count>(given));
    } else {
      return std::pair((... + cast<double>(sum(std::get<I>(results) * std::get<Count + K>(given)))), 1.0);
    }
  }

  template <class E, class U, class Arguments, std::size_t... I>
  static auto gradients(const E& e, const U& upstream, const Arguments& arguments, std::index_sequence<I...> /*real*/) {
    using Used = PositionsOf<mentions<Named<argument_name<order, I>>, E>...>;
    const auto found = gradients_of_used<std::index_sequence<I...>>(e, upstream, typename Used::type{});
    return std::make_tuple(gradient_or_zeros<I, E>(found, arguments, std::index_sequence<I...>{})...);
  }

  template <std::size_t... I>
  static consteval std::size_t nth(std::size_t n, std::index_sequence<I...> /*real*/) {
    return std::array{I...}[n];
  }

  template <class RealOnes, class E, class U, std::size_t... N>
  static auto gradients_of_used([[maybe_unused]] const E& e, [[maybe_unused]] const U& upstream,
                                std::index_sequence<N...> /*used*/) {
    if constexpr (sizeof...(N) == 0) {
      return std::tuple<>{};
    } else {
      return vjp<argument_name<order, nth(N, RealOnes{})>...>(e, upstream);
    }
  }

  template <std::size_t Position, class E, class Found, class Arguments, std::size_t... I>
  static auto gradient_or_zeros([[maybe_unused]] const Found& found, [[maybe_unused]] const Arguments& arguments,
                                std::index_sequence<I...> /*real*/) {
    if constexpr (mentions<Named<argument_name<order, Position>>, E>) {
      return std::get<(... + std::size_t{I < Position && mentions<Named<argument_name<order, I>>, E>})>(spread(found));
    } else {
      const auto& unused = std::get<Position>(arguments);
      return zeros<element_t<decltype(unused)>>(unused.shape());
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
