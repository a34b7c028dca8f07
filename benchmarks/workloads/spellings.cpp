// The expressions that driver/spellings.py pairs. Each one adds to the build's time, and a layout or a size does not.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <segue/matmul.hpp>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "worker/layouts.hpp"

using namespace bench;

namespace {

template <class T>
using VectorOf = Strided<T, sg::dyn>;
template <class T>
using MatrixOf = Strided<T, sg::dyn, sg::dyn>;
using Vector = VectorOf<float>;
using Matrix = MatrixOf<float>;
using Cube = Strided<float, sg::dyn, sg::dyn, sg::dyn>;
using Ids = VectorOf<std::int32_t>;
using Plan = sg::Segments<Kokkos::HostSpace>;
using Size = std::int64_t;

// A `Size` is the problem's. Any other argument is made from the input that is named after its position.
template <class Argument>
Argument argument_at(std::size_t position, const Problem& problem, std::vector<std::shared_ptr<void>>& owners) {
  if constexpr (std::is_same_v<Argument, Size>) {
    return problem.size;
  } else if constexpr (std::is_same_v<Argument, Plan>) {
    const auto ids = argument_at<Ids>(position, problem, owners);
    const bool is_sorted = std::ranges::is_sorted(problem.inputs.at(std::to_string(position)).values<std::int32_t>());
    return is_sorted ? sg::segments(ids, problem.size) : sg::unsorted_segments(ids, problem.size);
  } else {
    return load_strided<Argument>(problem.inputs.at(std::to_string(position)), owners);
  }
}

template <class Value, class... Arguments>
Operation spelling(Value (*compute)(Arguments...)) {
  return [compute](const Problem& problem) -> Calls {
    std::vector<std::shared_ptr<void>> owners;
    const auto arguments = [&]<std::size_t... Position>(std::index_sequence<Position...>) {
      return std::make_tuple(argument_at<std::decay_t<Arguments>>(Position, problem, owners)...);
    }(std::index_sequence_for<Arguments...>{});
    return {{"ids", timed([compute, arguments, owners] { return std::apply(compute, arguments); }, DescribeStrided{})}};
  };
}

template <class T>
auto add(const MatrixOf<T>& x, const MatrixOf<T>& y) {
  return sg::eval(x + y);
}

auto assign_add(const Matrix& x, const Matrix& y, const Matrix& out) {
  sg::assign(out, x + y);
  return out;
}

template <int Axis, class Tensor>
auto sum_along(const Tensor& x) {
  return sg::eval(sg::sum<Axis>(x));
}

template <class Data, class Index>
auto unsorted_sum(const Data& data, const VectorOf<Index>& ids, Size n) {
  return sg::eval(sg::unsorted_segment_sum(data, ids, n));
}

template <class Data>
auto planned_sum(const Data& data, const Plan& plan) {
  return sg::eval(sg::segment_sum(data, plan));
}

auto five_aggregates(const Vector& data, const Plan& plan) {
  return sg::eval(sg::segment_sum(data, plan), sg::segment_mean(data, plan), sg::segment_min(data, plan),
                  sg::segment_max(data, plan), sg::segment_std(data, plan));
}

auto bag_sums(const Matrix& table, const Ids& indices, const Plan& plan) {
  return sg::eval(sg::sparse_segment_sum(table, indices, plan));
}

template <int Axis, class Table, class Index>
auto gather_along(const Table& table, const VectorOf<Index>& indices) {
  return sg::eval(sg::gather<Axis>(table, indices));
}

auto gather_points(const Matrix& table, const MatrixOf<std::int32_t>& points) {
  return sg::eval(sg::gather_nd<2>(table, points));
}

auto add_in_place(const Vector& updates, const Ids& ids, const Vector& out) {
  sg::scatter_add(out, ids, updates);
  return out;
}

auto assign_in_place(const Vector& updates, const Ids& ids, const Vector& out) {
  sg::scatter_assign(out, ids, updates);
  return out;
}

auto accumulate_sums(const Vector& updates, const Ids& ids, const Vector& out) {
  sg::accumulate(out, sg::unsorted_segment_sum(updates, ids, out.size()));
  return out;
}

auto to_dense(const Vector& values, const Ids& indices, Size n) {
  return sg::eval(sg::sparse_to_dense(indices, values, sg::shape(n)));
}

template <class Index>
auto count_values(const VectorOf<Index>& values, Size n) {
  return sg::eval(sg::bincount(values, n));
}

auto count_samples(const Vector& samples, Size n) { return sg::eval(sg::histogram(samples, 0, n, n)); }

auto distinct_keys(const Problem& problem) {
  return on_ids([keys = load<std::int64_t, 1>(problem, "keys")] {
    const auto distinct = sg::unique(keys);
    return std::tuple(distinct.values, distinct.inverse);
  });
}

std::map<std::string, Operation> spellings() {
  return {
      {"add", spelling(&add<float>)},
      {"add_double", spelling(&add<double>)},
      {"add_float16", spelling(&add<sg::float16>)},
      {"assign_add", spelling(&assign_add)},
      {"square", spelling(+[](const Matrix& x) { return sg::eval(sg::square(x)); })},
      {"pow_2", spelling(+[](const Matrix& x) { return sg::eval(sg::pow(x, 2)); })},
      {"pow_2.5", spelling(+[](const Matrix& x) { return sg::eval(sg::pow(x, 2.5F)); })},
      {"tanh", spelling(+[](const Matrix& x) { return sg::eval(sg::tanh(x)); })},
      {"sin", spelling(+[](const Matrix& x) { return sg::eval(sg::sin(x)); })},
      {"cos", spelling(+[](const Matrix& x) { return sg::eval(sg::cos(x)); })},
      {"reshape", spelling(+[](const Matrix& x) { return sg::eval(sg::reshape(x, sg::shape(x.size()))); })},
      {"concat_1", spelling(+[](const Matrix& x, const Matrix& y) { return sg::eval(sg::concat<1>(x, y)); })},
      {"matmul", spelling(+[](const Matrix& a, const Matrix& b) { return sg::eval(sg::matmul(a, b)); })},

      {"sum", spelling(+[](const Matrix& x) { return sg::eval(sg::sum(x)); })},
      {"sum_0", spelling(&sum_along<0, Matrix>)},
      {"sum_1", spelling(&sum_along<1, Matrix>)},
      {"sum_1_double", spelling(&sum_along<1, MatrixOf<double>>)},
      {"sum_1_float16", spelling(&sum_along<1, MatrixOf<sg::float16>>)},
      {"sum_1_of_rank_3", spelling(&sum_along<1, Cube>)},
      {"sum_1_of_transpose", spelling(+[](const Matrix& x) { return sg::eval(sg::sum<1>(sg::transpose(x))); })},
      {"max_1", spelling(+[](const Matrix& x) { return sg::eval(sg::max<1>(x)); })},
      {"argmax_0", spelling(+[](const Matrix& x) { return sg::eval(sg::argmax<0>(x)); })},
      {"argmax_1", spelling(+[](const Matrix& x) { return sg::eval(sg::argmax<1>(x)); })},
      {"cumsum_0", spelling(+[](const Matrix& x) { return sg::eval(sg::cumsum<0>(x)); })},
      {"cumsum_1", spelling(+[](const Matrix& x) { return sg::eval(sg::cumsum<1>(x)); })},
      {"softmax_0", spelling(+[](const Matrix& x) { return sg::eval(sg::softmax<0>(x)); })},
      {"softmax_1", spelling(+[](const Matrix& x) { return sg::eval(sg::softmax<1>(x)); })},

      {"segment_sum_of_rows",
       spelling(+[](const Matrix& x, const Ids& ids, Size n) { return sg::eval(sg::segment_sum(x, ids, n)); })},
      {"planned_sum", spelling(&planned_sum<Vector>)},
      {"planned_sum_of_rows", spelling(&planned_sum<Matrix>)},
      {"unsorted_sum", spelling(&unsorted_sum<Vector, std::int32_t>)},
      {"unsorted_sum_int64", spelling(&unsorted_sum<Vector, std::int64_t>)},
      {"unsorted_sum_of_rows", spelling(&unsorted_sum<Matrix, std::int32_t>)},
      {"segment_softmax",
       spelling(+[](const Vector& x, const Plan& plan) { return sg::eval(sg::segment_softmax(x, plan)); })},
      {"five_aggregates", spelling(&five_aggregates)},
      {"sparse_segment_sum", spelling(&bag_sums)},

      {"gather", spelling(&gather_along<0, Vector, std::int32_t>)},
      {"gather_int64", spelling(&gather_along<0, Vector, std::int64_t>)},
      {"gather_uint8", spelling(&gather_along<0, Vector, std::uint8_t>)},
      {"gather_0", spelling(&gather_along<0, Matrix, std::int32_t>)},
      {"gather_1", spelling(&gather_along<1, Matrix, std::int32_t>)},
      {"gather_nd", spelling(&gather_points)},

      {"scatter_add", spelling(&add_in_place)},
      {"scatter_assign", spelling(&assign_in_place)},
      {"accumulate_unsorted_sum", spelling(&accumulate_sums)},
      {"sparse_to_dense", spelling(&to_dense)},
      {"bincount", spelling(&count_values<std::int32_t>)},
      {"bincount_int64", spelling(&count_values<std::int64_t>)},
      {"bincount_uint8", spelling(&count_values<std::uint8_t>)},
      {"histogram", spelling(&count_samples)},
      {"unique", &distinct_keys},
  };
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, spellings()); }
