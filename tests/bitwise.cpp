// The operators on bits, against NumPy's rules.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <sstream>
#include <type_traits>
#include <utility>

#include "plain/samples.hpp"
#include "support/matrix.hpp"

namespace bitwise_test {

namespace sg = segue;
using support::equals;
using support::vector_of;

TEMPLATE_LIST_TEST_CASE("bits combine as in C++, and shift as in NumPy", "[math]", support::IntegerTypes) {
  using T = TestType;
  const plain::Pairs<T> p;
  CHECK(p.follow(((p.a & p.b) ^ ~p.a) | (p.b & 5), [](T a, T b) { return ((a & b) ^ ~a) | (b & 5); }));

  constexpr int width = std::numeric_limits<std::make_unsigned_t<T>>::digits;
  const auto a = plain::generate<T>(p.count * 80, [&](plain::Index i) { return plain::at(p.values, i / 80); });
  const auto counts = plain::generate<T>(p.count * 80, [&](plain::Index i) {
    return i % 80 < 70 ? static_cast<T>(i % 80 - 3) : plain::at(p.values, i % p.count);
  });
  // One bit at a time, until none is left.
  const auto shifted = [&](bool is_left) {
    return plain::generate<T>(std::ssize(a), [&](plain::Index i) {
      T value = plain::at(a, i);
      const auto count = +plain::at(counts, i);
      for (int step = 0; step < width && (std::cmp_less(count, 0) || std::cmp_less(step, count)); ++step)
        value = is_left ? static_cast<T>(static_cast<std::uint64_t>(+value) << 1U) : static_cast<T>(value >> 1);
      return value;
    });
  };
  CHECK(equals(vector_of(a) << vector_of(counts), shifted(true)));
  CHECK(equals(vector_of(a) >> vector_of(counts), shifted(false)));
}

struct Scramble {
  KOKKOS_FUNCTION constexpr auto operator()(auto x) const {
    x <<= 4;
    x |= 3;
    x ^= x >> 1;
    x &= 0xfe;
    x >>= 1;
    return sg::where(~(x > 20) | ((x > 60) & (x < 0)), sg::sign(x), x);
  }
};

TEST_CASE("operators on bits take truth values, and work in rowwise", "[math]") {
  CHECK(equals(sg::rowwise(Scramble{}, vector_of<int>({0, 1, 2, -1})), {1, 1, 25, 1}));
}

TEST_CASE("a stream still prints a tensor", "[math]") {
  std::ostringstream direct;
  direct << vector_of<int>({4, 8});
  CHECK(direct.str() == "[4, 8]");
}

}  // namespace bitwise_test
