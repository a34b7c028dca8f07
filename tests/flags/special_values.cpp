// Zeros, infinities, NaN, subnormal numbers and the order of operations, for builds in which Catch2's cases cannot run
// or cannot be trusted: those for another processor, and those whose flags let the compiler reorder arithmetic.
// Expected values come from calls that the compiler cannot see through, and are compared by their bits.

// A user may include it first, which puts its code under the user's flags.
#include <xsimd/xsimd.hpp>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <segue/segue.hpp>
#include <string_view>
#include <type_traits>
#include <vector>

#include "../support/ulps.hpp"

SEGUE_BEGIN_PRECISE
namespace {

namespace sg = segue;

int failures = 0;

template <class T>
T hidden(T value) {
  const volatile T stored = value;
  return stored;
}

template <class T>
bool is_nan(T value) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  return std::bit_cast<Bits>(value) << 1U > std::bit_cast<Bits>(std::numeric_limits<T>::infinity()) << 1U;
}

template <class T>
std::vector<T> samples() {
  using Limits = std::numeric_limits<T>;
  const sg::detail::KeepSubnormals keep;
  const T whole = 1 / Limits::epsilon();
  std::vector<T> values{0, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 3, 7, 88, 100, 720, T(0.1), T(1e-30), T(3e9), T(1e19)};
  values.insert(values.end(), {T(0.5) - Limits::epsilon() / 4, whole - T(0.5), whole + 1, 2 * whole + 2});
  values.insert(values.end(), {Limits::denorm_min(), Limits::min() / 4, Limits::min(), Limits::max()});
  values.insert(values.end(), {Limits::infinity(), Limits::quiet_NaN()});
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-hidden(values[i]));
  return values;
}

/// Every pair of samples.
template <class T>
struct Pairs {
  std::vector<T> a;
  std::vector<T> b;

  Pairs() {
    const std::vector<T> values = samples<T>();
    for (const T second : values) {
      a.insert(a.end(), values.begin(), values.end());
      b.insert(b.end(), values.size(), second);
    }
  }

  /// A zero or an infinity must be exact, whatever `max_ulps` is.
  template <class E, class F>
  void check(std::string_view name, const E& e, const F& exact, std::uint64_t max_ulps = 0) const {
    const std::vector<T> found = sg::to_vector(e);
    const sg::detail::KeepSubnormals keep;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto wanted = static_cast<T>(hidden(exact(hidden(a[i]), hidden(b[i]))));
      const bool is_exact = wanted == 0 || std::abs(wanted) > std::numeric_limits<T>::max();
      if (is_nan(wanted) ? is_nan(found[i]) : support::ulps_apart(found[i], wanted) <= (is_exact ? 0 : max_ulps))
        continue;
      std::cout << name << " of the " << 8 * sizeof(T) << "-bit " << a[i] << " (and " << b[i] << ") is " << found[i]
                << ", not " << wanted << '\n';
      ++failures;
      return;
    }
  }
};

auto from_c(long double (*function)(long double)) {
  return [function](long double a, long double /*b*/) { return hidden(function)(a); };
}

template <class T>
T floored_remainder(T a, T b) {
  const auto rest = static_cast<T>(hidden(&::fmodl)(a, b));
  if (rest == 0) return b < 0 ? -hidden(T{0}) : 0;
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class T>
void check_functions() {
  const Pairs<T> pairs;
  const auto x = sg::wrap(pairs.a);
  const auto y = sg::wrap(pairs.b);
  pairs.check("floor", sg::floor(x), from_c(::floorl));
  pairs.check("ceil", sg::ceil(x), from_c(::ceill));
  pairs.check("round", sg::round(x), from_c(::nearbyintl));
  pairs.check("abs", sg::abs(x), from_c(::fabsl));
  pairs.check("sqrt", sg::sqrt(x), [](T a, T) { return hidden<double (*)(double)>(::sqrt)(a); });
  pairs.check("exp", sg::exp(x), from_c(::expl), 4);
  pairs.check("log", sg::log(x), from_c(::logl), 4);
  pairs.check("log1p", sg::log1p(x), from_c(::log1pl), 4);
  pairs.check("tanh", sg::tanh(x), from_c(::tanhl), 4);
  pairs.check("sin", sg::sin(x), from_c(::sinl), 4);
  pairs.check("cos", sg::cos(x), from_c(::cosl), 4);
  pairs.check("pow", sg::pow(x, y), [](T a, T b) { return hidden(&::powl)(a, b); }, 4);
  pairs.check("mod", sg::mod(x, y), floored_remainder<T>);
  pairs.check("x / y", x / y, [](T a, T b) { return a / b; });
  pairs.check("x / 3", x / 3, [](T a, T) { return a / 3; });
  pairs.check("x + y - y", x + y - y, [](T a, T b) { return hidden(a + b) - b; });
  pairs.check("-(x - y)", -(x - y), [](T a, T b) { return -hidden(a - b); });
  pairs.check("maximum", sg::maximum(x, y), [](T a, T b) { return hidden(is_nan(b) || b > a ? &b : &a)[0]; });
  pairs.check("a cast to float", sg::cast<T>(sg::cast<float>(x)), [](T a, T) { return static_cast<float>(a); });
  pairs.check("a cast to int", sg::cast<T>(sg::cast<int>(x)), [](T a, T) {
    return a >= T(0x1p31) ? std::numeric_limits<int>::max()
                          : (a > T(-0x1p31) ? static_cast<int>(a) : std::numeric_limits<int>::min());
  });
}

void check_complex_sums() {
  const Pairs<double> pairs;
  const auto z = sg::cast<Kokkos::complex<double>>(sg::wrap(pairs.a));
  const auto w = sg::cast<Kokkos::complex<double>>(sg::wrap(pairs.b));
  pairs.check("z + w - w", sg::real(z + w - w), [](double a, double b) { return hidden(a + b) - b; });
  pairs.check("-(z - w)", sg::real(-(z - w)), [](double a, double b) { return -hidden(a - b); });
}

void check_zero_upstreams() {
  const std::vector<double> at{0, 0, 0, 4};
  const std::vector<double> upstream{1, 0, 1, 1};
  const std::vector<double> weights{1, 1, 0, 1};
  const auto root = sqrt(sg::gather(sg::variable<"x">(sg::wrap(at)), sg::arange(4)));
  const auto found =
      sg::to_vector(sg::vjp<"x">(square(-sg::gather(root, sg::arange(4))) * sg::wrap(weights), sg::wrap(upstream)));
  if (is_nan(found[0]) && (std::bit_cast<std::uint64_t>(found[1]) | std::bit_cast<std::uint64_t>(found[2])) == 0 &&
      found[3] == 1)
    return;
  std::cout << "A gradient mixes up the two kinds of zero\n";
  ++failures;
}

void check_every_thread() {
  constexpr std::uint64_t count = std::uint64_t{1} << 18U;
  const std::vector<double> terms(count, std::numeric_limits<double>::denorm_min());
  if (std::bit_cast<std::uint64_t>(sg::item(sg::sum(sg::wrap(terms)))) == count) return;
  std::cout << "A long sum loses subnormal terms\n";
  ++failures;
}

}  // namespace
SEGUE_END_PRECISE

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto half_of_least = [] { return hidden(std::numeric_limits<float>::min()) / 2; };
  const auto before = std::bit_cast<std::uint32_t>(hidden(half_of_least()));
  if (const sg::detail::KeepSubnormals keep; hidden(half_of_least()) == 0) {
    std::cout << "Subnormal numbers are flushed to zero\n";
    ++failures;
  }
  check_functions<float>();
  check_functions<double>();
  check_complex_sums();
  check_zero_upstreams();
  check_every_thread();
  if (std::bit_cast<std::uint32_t>(hidden(half_of_least())) != before) {
    std::cout << "The program's own treatment of subnormal numbers has changed\n";
    ++failures;
  }
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
