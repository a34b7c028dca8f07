// Functions of one entry are structs here, since nvcc takes no generic lambda in a kernel.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <segue/segue.hpp>
#include <vector>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"
#include "support/recorder.hpp"
#include "support/row_loops.hpp"

namespace sg = segue;
using namespace support;

namespace {

/// `r x (1, 2, 3) * scale + shift`.
struct Cross {
  template <class Row, class Scale, class Shift>
  KOKKOS_FUNCTION auto operator()(const Row& r, const Scale& scale, const Shift& shift) const {
    return sg::row(3 * r[1] - 2 * r[2], r[2] - 3 * r[0], 2 * r[0] - r[1]) * sg::cast<float>(scale) + shift;
  }
};

std::vector<float> crossed(const std::vector<float>& r, const std::vector<std::int8_t>& scales, float shift) {
  std::vector<float> result;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const float* const p = &r[3 * i];
    for (const float value : {3 * p[1] - 2 * p[2], p[2] - 3 * p[0], 2 * p[0] - p[1]})
      result.push_back(value * static_cast<float>(scales[i]) + shift);
  }
  return result;
}

/// Each way in which a scalar meets a number.
template <int Way>
struct MeetsScalar {
  long long scalar;

  template <class Number>
  KOKKOS_FUNCTION auto operator()(const Number& v) const {
    auto local = v;
    if constexpr (Way == 0) local = sg::where(v < scalar, v, 0);
    if constexpr (Way == 1) local /= scalar;
    if constexpr (Way == 2) local = scalar;
    if constexpr (Way == 3) local = sg::row(v, scalar)[1];
    return local;
  }
};

/// Every function that has a slope, with a weight of its own. It takes tensors too.
struct EveryFunction {
  template <class X, class Y>
  constexpr auto operator()(const X& x, const Y& y) const {
    const auto p = x + 2;
    return sqrt(p) + 2 * rsqrt(p) + 3 * log(p) + 5 * log1p(p) + 7 * exp(x) + tanh(x * y) + 2 * sigmoid(x) + 3 * sin(x) +
           5 * cos(y) - square(x) + relu(x) + 2 * abs(-x) + (floor(3 * x) + ceil(x) + round(5 * x)) * x + y / p +
           pow(p, y) + mod(x, y) + 3 * (x % y) + maximum(x, y) + 4 * minimum(x, y) + leaky_relu(x, y) +
           clamp(x, -0.5, y) + sg::where((x > 0 && !(y < 0.5)) || x == y, x * x, y);
  }
};

/// Keeps a running value, whose type must then be the same whichever operand is differentiated.
struct Mixed {
  template <class Row, class Number>
  KOKKOS_FUNCTION auto operator()(const Row& r, const Number& weight, const Number& scale) const {
    auto total = weight;
    for (int k = 0; k < r.size(); ++k) total += sg::sin(r[k] * scale) * total;
    return sg::row(total, sg::max(r) * sg::min(r), sg::sum(r * r) * sg::mean(r) * weight, 1.0);
  }
};

struct Edges {
  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& r) const {
    return sg::max(r) + sg::where(r[0] > 0, sg::sqrt(r[0]), 0) + sg::cast<double>(r[1] > 0) * sg::sqrt(sg::abs(r[1]));
  }
};

struct PairEnergy {
  template <class Row, class Number>
  KOKKOS_FUNCTION auto operator()(const Row& r, const Number& depth) const {
    const auto r2 = sg::sum(r * r);
    return depth * depth / (1 + r2 * r2);
  }
};

struct Whole {
  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& r) const {
    return sg::row(sg::cast<int>(sg::sum(r > 0)), r[0] / r[1], sg::mod(r[0], 3), sg::max(r));
  }
};

struct ThroughComplex {
  template <class Number>
  KOKKOS_FUNCTION auto operator()(const Number& x) const {
    const auto z = sg::cast<Kokkos::complex<float>>(x) + Kokkos::complex<float>(0, 1);
    return sg::real(z * z);
  }
};

}  // namespace

TEST_CASE("rowwise matches plain loops for any number of entries and any layout") {
  Random random(131);
  for (const index_t n : {0, 1, 2, 7, 8, 9, 33, 30'001}) {
    for (const Layout layout : layouts) {
      CAPTURE(n, layout);
      const auto r = random.whole_numbers<float>(3 * n);
      const auto scales = random.whole_numbers<std::int8_t>(n);
      const auto shape = sg::shape(n, sg::fixed<3>);
      const auto e = sg::rowwise(Cross{}, tensor_of(r, shape, layout), vector_of(scales), 0.5F);
      static_assert(std::is_same_v<decltype(e)::shape_type, sg::Shape<sg::dyn, 3>>);
      const auto expected = crossed(r, scales, 0.5F);
      CHECK(equals(e, expected));

      const auto out = tensor_of(r, shape, layout);
      sg::assign(out, sg::rowwise(Cross{}, out, vector_of(scales), 0.5F));
      CHECK(equals(out, expected));
    }
  }
}

TEST_CASE("rowwise fuses with gathers below it and reductions above it") {
  Random random(132);
  for (const index_t segments : {3, 40, 9000}) {
    CAPTURE(segments);
    const index_t n = 30'000;
    const auto table = random.whole_numbers<float>(3 * 50);
    const auto picks = random.ids(n, 50);
    const auto scales = random.whole_numbers<std::int8_t>(n);
    const auto e = sg::rowwise(Cross{}, sg::gather(tensor_of(table, sg::shape(50, sg::fixed<3>)), vector_of(picks)),
                               vector_of(scales), 1.F);
    const auto rows = crossed(take_rows(table, picks, 3), scales, 1);

    const auto sorted = random.sorted_skewed_ids(n, segments);
    const auto by_plan = sg::segment_sum(e, sg::segments(vector_of(sorted), segments));
    CHECK(equals(by_plan, add_rows<float>(rows, sorted, segments, 3)));
    CHECK(record([&] { sg::eval(by_plan); }).bytes() < n * 3 * 4 / 2 + segments * 3 * 4);

    const auto unsorted = random.skewed_ids(n, segments);
    const auto sums = add_rows<float>(rows, unsorted, segments, 3);
    const auto shuffled = sg::segment_sum(e, sg::unsorted_segments(vector_of(unsorted), segments));
    CHECK(schedule_of(shuffled) == (on_device || segments == 9000 ? "grouped" : "tables"));
    CHECK(equals(shuffled, sums));
    CHECK(equals(sg::unsorted_segment_sum(e, vector_of(unsorted), segments), sums));
    CHECK(equals(sg::segment_argmax(e, vector_of(sorted), segments),
                 sg::to_vector(sg::segment_argmax(matrix_of(n, 3, rows), vector_of(sorted), segments))));
  }
}

TEST_CASE("A row that rowwise gives can be read an element at a time") {
  const auto e = sg::rowwise(Cross{}, sg::tensor<float>({{1, 0, 0}, {0, 1, 0}}), sg::tensor<int>({1, 2}), 0.F);
  CHECK(equals(sg::transpose(e), {0, 6, -3, 0, 2, -2}));
  CHECK(equals(sg::select<1>(e, 2), {2, -2}));
  CHECK(equals(sg::gather(e, vector_of<int>({1, 0})), {6, 0, -2, 0, -3, 2}));
  CHECK(equals(sg::sum(e), {3}));
}

TEST_CASE("Numbers and rows take integers, truth values and complex numbers") {
  CHECK(equals(sg::rowwise(Whole{}, sg::tensor<int>({{7, 2}, {-7, 0}})), {2, 3, 1, 7, 0, 0, 2, 0}));
  CHECK(equals(sg::rowwise(ThroughComplex{}, vector_of<float>({2, 3})), {3, 8}));
}

TEST_CASE("rowwise refuses operands of different lengths") {
  const auto rows = tensor_of(std::vector<float>(6), sg::shape(2, sg::fixed<3>));
  CHECK(throws<sg::ShapeError>([&] { sg::rowwise(Cross{}, rows, vector_of<int>({1}), 0.F); },
                               {"rowwise", "[2, 3]", "[1]"}));
}

TEST_CASE("Each function means in rowwise what it means on tensors, and has the same slope") {
  Random random(133);
  const auto values = random_tensor(random, sg::shape(11));
  const auto others = random_tensor(random, sg::shape(11), 0.3, 0.9);
  const auto x = sg::variable<"x">(values);
  CHECK(equals(sg::rowwise(EveryFunction{}, x, others), sg::to_vector(EveryFunction{}(x, others))));
  CHECK(matches_differences(sg::rowwise(EveryFunction{}, x, 1.5 + x * x), values));
}

TEST_CASE("rowwise is differentiated by rows, numbers and operands of rank 0") {
  Random random(134);
  // Longer than the directions that one call carries.
  const auto rows = random_tensor(random, sg::shape(9, sg::fixed<5>));
  const auto weights = random_tensor(random, sg::shape(9));
  const auto scale = random_tensor(random, sg::shape());
  CHECK(matches_differences(sg::rowwise(Mixed{}, sg::variable<"x">(rows), weights, scale), rows));
  CHECK(matches_differences(sg::rowwise(Mixed{}, rows, sg::variable<"x">(weights), scale), weights));
  CHECK(matches_differences(sg::rowwise(Mixed{}, rows, weights, sg::variable<"x">(scale)), scale));
}

TEST_CASE("In rowwise too, ties share a gradient and what takes no part gives exactly 0") {
  const auto x = sg::variable<"x">(sg::tensor<double>({{0, 0, 0}, {-1, 4, 0}, {4, -1, 4}}));
  CHECK(equals(sg::vjp<"x">(sg::rowwise(Edges{}, x), vector_of<double>({3, 1, 4})), {1, 1, 1, 0, 1.25, 0, 3, 0, 2}));
  const auto nan = sg::variable<"x">(sg::full(sg::shape(1, sg::fixed<3>), std::numeric_limits<double>::quiet_NaN()));
  CHECK(equals(sg::vjp<"x">(sg::rowwise(Edges{}, nan), vector_of<double>({0})), {0, 0, 0}));
}

TEST_CASE("A force from rowwise can be differentiated again") {
  Random random(135);
  const auto positions = random_tensor(random, sg::shape(6, sg::fixed<3>));
  const auto depth = random_tensor(random, sg::shape());
  const auto i = vector_of(random.ids(20, 6));
  const auto j = vector_of(random.ids(20, 6));
  const auto force = [&](const auto& at, const auto& strength) {
    const auto r = sg::variable<"r">(at);
    return sg::vjp<"r">(sg::sum(sg::rowwise(PairEnergy{}, sg::gather(r, i) - sg::gather(r, j), strength)), -1);
  };
  CHECK(matches_differences(force(sg::variable<"x">(positions), depth), positions));
  CHECK(matches_differences(force(positions, sg::variable<"x">(depth)), depth));
}

TEST_CASE("Inside rowwise, an integer scalar that does not fit is refused and does not wrap") {
  const auto bytes = sg::tensor<std::uint8_t, Kokkos::Serial>({101, 7});
  const auto run = [](const auto& f, const auto& x) {
    return [=] { sg::assign<Kokkos::Serial>(x, sg::rowwise(f, x)); };
  };
  CHECK(throws<sg::Error>(run(MeetsScalar<0>{300}, bytes), {"rowwise", "300 does not fit uint8"}));
  CHECK(throws<sg::Error>(run(MeetsScalar<1>{256}, bytes), {"256"}));
  CHECK(throws<sg::Error>(run(MeetsScalar<2>{-1}, bytes), {"-1"}));
  CHECK(throws<sg::Error>(run(MeetsScalar<3>{256}, bytes), {"256"}));
  CHECK(throws<sg::Error>(run(MeetsScalar<0>{-1}, sg::tensor<std::uint64_t, Kokkos::Serial>({1})), {"uint64"}));
  CHECK(equals(sg::rowwise(MeetsScalar<0>{255}, bytes), {101, 7}));

  const auto halves = sg::tensor<sg::float16, Kokkos::Serial>({1});
  CHECK(throws<sg::Error>(run(MeetsScalar<2>{65'520}, halves), {"float16"}));
  CHECK(equals(sg::rowwise(MeetsScalar<2>{-65'519}, halves), {-65'504}));
}
