// Gradients in 16 bits, beside infinities, and where a rule has a special case.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <segue/segue.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

namespace {

/// Whether the gradient of `f` in 16 bits is the one in `float`, rounded once.
template <class Short, class F>
Verdict rounds_once(const F& f, const std::vector<float>& at, float scale) {
  const auto gradient = [&](const auto& x) {
    const auto e = f(sg::variable<"x">(x));
    using T = typename decltype(e)::value_type;
    Random random(163);
    const auto upstream = random.reals<Short>(e.size(), scale / 2, scale);
    return sg::to_vector(sg::vjp<"x">(e, tensor_of(std::vector<T>(upstream.begin(), upstream.end()), e.shape())));
  };
  const std::vector<Short> values(at.begin(), at.end());
  const std::vector<float> exact = gradient(vector_of(std::vector<float>(values.begin(), values.end())));
  return equals(gradient(vector_of(values)), std::vector<Short>(exact.begin(), exact.end()));
}

struct LogOfEntry {
  template <class X>
  KOKKOS_FUNCTION auto operator()(const X& x) const {
    return sg::log(x);
  }
};

struct PowerOfEntries {
  template <class X>
  KOKKOS_FUNCTION auto operator()(const X& a, const X& b) const {
    return sg::pow(a, b);
  }
};

}  // namespace

TEST_CASE("A float16 gradient does not round a factor before it multiplies") {
  using Half = sg::float16;
  const auto ones = sg::variable<"x">(sg::ones<Half>(sg::shape(40'000'000)));
  CHECK(equals(sg::slice(sg::vjp<"x">(sg::mean(ones), 1024), 0, 1), {Half(2.56e-5)}));

  const auto p = sg::variable<"x">(vector_of<Half>({0x1p-17}));
  const auto u = vector_of<Half>({0x1p-10});
  CHECK(equals(sg::vjp<"x">(sg::log(p), u), {128}));
  CHECK(equals(sg::vjp<"x">(sg::rowwise(LogOfEntry{}, p), u), {128}));
  CHECK(equals(sg::sparse_vjp<"x">(sg::log(sg::gather(p, vector_of<int>({0}))), u).values, {128}));

  // Each term underflows, and their sum does not. With two names the gradient is a graph.
  const auto scale = sg::variable<"scale">(vector_of<Half>({1}));
  const auto small = sg::variable<"x">(sg::full<Half>(sg::shape(4096), 0x1p-13));
  const auto upstream = sg::full<Half>(sg::shape(4096), 0x1p-13);
  CHECK(equals(sg::vjp<"scale">(small * scale, upstream), {0x1p-14}));
  CHECK(equals(std::get<1>(sg::vjp<"x", "scale">(small * scale, upstream)), {0x1p-14}));

  const auto slope = sg::vjp<"x">(sg::log(p), vector_of<Half>({0x1p-20}));
  CHECK(equals(sg::vjp<"x">(slope, vector_of<Half>({1})), {-0x1p14}));
}

TEMPLATE_LIST_TEST_CASE("Each element-wise rule rounds a 16-bit gradient once", "", HalfTypes) {
  const std::vector<float> at{0x1p-17F, 0.001F, 0.3F, 1, 4, 7.5, 12, 40'000};
  for (const float scale : {0x1p-10F, 900.F}) {
    CHECK(rounds_once<TestType>([](const auto& x) { return sg::exp(x); }, at, scale));
    CHECK(rounds_once<TestType>([](const auto& x) { return sg::tanh(x); }, at, scale));
    CHECK(rounds_once<TestType>([](const auto& x) { return sg::sigmoid(x); }, at, scale));
    CHECK(rounds_once<TestType>([](const auto& x) { return sg::rsqrt(x); }, at, scale));
    CHECK(rounds_once<TestType>([](const auto& x) { return sg::square(x); }, at, scale));
    CHECK(rounds_once<TestType>([](const auto& x) { return 3 / x; }, at, scale));
    CHECK(rounds_once<TestType>([](const auto& x) { return sg::pow(x, -3); }, at, scale));
  }
}

TEMPLATE_LIST_TEST_CASE("Each reducer's rule rounds a 16-bit gradient once", "", HalfTypes) {
  const std::vector<float> at{300, 301, 303, 0.1F, 7, -2, 9};
  const auto plan = sg::segments(vector_of<int>({0, 0, 0, 1, 1, 1, 1}));
  for (const float scale : {0x1p-10F, 900.F}) {
    CHECK(rounds_once<TestType>([&](const auto& x) { return sg::segment_sqrt_n(x, plan); }, at, scale));
    CHECK(rounds_once<TestType>([&](const auto& x) { return sg::segment_variance(x, plan); }, at, scale));
    CHECK(rounds_once<TestType>([&](const auto& x) { return sg::segment_prod(x, plan); }, at, scale));
    CHECK(rounds_once<TestType>([&](const auto& x) { return sg::segment_softmax(x, plan); }, at, scale));
    CHECK(rounds_once<TestType>([&](const auto& x) { return sg::segment_logsumexp(x, plan); }, at, scale));
  }
}

TEST_CASE("The mixed derivatives of pow are right where the exponent is 0") {
  const auto a = sg::variable<"a">(vector_of<double>({4, 1, 0, 4}));
  const auto b = sg::variable<"b">(vector_of<double>({0, 0, 2, 1}));
  const auto ones = vector_of<double>({1, 1, 1, 1});
  const std::vector<double> mixed{0.25, 1, 0, 1 + std::log(4.0)};
  CHECK(is_close(sg::vjp<"b">(sg::vjp<"a">(sg::pow(a, b), ones), ones), mixed, 1e-14));
  CHECK(is_close(sg::vjp<"a">(sg::vjp<"b">(sg::pow(a, b), ones), ones), mixed, 1e-14));
  CHECK(is_close(sg::vjp<"b">(sg::vjp<"a">(sg::rowwise(PowerOfEntries{}, a, b), ones), ones), mixed, 1e-14));

  const auto base = sg::variable<"a">(vector_of<double>({0, std::numeric_limits<double>::infinity(), 0, 1}));
  const auto exponent = sg::variable<"b">(vector_of<double>({0, -1, 2, 0}));
  CHECK(equals(sg::vjp<"a">(sg::pow(base, exponent), ones), {0, 0, 0, 0}));
  CHECK(equals(sg::vjp<"b">(sg::pow(base, exponent), ones), {0, 0, 0, 0}));
}

TEST_CASE("An infinite score takes all of a softmax, and spoils no gradient") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto x = sg::variable<"x">(vector_of<float>({3, infinity, infinity, -infinity, infinity, -infinity}));
  const auto plan = sg::segments(vector_of<int>({0, 0, 1, 1, 1, 2}));
  const std::vector<float> shares{0, 1, 0.5, 0, 0.5, 0};
  CHECK(equals(sg::vjp<"x">(sg::segment_logsumexp(x, plan), vector_of<float>({1, 1, 1})), shares));
  CHECK(equals(sg::segment_softmax(x, plan), shares));
  CHECK(equals(sg::vjp<"x">(sg::segment_softmax(x, plan), vector_of<float>({5, 1, 4, 9, 0, 1})), {0, 0, 1, 0, -1, 0}));
}
