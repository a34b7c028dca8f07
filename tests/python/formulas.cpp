// The functions that the tests beside this file call.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <segue/python.hpp>
#include <thread>
#include <tuple>

namespace python_formulas {

namespace sg = segue;
using sg::dyn;
using sg::index_t;
using sg::python::def;
using Matrix = sg::Tensor<double, sg::Shape<dyn, dyn>>;
using Vector = sg::Tensor<double, sg::Shape<dyn>>;
using Ids = sg::Tensor<std::int64_t, sg::Shape<dyn>>;

std::atomic<int> rule_calls = 0;
std::atomic<int> arrivals = 0;

/// Returns once two threads are here, which they cannot be if either holds the GIL.
bool meet_another_thread() {
  const int pair = arrivals++ / 2;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (arrivals < 2 * pair + 2 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  return arrivals >= 2 * pair + 2;
}

void add_layers(nanobind::module_& m) {
  def<Matrix, Ids, Ids, index_t>(m, "edge_max", [](const auto& x, const auto& src, const auto& dst, index_t n) {
    return sg::unsorted_segment_max(sg::abs(sg::gather(x, src) - sg::gather(x, dst)), dst, n, sg::empty_value(0));
  });
  def<Matrix, Matrix, Ids, Ids>(
      m, "gated",
      [](const auto& x, const auto& y, const auto& src, const auto& dst) {
        const auto message = sg::gather(x, src);
        return sg::unsorted_segment_sum(sg::sigmoid(message + sg::gather(y, dst)) * message, dst, y.extent(0));
      },
      sg::python::second_derivatives);
  def<Vector, double, Vector, Vector>(
      m, "several",
      [](const auto& a, double scale, const auto& unused, const auto& b) {
        return std::tuple(a * a * scale, a > b, sg::sum(a * b), sg::zeros<int>(unused.shape()));
      },
      sg::python::second_derivatives);
  def<Vector, Vector>(m, "counted", [](const auto& a, const auto& b) {
    const auto counting = [](const auto& upstream) { return ++rule_calls, upstream; };
    return a + sg::with_vjp(b, b, counting);
  });
  m.def("rule_calls", [] { return rule_calls.load(); });
}

void add_shapes(nanobind::module_& m) {
  def<Ids>(m, "is_zero", [](const auto& a) { return a == 0; });
  def<Ids, Ids>(m, "joined", [](const auto& a, const auto& b) { return sg::concat(a, b, b); });
  def<Ids>(m, "first_ten", [](const auto& a) { return sg::slice(a, 0, std::min<index_t>(a.extent(0), 10)); });
  def<Ids, Ids>(m, "cells", [](const auto& a, const auto& b) { return sg::arange(a.extent(0) * b.extent(0)); });
  def<Vector, Ids>(m, "size_left_out", [](const auto& x, const auto& ids) { return sg::segment_sum(x, ids); });
}

template <class T, class S = sg::Shape<dyn>>
void add_copy(nanobind::module_& m, const char* name) {
  def<sg::Tensor<T, S>>(m, name, [](const auto& x) { return x; });
}

void add_arrays(nanobind::module_& m) {
  add_copy<double, sg::Shape<dyn, dyn>>(m, "copy");
  add_copy<float, sg::Shape<dyn, 3>>(m, "copy_points");
  add_copy<double, sg::Shape<>>(m, "copy_number");
  add_copy<bool>(m, "copy_bool");
  add_copy<std::uint8_t>(m, "copy_uint8");
  add_copy<sg::float16>(m, "copy_float16");
  add_copy<sg::bfloat16>(m, "copy_bfloat16");
  add_copy<Kokkos::complex<float>>(m, "copy_complex64");
  def<Matrix>(m, "address",
              [](const auto& x) { return sg::full(sg::Shape<>{}, reinterpret_cast<std::intptr_t>(x.op().data)); });
  def<std::int8_t, bool>(m, "scalars",
                         [](std::int8_t a, bool b) { return sg::full(sg::Shape<>{}, a + (b ? 1000 : 0)); });
  def<>(m, "meet", [] { return sg::full(sg::Shape<>{}, meet_another_thread()); });
  def<>(m, "workers",
        [] { return sg::full(sg::Shape<>{}, sg::detail::available_workers(Kokkos::DefaultHostExecutionSpace{})); });
}

}  // namespace python_formulas

NB_MODULE(formulas, m) {
  python_formulas::add_layers(m);
  python_formulas::add_shapes(m);
  python_formulas::add_arrays(m);
}
