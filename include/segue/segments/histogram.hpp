#pragma once

#include <segue/ops/require_indexed.hpp>
#include <segue/segments/bincount.hpp>
#include <string>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// The bin of a sample, or -1 below the range and for NaN, or `bins` above it. As in NumPy the edges have the samples'
/// type, and it is they that decide: arithmetic only finds a bin that is off by at most one.
template <class Edge>
struct BinOf : OnPacks {
  static constexpr int lane_bytes = 8;
  static constexpr int weight = 4;

  double low;
  double high;
  double bins;
  double step;

  template <class V>
  SEGUE_INLINE V edge(const V& number) const {
    const V exact = simd::select(number == V(bins), V(high), simd::multiply(number, V(step)) + V(low));
    return simd::convert<double>(simd::convert<Edge>(exact));
  }

  template <class Sample>
  SEGUE_INLINE auto operator()(const Sample& sample) const {
    using V = simd::Like<double, Sample>;
    const V x = simd::convert<double>(sample);
    const V first(edge(0.0));
    const V last(edge(bins));
    const V last_bin(bins - 1);
    V bin = simd::minimum(simd::floor(simd::multiply((x - first) / (last - first), V(bins))), last_bin);
    bin = simd::select(x < edge(bin), bin - V(1.0), bin);
    bin = simd::select(x >= edge(bin + V(1.0)) && bin != last_bin, bin + V(1.0), bin);
    return simd::select(x >= first, simd::select(x <= last, bin, V(bins)), V(-1.0));
  }
};

template <class Edge>
BinOf<Edge> equal_bins(double low, double high, index_t bins) {
  if (bins == 0) throw_error("histogram", "there must be at least one bin");
  if (!is_finite(low) || !is_finite(high) || low > high || !is_finite(high - low)) {
    throw_error("histogram",
                "low and high must be finite and in order, but are " + to_text(low) + " and " + to_text(high));
  }
  const double margin = low == high ? 0.5 : 0;
  BinOf<Edge> result{{}, low - margin, high + margin, static_cast<double>(bins), 0};
  result.step = simd::quotient(result.high - result.low, result.bins);
  // The type is coarsest at one end of the range, where a bin must span a step of it.
  const auto spans_a_step = [&](double from, double towards) {
    const double start = simd::convert<double>(simd::convert<Edge>(from));
    return is_finite(start) &&
           simd::convert<double>(simd::convert<Edge>(start + towards * 0.51 * result.step)) != start;
  };
  if (!spans_a_step(result.low, 1) || !spans_a_step(result.high, -1)) {
    throw_error("histogram", std::string("the bins are too narrow, or the range too wide, for ")
                                 .append(element_name<Edge>())
                                 .append(" to tell their edges apart"));
  }
  return result;
}

template <class X, class Weights, class... Rest>
auto histogram_node(const X& x, const Weights& weights, double low, double high, const Rest&... rest) {
  using Edge = std::conditional_t<Real<element_t<X>>, element_t<X>, double>;
  constexpr Name name = "histogram";
  const auto extent = given_size(name, rest...);
  const BinOf<Edge> bin_of = equal_bins<Edge>(low, high, extent);
  const auto samples = [&] {
    if constexpr (has_option<option::error, Rest...>) {
      return make_node<element_t<X>>(name, op::Bounded{bin_of.edge(0.0), bin_of.edge(bin_of.bins)}, x.shape(), x);
    } else {
      return x;
    }
  }();
  constexpr BadIndex policy = has_option<option::unchecked, Rest...> ? BadIndex::unchecked : BadIndex::skip;
  return count_node<policy>(name, apply_node<index_t>("bin", bin_of, samples), weights, extent, rest...);
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `histogram(x, low, high, bins[, options...])`: counts in equal bins, the last one closed, as in NumPy. NaN and
/// outliers are ignored by default. `x` may have any rank.
template <class X, class Low, class High, class... Rest>
  requires(!detail::AnyOperand<Low>)
auto histogram(const X& x, Low low, High high, const Rest&... rest) {
  SEGUE_REQUIRE_HISTOGRAM(X, Low, High, Rest)
  SEGUE_REQUIRE_COUNT_OPTION("histogram", "bins", index_t, Rest)
  {
    auto samples = detail::merge_leading<detail::rank_of<X>>(detail::to_node(x));
    auto ones = detail::unit_weights(samples);
    return detail::histogram_node(samples, ones, static_cast<double>(low), static_cast<double>(high), rest...);
  }
}

/// The sum of the weights in each bin. `x` and `weights` have rank 1.
template <class X, detail::AnyOperand Weights, class Low, class High, class... Rest>
auto histogram(const X& x, const Weights& weights, Low low, High high, const Rest&... rest) {
  SEGUE_REQUIRE_HISTOGRAM(X, Low, High, Rest)
  SEGUE_REQUIRE("histogram", "x must have rank 1 if there are weights", detail::rank_of<X> == 1)
  SEGUE_REQUIRE_WEIGHTS("histogram", Weights, X)
  SEGUE_REQUIRE_COUNT_OPTION("histogram", "bins", detail::element_t<Weights>, Rest)
  {
    const auto& samples = detail::to_node(x);
    auto data = detail::weights_for("histogram", detail::to_node(weights), samples);
    return detail::histogram_node(samples, data, static_cast<double>(low), static_cast<double>(high), rest...);
  }
}

}  // namespace segue::inline SEGUE_TARGET
SEGUE_END_PRECISE

#undef SEGUE_REQUIRE_HISTOGRAM
