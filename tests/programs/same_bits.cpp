// Prints a hash of the float results of every schedule. CTest compares the output between thread counts.

#include <segue/matmul.hpp>
#include <segue/neighbours.hpp>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "support/matrix.hpp"
#include "support/random.hpp"

namespace {

namespace sg = segue;
using sg::index_t;

struct Problem {
  const char* name;
  index_t entries;
  index_t segments;
  index_t width;
};

const std::vector<Problem> problems{
    {"one task", 3000, 40, 3},
    {"one long segment", 300'000, 1, 1},
    {"few bins", 300'000, 100, 1},
    {"many bins", 300'000, 10'000, 1},
    {"more bins than entries", 100'000, 200'000, 1},
    {"narrow rows", 60'000, 300, 5},
    {"wide rows", 70'000, 300, 17},
    {"rows in many segments", 70'000, 50'000, 3},
    {"strips", 1200, 5, 1100},
};

template <class Tensor>
std::size_t hash_of_bits(const Tensor& result) {
  const auto host = sg::to_space<Kokkos::HostSpace>(result);
  const std::string_view bytes(reinterpret_cast<const char*>(host.data()),
                               static_cast<std::size_t>(host.size()) * sizeof(float));
  return std::hash<std::string_view>{}(bytes);
}

template <class Space>
std::string hashes_on(const Problem& problem) {
  support::Random random(7);
  const auto values = random.reals<float>(problem.entries * problem.width);
  const auto weight_values = random.reals<float>(problem.entries);
  const auto sorted_values = random.sorted_skewed_ids(problem.entries, problem.segments);
  const auto unsorted_values = random.skewed_ids(problem.entries, problem.segments);
  const auto source_values = random.ids(problem.entries, problem.entries);

  const auto rows = sg::to_space<Space>(sg::wrap(values.data(), sg::shape(problem.entries, problem.width)));
  const auto weights = sg::to_space<Space>(sg::wrap(weight_values));
  const auto sorted = sg::to_space<Space>(sg::wrap(sorted_values));
  const auto unsorted = sg::to_space<Space>(sg::wrap(unsorted_values));
  const auto sources = sg::to_space<Space>(sg::wrap(source_values));
  const index_t n = problem.segments;

  std::string hashes;
  const auto add = [&](const auto& e) { hashes.append(" ").append(std::to_string(hash_of_bits(sg::eval<Space>(e)))); };
  add(sg::segment_sum(rows, sorted, n));
  add(sg::unsorted_segment_sum(rows, unsorted, n));
  add(sg::bincount(unsorted, weights, n));
  add(sg::exp(sg::segment_sum(sg::gather(rows, sources) * sg::expand_dims<1>(weights), sorted, n) / 512));
  add(sg::segment_softmax(weights, sorted, n));
  add(sg::sum(rows));
  add(sg::segment_cumsum(rows, sorted, n));
  add(sg::matmul(sg::transpose(rows), sg::expand_dims<1>(weights)));
  // A graph, whose blocks go to the threads in any order.
  const auto w = sg::gather(sg::variable<"w">(weights), sources);
  const auto cubed = [](const auto& x) { return x * x * x; };
  add(sg::vjp<"w">(sg::sum(cubed(cubed(cubed(w + weights)))), 1));
  return hashes;
}

/// Tables past the cache, which a few threads fold as they go, and more threads at the end.
template <class Space>
std::string hash_of_large_tables() {
  const index_t entries = 320'000;
  const index_t segments = 8200;
  support::Random random(8);
  const auto values = random.reals<float>(entries * 16);
  const auto ids = random.skewed_ids(entries, segments);
  const auto rows = sg::to_space<Space>(sg::wrap(values.data(), sg::shape(entries, index_t{16})));
  const auto sums = sg::unsorted_segment_sum(rows, sg::to_space<Space>(sg::wrap(ids)), segments);
  return std::to_string(hash_of_bits(sg::eval<Space>(sums)));
}

/// The order of the pairs shows in the bits of their gradient.
template <class Space>
std::string hash_of_pair_gradient() {
  const index_t points = 3000;
  const auto values = support::Random(9).reals<float>(points * 3, 0, 8);
  const auto x = sg::to_space<Space>(sg::wrap(values.data(), sg::shape(points, sg::fixed<3>)));
  const auto pairs = sg::radius_pairs<Space>(x, 1.5, sg::periodic(sg::full(sg::shape(3), 8)));
  const auto d = pairs.separations(sg::variable<"x">(x));
  return std::to_string(hash_of_bits(sg::eval<Space>(sg::vjp<"x">(d, sg::eval<Space>(d)))));
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  int status = EXIT_SUCCESS;
  for (const Problem& problem : problems) {
    const std::string serial = hashes_on<Kokkos::Serial>(problem);
    const std::string parallel = hashes_on<support::Space>(problem);
    std::cout << problem.name << "\n  Serial:" << serial << "\n  default:" << parallel << '\n';
    if (!support::on_device && serial != parallel) {
      std::cerr << problem.name << ": Serial and the default space differ.\n";
      status = EXIT_FAILURE;
    }
  }
  std::cout << "large tables: " << hash_of_large_tables<support::Space>() << '\n';
  std::cout << "pairs: " << hash_of_pair_gradient<support::Space>() << '\n';
  return status;
}
