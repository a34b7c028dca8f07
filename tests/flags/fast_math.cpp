#include "fast_math.hpp"

#include <cstddef>
#include <segue/segue.hpp>

namespace sg = segue;

namespace fast_math {

bool has_all_of_the_flag() { return __FINITE_MATH_ONLY__ != 0; }

/// These share one kernel, which is quicker to compile.
template <class T>
Results<T> special_functions_of(const std::vector<T>& a, const std::vector<T>& b) {
  const std::vector<std::string> names{"tan", "asin", "acos",     "atan", "sinh", "cosh", "expm1", "log2", "cbrt",
                                       "erf", "erfc", "softplus", "elu",  "silu", "gelu", "atan2", "hypot"};
  const auto each = [](auto x, auto y) {
    return sg::row(sg::tan(x), sg::asin(x), sg::acos(x), sg::atan(x), sg::sinh(x), sg::cosh(x), sg::expm1(x),
                   sg::log2(x), sg::cbrt(x), sg::erf(x), sg::erfc(x), sg::softplus(x), sg::elu(x), sg::silu(x),
                   sg::gelu(x), sg::atan2(x, y), sg::hypot(x, y));
  };
  const std::vector<T> rows = sg::to_vector(sg::rowwise(each, sg::wrap(a), sg::wrap(b)));
  Results<T> results;
  for (std::size_t i = 0; i < rows.size(); ++i) results[names[i % names.size()]].push_back(rows[i]);
  return results;
}

template <class T>
Results<T> functions_of(const std::vector<T>& a, const std::vector<T>& b) {
  const auto x = sg::wrap(a);
  const auto y = sg::wrap(b);
  Results<T> results{{"divide", sg::to_vector(x / y)},
                     {"third", sg::to_vector(x / 3)},
                     {"add and subtract", sg::to_vector((x + y) - y)},
                     {"mod", sg::to_vector(sg::mod(x, y))},
                     {"pow", sg::to_vector(sg::pow(x, y))},
                     {"floor", sg::to_vector(sg::floor(x))},
                     {"ceil", sg::to_vector(sg::ceil(x))},
                     {"round", sg::to_vector(sg::round(x))},
                     {"sqrt", sg::to_vector(sg::sqrt(x))},
                     {"rsqrt", sg::to_vector(sg::rsqrt(x))},
                     {"exp", sg::to_vector(sg::exp(x))},
                     {"log", sg::to_vector(sg::log(x))},
                     {"log1p", sg::to_vector(sg::log1p(x))},
                     {"tanh", sg::to_vector(sg::tanh(x))},
                     {"sigmoid", sg::to_vector(sg::sigmoid(x))},
                     {"sin", sg::to_vector(sg::sin(x))},
                     {"as float16", sg::to_vector(sg::cast<T>(sg::cast<sg::float16>(x)))},
                     {"as float", sg::to_vector(sg::cast<T>(sg::cast<float>(x)))},
                     {"as int", sg::to_vector(sg::cast<T>(sg::cast<int>(x)))}};
  results.merge(special_functions_of(a, b));
  return results;
}

template <class T>
Results<T> reductions_of(const std::vector<T>& values, const std::vector<int>& ids, int segments) {
  const auto x = sg::variable<"x">(sg::wrap(values));
  const auto plan = sg::segments(sg::wrap(ids), segments);
  const auto ones = sg::ones<T>(sg::shape(segments));
  return {{"sum", sg::to_vector(sg::segment_sum(x, plan))},
          {"mean", sg::to_vector(sg::segment_mean(x, plan))},
          {"mean of all", sg::to_vector(sg::mean(x))},
          {"max", sg::to_vector(sg::segment_max(x, plan))},
          {"min", sg::to_vector(sg::unsorted_segment_min(x, sg::wrap(ids), segments))},
          {"argmax", sg::to_vector(sg::cast<T>(sg::segment_argmax(x, plan)))},
          {"prod", sg::to_vector(sg::segment_prod(x, plan))},
          {"variance", sg::to_vector(sg::segment_variance(x, plan))},
          {"logsumexp", sg::to_vector(sg::segment_logsumexp(x, plan))},
          {"softmax", sg::to_vector(sg::segment_softmax(x, plan))},
          {"gradient of logsumexp", sg::to_vector(sg::vjp<"x">(sg::segment_logsumexp(x, plan), ones))},
          {"gradient of prod", sg::to_vector(sg::vjp<"x">(sg::segment_prod(x, plan), ones))}};
}

template <class T>
std::vector<T> winners_of(const std::vector<T>& values, const std::vector<int>& ids, int segments) {
  const auto shift = sg::variable<"shift">(sg::zeros<T>(sg::shape(values.size())));
  const auto peaks = sg::segment_max(sg::tanh(sg::log1p(sg::exp(sg::wrap(values)))) + shift, sg::wrap(ids), segments);
  return sg::to_vector(sg::vjp<"shift">(peaks, sg::ones<T>(sg::shape(segments))));
}

std::vector<double> slopes_of(const std::vector<double>& points) {
  const auto height = [](auto p) {
    const auto length = sg::sqrt(sg::dot(p, p));
    return sg::exp(-length * length) + sg::where(p[0] * p[1] > 0, sg::sqrt(p[0] * p[1]), 0);
  };
  const auto p = sg::variable<"p">(sg::wrap(points.data(), sg::shape(points.size() / 2, sg::fixed<2>)));
  return sg::to_vector(sg::vjp<"p">(sg::sum(sg::rowwise(height, p)), 1));
}

template <class T>
std::vector<T> histogram_of(const std::vector<T>& samples, double low, double high, int bins) {
  return sg::to_vector(sg::cast<T>(sg::histogram(sg::wrap(samples), low, high, bins)));
}

template Results<float> functions_of(const std::vector<float>&, const std::vector<float>&);
template Results<double> functions_of(const std::vector<double>&, const std::vector<double>&);
template Results<float> reductions_of(const std::vector<float>&, const std::vector<int>&, int);
template Results<double> reductions_of(const std::vector<double>&, const std::vector<int>&, int);
template std::vector<float> winners_of(const std::vector<float>&, const std::vector<int>&, int);
template std::vector<float> histogram_of(const std::vector<float>&, double, double, int);
template std::vector<double> histogram_of(const std::vector<double>&, double, double, int);

}  // namespace fast_math
