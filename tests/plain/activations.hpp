#pragma once

// The activations by their formulas, in a type so wide that those do not overflow before they have reached their
// limits.

#include <cmath>

namespace plain {

inline long double softplus(long double x) { return x > 100 ? x : std::log1p(std::exp(x)); }
inline long double elu(long double x) { return x > 0 ? x : std::expm1(x); }
inline long double silu(long double x) { return x < -2000 ? -0.L : x / (1 + std::exp(-x)); }
inline long double gelu(long double x) { return x < -2000 ? -0.L : x * std::erfc(-x / std::sqrt(2.L)) / 2; }

}  // namespace plain
