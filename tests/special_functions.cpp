// The functions of C's library for real numbers, and the activations, against that library in a wider type.

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <vector>

#include "plain/activations.hpp"
#include "plain/samples.hpp"
#include "support/matrix.hpp"
#include "support/ulps.hpp"

namespace special_test {
namespace {

namespace sg = segue;
using plain::Index;
using plain::is_identical;
using support::vector_of;
using Exact = long double;

/// The edge values, every binade, the neighbourhoods of 1 and -1, of the poles of `tan` and of overflow, and many
/// numbers of the sizes at which methods change.
template <class T>
std::vector<T> samples_of() {
  using Limits = std::numeric_limits<T>;
  support::Random random(241);
  std::vector<T> samples = plain::edge_values<T>();
  const auto append = [&](const std::vector<T>& more) {
    for (const T x : more) samples.insert(samples.end(), {x, -x});
  };
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent; ++exponent) {
    for (const T factor : random.reals<T>(2, 1, 1.99)) append({std::ldexp(factor, exponent)});
    if (exponent < 0) append({1 + std::ldexp(T{1}, exponent), 1 - std::ldexp(T{1}, exponent)});
  }
  for (int turn = 1; turn < 4000; turn += 7) append({static_cast<T>(turn * std::numbers::pi / 2)});
  const double overflow = std::log(Limits::max());
  append(random.reals<T>(100, overflow - 3, overflow + 1));
  for (const double size : {1.0, 6.0, 30.0, 1.25 * overflow}) append(random.reals<T>(1500, 0, size));
  plain::shuffle(random, samples);
  return samples;
}

/// Zeros, infinities and NaN must be the very same.
template <class T>
bool is_within(double ulps, T found, Exact exact) {
  const auto wanted = static_cast<T>(exact);
  if (exact == 0 || !std::isfinite(wanted) || !std::isfinite(found)) return is_identical(found, wanted);
  return static_cast<double>(support::ulps_apart(found, wanted)) <= ulps;
}

template <class T>
using Vector = sg::Tensor<T, sg::Shape<sg::dyn>>;

/// Holds `f` to `exact`, and to its own results when each value has other neighbours, or is nearly alone.
template <class T>
void check_function(const std::function<std::vector<T>(const Vector<T>&)>& f, Exact (*exact)(Exact),
                    const std::function<double(double)>& ulps) {
  std::vector<T> inputs = samples_of<T>();
  const std::vector<T> results = f(vector_of(inputs));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!is_within(ulps(inputs[i]), results[i], exact(inputs[i])))
      FAIL("for " << inputs[i] << " it is " << results[i] << ", not " << exact(inputs[i]));
  }
  for (Index length = 1, first = 0; length <= 40; first += length++) {
    const auto part = [&](const auto& all) { return std::vector(all.begin() + first, all.begin() + first + length); };
    CHECK(support::compare(f(vector_of(part(inputs))), part(results), is_identical));
  }
  // In order of size, the lanes of a pack mostly take one branch.
  std::vector<std::size_t> order = plain::generate<std::size_t>(std::ssize(inputs), std::identity());
  std::erase_if(order, [&](std::size_t i) { return std::isnan(inputs[i]); });
  std::ranges::sort(order, {}, [&](std::size_t i) { return inputs[i]; });
  const auto ordered = [&](const auto& all) {
    return plain::generate<T>(std::ssize(order), [&](Index i) { return all[plain::at(order, i)]; });
  };
  CHECK(support::compare(f(vector_of(ordered(inputs))), ordered(results), is_identical));
}

}  // namespace

#define CHECK_FUNCTION(library, name, ulps)                                                        \
  SECTION(#name) {                                                                                 \
    check_function<TestType>([](const auto& x) { return sg::to_vector(sg::name(x)); },             \
                             [](Exact x) { return library::name(x); },                             \
                             []([[maybe_unused]] double x) { return static_cast<double>(ulps); }); \
  }

// A GPU's own library is allowed more.
constexpr int slack = support::on_device ? 3 : 0;

TEMPLATE_LIST_TEST_CASE("special functions are within their bounds of cmath, in any lane", "[math]",
                        support::RealTypes){
    CHECK_FUNCTION(std, tan, 3 + slack) CHECK_FUNCTION(std, asin, 4 + slack) CHECK_FUNCTION(std, acos, 4 + slack)
        CHECK_FUNCTION(std, atan, 3 + slack) CHECK_FUNCTION(std, sinh, 3 + slack) CHECK_FUNCTION(std, cosh, 3 + slack)
            CHECK_FUNCTION(std, expm1, 3 + slack) CHECK_FUNCTION(std, log2, 3 + slack)
                CHECK_FUNCTION(std, cbrt, 3 + slack) CHECK_FUNCTION(std, erf, 3 + slack) CHECK_FUNCTION(std, erfc, 16)}

TEMPLATE_LIST_TEST_CASE("activations are within their bounds of their formulas, in any lane", "[math]",
                        support::RealTypes) {
  // Below here `exp(x)` is subnormal, and `silu` multiplies its last place by `x`.
  static const double underflow = std::log(std::numeric_limits<TestType>::min());
  CHECK_FUNCTION(plain, softplus, 4 + slack)
  CHECK_FUNCTION(plain, elu, 3 + slack)
  CHECK_FUNCTION(plain, silu, x < underflow ? std::min(-2 * x, 2000.0) : 5 + slack)
  CHECK_FUNCTION(plain, gelu, 16 + (x < 0 ? std::min(2 * x * x, 4000.0) : 0))
}

#undef CHECK_FUNCTION

TEMPLATE_LIST_TEST_CASE("atan2 and hypot are within their bounds of cmath", "[math]", support::RealTypes) {
  using T = TestType;
  const plain::Pairs<T> edges;
  std::vector<T> a = edges.left;
  std::vector<T> b = edges.right;
  support::Random random(242);
  const std::vector<T> samples = samples_of<T>();
  for (const T x : samples) {
    a.insert(a.end(), {x, x});
    b.insert(b.end(), {plain::at(samples, random.below(std::ssize(samples))), x * random.reals<T>(1, -3, 3)[0]});
  }
  const auto angles = sg::to_vector(sg::atan2(vector_of(a), vector_of(b)));
  const auto lengths = sg::to_vector(sg::hypot(vector_of(a), vector_of(b)));
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!is_within(3 + slack, angles[i], std::atan2(Exact{a[i]}, Exact{b[i]})))
      FAIL("atan2 of " << a[i] << " and " << b[i] << " is " << angles[i]);
    if (!is_within(1 + slack, lengths[i], std::hypot(Exact{a[i]}, Exact{b[i]})))
      FAIL("hypot of " << a[i] << " and " << b[i] << " is " << lengths[i]);
  }
}

TEMPLATE_LIST_TEST_CASE("whole logarithms and cube roots are exact on a host", "[math]", support::RealTypes) {
  using T = TestType;
  if (support::on_device) return;
  CHECK(support::equals(sg::log2(vector_of<T>({1, 8, 0.25, 0x1p127, 0x1p-149})), {0, 3, -2, 127, -149}));
  CHECK(support::equals(sg::cbrt(vector_of<T>({1, -8, 27, 1000, 0x1p-147})), {1, -2, 3, 10, 0x1p-49}));
}

TEMPLATE_LIST_TEST_CASE("sign, isnan and isfinite follow NumPy", "[math]", support::RealTypes) {
  using T = TestType;
  const auto inputs = plain::edge_values<T>();
  const auto x = vector_of(inputs);
  const auto numpy_sign = [](T v) { return std::isnan(v) ? v : static_cast<T>(int{v > 0} - int{v < 0}); };
  CHECK(plain::follows(sg::sign(x), inputs, numpy_sign, is_identical));
  CHECK(plain::follows(sg::isnan(x), inputs, [](T v) { return std::isnan(v); }, is_identical));
  CHECK(plain::follows(sg::isfinite(x), inputs, [](T v) { return std::isfinite(v); }, is_identical));
}

TEMPLATE_TEST_CASE("16-bit floats are rounded once, after a function or a norm", "[math]", sg::float16) {
  using Half = TestType;
  const auto x = vector_of<Half>({Half(3000.F), Half(-4000.F)});
  CHECK(support::equals(sg::hypot(x, 4000), {Half(5000.F), Half(4000 * std::numbers::sqrt2_v<float>)}));
  if constexpr (support::full_matrix) CHECK(support::equals(sg::norm(x), {Half(5000.F)}));
}

}  // namespace special_test
