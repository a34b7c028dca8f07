// What every example needs round its expressions: a quiet start, a check that stops it, a name for profilers, and a
// way to load host data.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <segue/segue.hpp>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace sg = segue;

namespace examples {

using Arguments = std::vector<std::string>;

/// Runs `body` while Kokkos is alive, with the arguments that Kokkos left. An exception becomes a message and status 1.
inline int run(int argc, char** argv, void (*body)(const Arguments&)) {
  setenv("KOKKOS_DISABLE_WARNINGS", "1", /*replace=*/0);
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    body(Arguments(argv + 1, argv + argc));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

inline void require(bool condition, const std::string& complaint) {
  if (!condition) throw std::runtime_error(complaint);
}

inline std::uint64_t parse_whole(const std::string& name, const std::string& text) {
  std::uint64_t number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(text.data(), last, number);
  require(error == std::errc{} && end == last, name + " must be a whole number, but is '" + text + "'");
  return number;
}

inline std::uint64_t parse_seed(const std::string& text) { return parse_whole("SEED", text); }

/// Names the work of its scope for Kokkos's profiling tools.
class Region {
 public:
  explicit Region(const std::string& name) { Kokkos::Profiling::pushRegion(name); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

/// The tolerance is absolute up to 1 and relative beyond. NaN is close to nothing.
template <class T>
bool are_close(const std::vector<T>& found, const std::vector<double>& expected, double tolerance) {
  return std::ranges::equal(
      found, expected, [&](double a, double b) { return std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b)); });
}

/// A tensor on the default execution space that owns a copy of the row-major `values`.
template <class T, class Shape>
auto upload(const std::vector<T>& values, const Shape& shape) {
  const sg::Tensor<T, Shape, Kokkos::HostSpace> host(shape);
  require(std::ssize(values) == host.size(), "upload: the values do not fill the shape");
  std::ranges::copy(values, host.data());
  return sg::to_space<Kokkos::DefaultExecutionSpace>(host);
}

template <class T>
auto upload(const std::vector<T>& values) {
  return upload(values, sg::shape(values.size()));
}

/// The same in a context's memory. `to_space` alone makes no copy where the values can already be read.
template <class T>
auto upload(const sg::Context<>& context, const std::vector<T>& values) {
  return sg::eval(context, sg::to_space(context, sg::wrap(values)));
}

/// Tensors index with signed integers, and `std::vector` with unsigned ones.
template <class Vector>
auto& at(Vector& values, sg::index_t position) {
  return values.at(static_cast<std::size_t>(position));
}

}  // namespace examples
