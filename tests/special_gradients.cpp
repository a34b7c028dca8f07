// The first and second derivatives of the special functions, the activations and `norm`.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <limits>
#include <segue/segue.hpp>
#include <vector>

#include "support/finite_differences.hpp"
#include "support/matrix.hpp"

namespace special_gradient_test {
namespace {

namespace sg = segue;
using support::equals;
using support::is_close;
using support::matches_differences;
using support::vector_of;

// Each passes a number from -1 to 1 through several functions in turn, so a wrong slope of any shows.

constexpr auto angles(const auto& x) { return sg::tan(sg::atan2(sg::acos(x), sg::asin(x)) / 3); }
constexpr auto growths(const auto& x) { return sg::log2(sg::cosh(sg::sinh(sg::expm1(x)))); }
constexpr auto others(const auto& x) { return sg::cbrt(sg::hypot(sg::erf(x), sg::erfc(sg::atan(x)))); }
constexpr auto activations(const auto& x) { return sg::softplus(x) + sg::elu(x) + sg::silu(x) + sg::gelu(x); }

enum class Group { angles, growths, others, activations };

/// One type for all the groups, so that they share their kernels.
struct Chosen {
  Group group;

  KOKKOS_FUNCTION auto operator()(const auto& x) const {
    if (group == Group::angles) return angles(x);
    if (group == Group::growths) return growths(x);
    if (group == Group::others) return others(x);
    return activations(x);
  }
};

/// The upstream is a tensor, so that this shares its kernel with `matches_differences`.
template <class E>
auto slope_of(const E& e) {
  return sg::vjp<"x">(e, support::tensor_of(std::vector<double>(static_cast<std::size_t>(e.size()), 1), e.shape()));
}

template <class E, class X>
void check_two_derivatives(const E& e, const X& x) {
  CHECK(matches_differences(e, x));
  CHECK(matches_differences(slope_of(e), x));
}

}  // namespace

TEMPLATE_TEST_CASE("special functions and activations have two derivatives", "[gradient]", double) {
  support::Random random(243);
  const auto values = vector_of(random.reals<TestType>(19, -0.95, 0.95));
  const auto x = sg::variable<"x">(values);
  for (const Group group : {Group::angles, Group::growths, Group::others, Group::activations})
    check_two_derivatives(sg::rowwise(Chosen{group}, x), values);
  // Tensors have the same rules.
  if constexpr (support::full_matrix)
    check_two_derivatives(angles(x) + growths(x) + others(x) + activations(x), values);
}

TEST_CASE("no derivative of an activation overflows", "[gradient]") {
  constexpr double largest = std::numeric_limits<double>::max();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto x = vector_of<double>({800, 1e200, largest, infinity, -800, -1e200, -largest, -infinity});
  const auto slope = slope_of(sg::rowwise(Chosen{Group::activations}, sg::variable<"x">(x)));
  CHECK(equals(slope, {4, 4, 4, 4, 0, 0, 0, 0}));
  CHECK(equals(slope_of(slope), std::vector<double>(8)));
}

TEST_CASE("the slopes of atan2 and hypot need no square to be in range", "[gradient]") {
  const auto y = sg::variable<"x">(vector_of<double>({3e200, 3e-200, 0}));
  const auto x = vector_of<double>({4e200, 4e-200, 0});
  const auto turn = sg::to_vector(slope_of(sg::atan2(y, x)));
  CHECK(is_close(std::vector{turn[0] * 1e200, turn[1] * 1e-200}, {0.16, 0.16}, 1e-15));
  CHECK(is_close(slope_of(sg::hypot(y, x)), {0.6, 0.6, 0}, 1e-15));
}

TEST_CASE("norm has the gradient 0 at 0, and two derivatives elsewhere", "[gradient]") {
  support::Random random(244);
  const auto values = support::random_tensor(random, sg::shape(2, sg::fixed<3>));
  const auto length = sg::norm(sg::variable<"x">(values));
  check_two_derivatives(length, values);

  support::fill(values, std::vector<double>{0, 0, 0, 3, 0, -4});
  CHECK(equals(length, {0, 5}));
  CHECK(is_close(slope_of(length), {0, 0, 0, 0.6, 0, -0.8}, 1e-15));
  // A finite second derivative at 0 would make that of `square(norm(x))` wrong in silence.
  CHECK(!std::isfinite(sg::to_vector(slope_of(slope_of(length)))[0]));
}

}  // namespace special_gradient_test
