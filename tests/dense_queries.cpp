// `norm`, `variance`, `any`, `all`, `permute`, `broadcast_to` and `searchsorted`, against plain loops.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <segue/segue.hpp>
#include <type_traits>
#include <vector>

#include "plain/bridge.hpp"
#include "support/errors.hpp"
#include "support/finite_differences.hpp"

namespace dense_query_test {

namespace sg = segue;
using plain::at;
using plain::generate;
using plain::Index;
using support::equals;
using support::is_close;
using support::matrix_of;
using support::vector_of;

TEST_CASE("norm and variance reduce long axes and short ones", "[dense]") {
  support::Random random(245);
  const std::vector<double> values = random.reals<double>(37 * 3, 1e4, 1e4 + 1);
  const auto x = support::tensor_of(values, sg::shape(37, sg::fixed<3>));
  const auto mean_square = [&](Index first, Index count, Index step, bool is_centred) {
    double mean = 0;
    double squares = 0;
    for (Index i = 0; is_centred && i < count; ++i) mean += at(values, first + i * step) / static_cast<double>(count);
    for (Index i = 0; i < count; ++i) squares += std::pow(at(values, first + i * step) - mean, 2);
    return squares / static_cast<double>(count);
  };
  const auto of_columns = generate<double>(3, [&](Index k) { return std::sqrt(37 * mean_square(k, 37, 3, false)); });
  CHECK(is_close(sg::norm<0>(x), of_columns, 1e-14));
  CHECK(is_close(sg::variance<1>(x), generate<double>(37, [&](Index i) { return mean_square(3 * i, 3, 1, true); }),
                 1e-11));
  const auto variance_of = [](const std::vector<double>& all) { return sg::variance(vector_of(all)); };
  CHECK(is_close(variance_of(values), {mean_square(0, 37 * 3, 1, true)}, 1e-11));
  CHECK(std::isnan(sg::item(variance_of({}))));
}

TEST_CASE("any and all ask whether elements are 0", "[dense]") {
  const auto x = matrix_of<float>(3, 2, {0, -0.F, 0, plain::nan, -1, 2});
  STATIC_CHECK(std::is_same_v<decltype(sg::any(x))::value_type, bool>);
  CHECK(equals(sg::any<1>(x), {false, true, true}));
  CHECK(equals(sg::any<1>(matrix_of<float>(2, 0, {})), {false, false}));
  CHECK(equals(sg::all(matrix_of<float>(0, 2, {})), {true}));
  for (const Index zero : {0, 63, 64, 999, 1000}) {
    const auto ones = generate<float>(1000, [&](Index i) { return i != zero; });
    CHECK(sg::item(sg::all(matrix_of(100, 10, ones))) == (zero == 1000));
  }
}

TEST_CASE("permute takes each axis of its result from the one that it names", "[shaping]") {
  const auto x = support::tensor_of(generate<double>(24, [](Index i) { return i; }), sg::shape(2, sg::fixed<3>, 4));
  const auto moved = sg::permute<-1, 0, 1>(sg::variable<"x">(x));
  STATIC_CHECK(std::is_same_v<decltype(moved)::shape_type, sg::Shape<sg::dyn, sg::dyn, 3>>);
  CHECK(moved.shape() == sg::shape(4, 2, 3));
  CHECK(equals(moved, generate<double>(24, [](Index i) { return i % 6 * 4 + i / 6; })));
  CHECK(equals(sg::vjp<"x">(moved, moved), sg::to_vector(x)));
}

TEST_CASE("broadcast_to repeats, and its gradient sums", "[shaping]") {
  const auto x = matrix_of<double>(2, 1, {1, 2});
  const auto wide = sg::broadcast_to(sg::variable<"x">(x), sg::shape(2, 2, sg::fixed<3>));
  STATIC_CHECK(std::is_same_v<decltype(wide)::shape_type, sg::Shape<sg::dyn, sg::dyn, 3>>);
  CHECK(equals(wide, {1, 1, 1, 2, 2, 2, 1, 1, 1, 2, 2, 2}));
  CHECK(support::matches_differences(wide, x));
  CHECK(sg::broadcast_to(x, sg::shape(2, 0)).size() == 0);
  CHECK(support::throws<sg::ShapeError>([&] { sg::broadcast_to(x, sg::shape(1, 3)); }, {"broadcast_to", "[2, 1]"}));
}

TEST_CASE("searchsorted counts the edges below each value", "[dense]") {
  const auto comes_before = [](float a, float b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
  support::Random random(246);
  const auto draw = [&](Index count) {
    return generate<float>(count, [&](Index) {
      return random.below(4) > 0 ? static_cast<float>(random.below(21) - 10)
                                 : plain::one_of(random, {-0.F, 0.5F, plain::inf, -plain::inf, plain::nan});
    });
  };
  for (const Index count : {0, 1, 2, 3, 8, 33, 200}) {
    std::vector<float> edges = draw(count);
    std::ranges::sort(edges, comes_before);
    const std::vector<float> values = draw(3 * 23);
    CHECK(equals(sg::searchsorted(vector_of(edges), matrix_of(3, 23, values)), generate<Index>(3 * 23, [&](Index i) {
                   return std::ranges::count_if(edges, [&](float edge) { return comes_before(edge, at(values, i)); });
                 })));
  }
  const auto search_in = [](const std::vector<float>& edges) {
    return sg::searchsorted(vector_of(edges), matrix_of<float>(0, 1, {}));
  };
  CHECK(support::bad_position(search_in({-3, -2, -2.5, -9})) == 2);
  CHECK(support::throws<sg::IndexError>([&] { sg::eval(search_in({plain::nan, 1})); },
                                        {"searchsorted", "edges must be sorted", "position 1"}));
}

}  // namespace dense_query_test
