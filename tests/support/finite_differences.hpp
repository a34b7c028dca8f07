#pragma once

#include <cstddef>
#include <numeric>
#include <segue/segue.hpp>
#include <vector>

#include "compare.hpp"
#include "random.hpp"
#include "tensors.hpp"

namespace support {

/// A tensor of seeded values in `[low, high)`.
template <segue::index_t... Extents>
auto random_tensor(Random& random, const segue::Shape<Extents...>& shape, double low = -1, double high = 1) {
  return tensor_of(random.reals<double>(shape.size(), low, high), shape);
}

/// Compares `vjp<"x">(e, upstream)`, for a seeded upstream, with central differences in each element of `x`.
/// `e` must hold `x`, which this changes and restores.
template <class E, class X>
Verdict matches_differences(const E& e, const X& x) {
  constexpr double step = 1e-6;
  const std::vector<double> upstream = Random(7).reals<double>(e.size());
  const std::vector<double> original = segue::to_vector(x);
  const auto loss_with = [&](std::size_t i, double change) {
    std::vector<double> values = original;
    values[i] += change;
    support::fill(x, values);
    return std::inner_product(upstream.begin(), upstream.end(), segue::to_vector(e).begin(), 0.0);
  };

  std::vector<double> differences;
  differences.reserve(original.size());
  for (std::size_t i = 0; i < original.size(); ++i) {
    differences.push_back((loss_with(i, step) - loss_with(i, -step)) / (2 * step));
  }
  support::fill(x, original);

  const auto gradient = segue::vjp<"x">(e, tensor_of(upstream, e.shape()));
  static_assert(std::is_same_v<typename decltype(gradient)::shape_type, typename X::shape_type>);
  if (gradient.shape() != x.shape()) return {"the gradient does not have the variable's shape"};
  return is_close(gradient, differences, 1e-6);
}

/// The central difference of `e` along `direction`. `e` must hold `x`, which this changes and restores.
template <class E, class X>
std::vector<double> difference_along(const E& e, const X& x, const X& direction) {
  constexpr double step = 1e-6;
  const std::vector<double> original = segue::to_vector(x);
  const std::vector<double> change = segue::to_vector(direction);
  const auto moved_by = [&](double distance) {
    std::vector<double> values = original;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += distance * change[i];
    support::fill(x, values);
    return segue::to_vector(e);
  };
  std::vector<double> result = moved_by(step);
  const std::vector<double> behind = moved_by(-step);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = (result[i] - behind[i]) / (2 * step);
  support::fill(x, original);
  return result;
}

/// Compares `jvp<"x">(e, tangent)`, for a seeded tangent, with that difference.
template <class E, class X>
Verdict jvp_matches_difference(const E& e, const X& x) {
  Random random(8);
  const X tangent = random_tensor(random, x.shape());
  const auto slope = segue::jvp<"x">(e, tangent);
  static_assert(std::is_same_v<typename decltype(slope)::shape_type, typename E::shape_type>);
  if (slope.shape() != e.shape()) return {"the derivative does not have e's shape"};
  return is_close(slope, difference_along(e, x, tangent), 1e-6);
}

}  // namespace support
