// A program's own functions keep their meaning beside segue's of the same names.

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <segue/segue.hpp>
#include <type_traits>

namespace own_names_test {

struct Own {};

// NOLINTBEGIN(performance-unnecessary-value-param): every way to take an argument must win.
Own sign(auto);
Own softplus(const auto&);
Own norm(auto&&);
template <int Axis, class E>
Own variance(const E&);
template <class T, class S>
Own any(const segue::Tensor<T, S>&);
template <segue::Expression E>
Own all(const E&);
template <class T>
Own hypot(T, T);
Own searchsorted(const auto&, auto&&);
Own gelu(const segue::Tensor<float, segue::Shape<segue::dyn>>&);
Own cross(const auto&, const auto&);
template <class Row>
Own dot(Row, Row);
Own det(auto&&);
Own matmul(auto, const auto&);
template <class Matrix>
Own transpose(const Matrix&);
Own matrix(const auto&, const auto&);
Own operator|(const auto&, Own);
// NOLINTEND(performance-unnecessary-value-param)

template <class... X>
constexpr bool are_own = (std::is_same_v<X, Own> && ...);

template <class X>
constexpr bool calls_own([[maybe_unused]] X& x, [[maybe_unused]] const X& y) {
  return are_own<decltype(sign(x)), decltype(softplus(x)), decltype(norm(x)), decltype(norm(y)), decltype(norm(x * y)),
                 decltype(hypot(x, y)), decltype(x | Own{})>;
}

namespace with_directives {

using namespace segue;
using namespace std;

static_assert(is_same_v<decltype(cbrt(3.F)), float> && is_same_v<decltype(atan2(1, 2)), double>);
static_assert(is_same_v<decltype(isnan(1.0)), bool> && is_same_v<decltype(erfc(1.F)), float>);

}  // namespace with_directives

TEST_CASE("an unqualified call means the program's own function, or else segue's", "[names]") {
  auto x = segue::zeros<float>(segue::shape(2));
  segue::Tensor<float, segue::Shape<segue::dyn>> stored(x.shape());
  CHECK(calls_own(x, x));
  CHECK(calls_own(stored, stored));
  STATIC_CHECK(are_own<decltype(variance<0>(x)), decltype(any(stored)), decltype(all(x)), decltype(gelu(stored)),
                       decltype(searchsorted(stored, x))>);

  const auto in_rowwise = [](auto number) {
    static_assert(are_own<decltype(sign(number)), decltype(softplus(number)), decltype(norm(segue::row(number, 1))),
                          decltype(hypot(number, number))>);
    auto r = segue::row(number, 1, 2);
    const auto m = outer(r, r);
    static_assert(are_own<decltype(cross(r, m[0])), decltype(dot(r, r)), decltype(det(m)), decltype(matmul(m, r)),
                          decltype(matmul(m, m)), decltype(transpose(m)), decltype(matrix(r, r))>);
    using std::atan2;
    return atan2(trace(inverse(m)), silu(number));
  };
  CHECK(segue::op_name(segue::rowwise(in_rowwise, x)) == "rowwise");
  CHECK(segue::tensorflow_name(isnan(x)) == "IsNan");
  CHECK(segue::tensorflow_name(segue::norm(x)) == "EuclideanNorm");
}

}  // namespace own_names_test
