// mpiexec -n 2 graph_conv_mpi [--small]: times graph_conv in plain segue, on one rank and on two, each with one thread.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iomanip>
#include <iostream>
#include <random>
#include <segue/mpi.hpp>
#include <string_view>
#include <thread>
#include <vector>

#include "../../examples/mpi/run_with_mpi.hpp"

namespace sg = segue;

namespace {

using sg::index_t;
using Matrix = sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>, Kokkos::HostSpace>;
using Space = Kokkos::DefaultHostExecutionSpace;

constexpr index_t width = 64;
constexpr index_t edges_per_node = 20;

/// Edges are sorted by destination. A tenth of them come from the other half of the nodes, and all ends are uniform.
struct Graph {
  explicit Graph(index_t node_count) : nodes(node_count) {
    std::mt19937_64 engine(1);
    std::normal_distribution<float> normal;
    const auto half = static_cast<std::int32_t>(nodes / 2);
    std::uniform_int_distribution<std::int32_t> in_half(0, half - 1);
    for (index_t i = 0; i < nodes * width; ++i) x.push_back(normal(engine));
    for (const std::int32_t first : {0, half}) {
      for (index_t i = 0; i < half * edges_per_node; ++i) {
        dst.push_back(first + in_half(engine));
        src.push_back((engine() % 10 == 0 ? half - first : first) + in_half(engine));
        w.push_back(normal(engine));
      }
    }
    std::ranges::sort(dst);
  }

  index_t nodes;
  std::vector<float> x, w;
  std::vector<std::int32_t> src, dst;
};

/// A copy of part `part` of `parts`, in memory that segue allocates.
template <class T>
auto part_of(const std::vector<T>& all, index_t part, index_t parts) {
  const index_t count = std::ssize(all) / parts;
  sg::Tensor<T, sg::Shape<sg::dyn>, Kokkos::HostSpace> tensor(sg::shape(count));
  std::copy_n(all.begin() + part * count, count, tensor.data());
  return tensor;
}

Matrix features(const Graph& graph, index_t part, index_t parts) {
  Matrix x(sg::shape(graph.nodes / parts, width));
  std::copy_n(graph.x.begin() + part * x.size(), x.size(), x.data());
  return x;
}

using Layer = std::function<Matrix()>;

/// Part `part` of `parts` of the result, from a copy of all the features.
Layer plain_layer(const Graph& graph, index_t part, index_t parts) {
  const auto x = features(graph, 0, 1);
  const auto src = part_of(graph.src, part, parts);
  const auto w = part_of(graph.w, part, parts);
  const index_t rows = graph.nodes / parts;
  const auto to = sg::segments<Space>(part_of(graph.dst, part, parts) - part * rows, rows);
  return [=] { return sg::eval<Space>(sg::relu(sg::segment_sum(sg::gather(x, src) * sg::expand_dims<1>(w), to))); };
}

Layer mpi_layer(const Graph& graph, const sg::mpi::Communicator& comm) {
  const auto x = features(graph, comm.rank(), comm.size());
  const auto w = part_of(graph.w, comm.rank(), comm.size());
  const sg::mpi::Rows nodes(comm, x.extent(0));
  const auto from = sg::mpi::route<Space>(nodes, part_of(graph.src, comm.rank(), comm.size()));
  const auto to = sg::mpi::route<Space>(nodes, part_of(graph.dst, comm.rank(), comm.size()));
  return [=] {
    auto y = sg::mpi::segment_sum<Space>(sg::mpi::gather<Space>(x, from) * sg::expand_dims<1>(w), to);
    sg::assign<Space>(y, sg::relu(y));
    return y;
  };
}

bool matches(const Matrix& found, const float* expected) {
  return std::equal(found.data(), found.data() + found.size(), expected,
                    [](float a, float b) { return std::abs(a - b) <= 1e-4F; });
}

/// A rank that spun in MPI_Barrier would slow the one that is being timed.
void sleep_until_all_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

/// The seconds of the slower rank. An empty layer sits the turn out.
double seconds_for(const Layer& layer) {
  // A rank that has slept through a turn is slow at first, which would count against the side that comes next.
  if (layer) layer();
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  if (layer) layer();
  double seconds = MPI_Wtime() - start;
  sleep_until_all_arrive();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

/// The one-way time of a small message. It tells cores that share a cache from those that do not, even in a virtual
/// machine, whose cores move about and whose topology is made up.
double seconds_for_message(int rank) {
  constexpr int messages = 400;
  char byte = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < messages; ++i) {
    if (i % 2 == rank) {
      MPI_Send(&byte, 1, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(&byte, 1, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
  return (MPI_Wtime() - start) / messages;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

int compare_layers(int argc, char** argv) {
  const sg::mpi::Communicator world(MPI_COMM_WORLD);
  const bool is_small = argc == 2 && std::string_view(argv[1]) == "--small";
  if (world.size() != 2 || Space().concurrency() != 1 || argc != (is_small ? 2 : 1)) {
    if (world.rank() == 0) std::cerr << "usage: OMP_NUM_THREADS=1 mpiexec -n 2 graph_conv_mpi [--small]\n";
    return EXIT_FAILURE;
  }

  const Graph graph(is_small ? 2'000 : 200'000);
  // The last has nothing to exchange, so it shows what this machine's memory allows two processes.
  std::array<Layer, 4> layers{plain_layer(graph, 0, 1), mpi_layer(graph, MPI_COMM_SELF), mpi_layer(graph, world),
                              plain_layer(graph, world.rank(), 2)};
  world.together([&] {
    const Matrix expected = layers[0]();
    const float* const own_half = expected.data() + world.rank() * expected.size() / 2;
    if (!matches(layers[1](), expected.data()) || !matches(layers[2](), own_half) || !matches(layers[3](), own_half)) {
      throw sg::Error("the results differ from plain segue's");
    }
  });
  if (world.rank() == 1) layers[0] = layers[1] = nullptr;

  const int turns = is_small ? 3 : 31;
  std::array<std::vector<double>, 4> seconds;
  std::vector<double> latencies;
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t side = 0; side < layers.size(); ++side) seconds[side].push_back(seconds_for(layers[side]));
    latencies.push_back(seconds_for_message(world.rank()));
  }
  if (world.rank() != 0) return EXIT_SUCCESS;
  const double plain = median(seconds[0]);
  const double one = median(seconds[1]);
  const double two = median(seconds[2]);
  const double apart = median(seconds[3]);
  std::cout << std::fixed << std::setprecision(2) << "graph_conv: " << graph.nodes << " nodes, " << graph.src.size()
            << " edges, width " << width << ", median of " << turns << " turns\n"
            << "plain segue " << 1e3 * plain << " ms, one rank " << 1e3 * one << " ms, two ranks " << 1e3 * two
            << " ms, two plain halves " << 1e3 * apart << " ms\n"
            << "latency between the two ranks:      " << 1e6 * median(latencies) << " us\n"
            << "speed of two plain halves over one: " << plain / apart << " (with no messages)\n"
            << "speed of two ranks over one rank:   " << one / two << '\n'
            << "time of one rank over plain segue:  " << one / plain << '\n';
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) { return examples::run_with_mpi(argc, argv, compare_layers); }
