#pragma once

// `CHECK(equals(e, {1, 2}))` and `CHECK(is_close(e, expected, 1e-5))` compare row-major elements and print the first
// difference. A NaN matches a NaN.

#include <catch2/catch_tostring.hpp>
#include <cmath>
#include <cstddef>
#include <ostream>
#include <segue/segue.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace support {

/// True if there is no difference.
struct Verdict {
  std::string difference;

  explicit operator bool() const { return difference.empty(); }
  friend std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
    return out << (verdict ? "no difference" : verdict.difference);
  }
};

/// 16-bit floats are compared and printed as `float`.
template <class T>
auto widened(const T& value) {
  if constexpr (std::is_same_v<T, segue::float16> || std::is_same_v<T, segue::bfloat16>) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<T>) {
    return +value;
  } else {
    return value;
  }
}

template <class T>
bool same_value(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a == b || (std::isnan(a) && std::isnan(b));
  } else {
    return a == b;
  }
}

template <class T, class U, class Matches>
Verdict compare(const std::vector<T>& actual, const std::vector<U>& expected, Matches matches) {
  if (actual.size() != expected.size()) {
    return {std::to_string(actual.size()) + " elements, expected " + std::to_string(expected.size())};
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto found = widened<T>(actual[i]);
    const auto wanted = widened<U>(expected[i]);
    if (!matches(found, wanted)) {
      return {"element " + std::to_string(i) + " is " + Catch::Detail::stringify(found) + ", expected " +
              Catch::Detail::stringify(wanted)};
    }
  }
  return {};
}

/// `actual` is a tensor, an expression or a `std::vector`.
template <class E>
auto elements_of(const E& actual) {
  if constexpr (std::is_same_v<E, std::vector<typename E::value_type>>) {
    return actual;
  } else {
    return segue::to_vector(actual);
  }
}

// These are no lambdas, for which `compare` would be compiled once for each type of expression.
struct Same {
  bool operator()(const auto& found, const auto& wanted) const { return same_value(found, wanted); }
};

struct Close {
  double tolerance;

  bool operator()(auto found, auto wanted) const {
    const auto a = static_cast<double>(found);
    const auto b = static_cast<double>(wanted);
    return same_value(a, b) || (std::isfinite(b) && std::abs(a - b) <= tolerance * (1 + std::abs(b)));
  }
};

template <class E>
Verdict equals(const E& actual, const std::vector<std::remove_const_t<typename E::value_type>>& expected) {
  return compare(elements_of(actual), expected, Same{});
}

/// Within `tolerance * (1 + |expected|)`. Infinities must match exactly.
template <class E, class U = double>
Verdict is_close(const E& actual, const std::vector<U>& expected, double tolerance = 1e-5) {
  return compare(elements_of(actual), expected, Close{tolerance});
}

}  // namespace support
