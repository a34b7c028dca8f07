// elasticity [CELLS]: finite elements for a neo-Hookean solid, from its energy alone. Newton's method takes the forces
// from `vjp`, and conjugate gradients take the Hessian's products from `jvp`, so no matrix is ever made.
#include <cmath>
#include <functional>
#include <iomanip>
#include <iostream>
#include <segue/npy.hpp>
#include <segue/segue.hpp>
#include <stdexcept>
#include <string>
#include <utility>

#include "program.hpp"
#include "tetrahedra.hpp"

namespace {

using examples::Box;
using examples::Corners;
using examples::Field;
using examples::Point;

struct Material {
  double mu, lambda;
};

constexpr Material rubber{1, 2};
constexpr int default_cells = 12;
constexpr int max_cells = 100;
constexpr int max_steps = 100;

KOKKOS_FUNCTION auto edges(const auto& q) { return sg::matrix(q[1] - q[0], q[2] - q[0], q[3] - q[0]); }

// Structs, since nvcc allows no generic KOKKOS_LAMBDA. The rows of `q` are the places of an element's four corners.
struct InverseEdges {
  KOKKOS_FUNCTION auto operator()(const auto& q) const { return sg::inverse(edges(q)); }
};

struct Volume {
  KOKKOS_FUNCTION auto operator()(const auto& q) const { return sg::abs(sg::det(edges(q))) / 6.0; }
};

/// Energy for each unit of volume at rest. It is NaN for an element that is inside out.
struct Density {
  Material material;
  double weight;

  KOKKOS_FUNCTION auto operator()(const auto& q, const auto& rest) const {
    const auto [mu, lambda] = material;
    const auto f = sg::matmul(rest, edges(q));
    const auto log_j = sg::log(sg::det(f));
    const auto height = (q[0][2] + q[1][2] + q[2][2] + q[3][2]) / 4.0;
    return mu / 2 * (sg::sum(f * f) - 3.0) - mu * log_j + lambda / 2 * log_j * log_j + weight * height;
  }
};

/// The body's energy, as an expression that reads `positions` whenever it is evaluated.
auto energy_of(const Box& body, double weight, const Field& positions) {
  const Corners corners = body.corners();
  // With a plan, a device does not sort the corners again for each derivative.
  const auto plan = sg::unsorted_segments(sg::reshape(corners, sg::shape(corners.size())), positions.extent(0));
  const auto at_corners = [&](const auto& field) {
    return sg::reshape(sg::gather(field, plan), sg::shape(corners.extent(0), sg::fixed<4>, sg::fixed<3>));
  };
  const auto at_rest = at_corners(body.field(std::identity{}));
  const auto rest = sg::eval(sg::rowwise(InverseEdges{}, at_rest));
  const auto volume = sg::eval(sg::rowwise(Volume{}, at_rest));

  const auto x = sg::variable<"x">(positions);  // [nodes, 3]
  return sg::sum(volume * sg::rowwise(Density{rubber, weight}, at_corners(x), rest));
}

double inner_product(const sg::Context<>& context, const Field& a, const Field& b) {
  return sg::item(context, sg::sum(a * b));
}

/// Solves `hessian_times(step) = force` to three digits. It stops early where the energy curves downwards.
Field conjugate_gradients(const sg::Context<>& context, const auto& hessian_times, const Field& force) {
  Field step = sg::eval(context, sg::zeros<double>(force.shape()));
  const Field residual = sg::eval(context, force);
  const Field direction = sg::eval(context, force);
  double error = inner_product(context, residual, residual);
  const double small_enough = 1e-6 * error;
  for (sg::index_t turn = 0; turn < force.size() && error > small_enough; ++turn) {
    const examples::Region region("step");
    const Field product = hessian_times(direction);
    const double curvature = inner_product(context, direction, product);
    if (curvature <= 0) return turn == 0 ? force : step;
    sg::accumulate(context, step, error / curvature * direction);
    sg::accumulate(context, residual, -error / curvature * product);
    const double last_error = std::exchange(error, inner_product(context, residual, residual));
    sg::assign(context, direction, residual + error / last_error * direction);
  }
  return step;
}

/// Moves `x` by `step`, or by a half, a quarter... of it if that raises the energy or turns an element inside out.
void go_downhill(const sg::Context<>& context, const auto& energy, const Field& x, const Field& step) {
  const Field start = sg::eval(context, x);
  const double before = sg::item(context, energy);
  // The last steps gain less than the sum's rounding error.
  const double limit = before + 1e-13;
  for (int halvings = 0; halvings < 30; ++halvings) {
    const double share = std::ldexp(1.0, -halvings);
    sg::assign(context, x, start + share * step);
    const double after = sg::item(context, energy);
    if (std::isfinite(after) && after <= limit) {
      std::cout << "  energy " << std::setw(13) << after << "  after " << share << " of a step\n" << std::flush;
      return;
    }
    if (!std::isfinite(after)) std::cout << "  " << share << " of a step turns an element inside out\n";
  }
  throw std::runtime_error("no step lowers the energy");
}

/// Newton's method. Moves `x` to rest where `free` is 1, and returns the forces of the supports, where it is 0.
Field settle(const Box& body, double weight, const Field& free, const Field& x) {
  const sg::Context context;
  const auto energy = energy_of(body, weight, x);
  const auto gradient = sg::vjp<"x">(energy, 1.0);
  const auto hessian_times = [&](const Field& direction) {
    return sg::eval(context, free * sg::jvp<"x">(gradient, direction));
  };
  for (int number = 0; number < max_steps; ++number) {
    Field slope = sg::eval(context, gradient);
    const Field force = sg::eval(context, -slope * free);
    if (std::sqrt(inner_product(context, force, force)) < 1e-12) return slope;
    go_downhill(context, energy, x, conjugate_gradients(context, hessian_times, force));
  }
  throw std::runtime_error("Newton's method did not converge");
}

/// The root of `mu (s^2 - 1) + lambda log(stretch s^2)`, at which the sides carry no stress.
double exact_contraction(double stretch) {
  const auto [mu, lambda] = rubber;
  double low = 0;
  double high = 1;
  while (high - low > 1e-15) {
    const double s = (low + high) / 2;
    (mu * (s * s - 1) + lambda * std::log(stretch * s * s) < 0 ? low : high) = s;
  }
  return low;
}

/// The faces through the origin slide on their planes, and the face at x = 1 on a plane that is pulled away.
void stretch_block(int cells) {
  constexpr double stretch = 1.5;
  const Box block(1, cells);
  const Field free =
      block.field([](Point p) { return Point{1.0 * (p[0] > 0 && p[0] < 1), 1.0 * (p[1] > 0), 1.0 * (p[2] > 0)}; });
  // The first guess is uneven, so that the solver has to find that the stretch is uniform.
  const Field x = block.field([](Point p) { return Point{p[0] + (stretch - 1) * p[0] * p[0], p[1], p[2]}; });
  std::cout << "a block of " << x.extent(0) << " nodes, stretched by half\n";
  settle(block, 0, free, x);

  const double s = exact_contraction(stretch);
  const Field exact = block.field([&](Point p) { return Point{stretch * p[0], s * p[1], s * p[2]}; });
  const auto found = sg::to_vector(x);
  std::cout << "its width is " << found.back() << ", and the exact one " << s << '\n';
  examples::require(examples::are_close(found, sg::to_vector(exact), 1e-8), "the block misses the exact stretch");
}

/// The face at x = 0 is clamped, and the weight pulls towards negative z.
void bend_beam(int cells) {
  constexpr int length = 4;
  constexpr double weight = 0.1;
  const Box beam(length, (cells + 2) / 3);
  const Field free = beam.field([](Point p) { return p[0] > 0 ? Point{1, 1, 1} : Point{}; });
  const Field x = beam.field(std::identity{});
  std::cout << "a clamped beam of " << x.extent(0) << " nodes, under its weight\n";
  const Field supports = settle(beam, weight, free, x);

  const Field upwards_at_clamp = beam.field([](Point p) { return p[0] > 0 ? Point{} : Point{0, 0, 1}; });
  examples::require(std::abs(sg::item(sg::sum(supports * upwards_at_clamp)) - weight * length) < 1e-8,
                    "the clamp does not carry the beam's weight");
  sg::save_npy("beam.npy", x);
  std::cout << "its tip sinks by " << 1 - sg::to_vector(x).back() << "\nsaved the nodes as beam.npy\n";
}

void elasticity(const examples::Arguments& arguments) {
  examples::require(arguments.size() <= 1, "usage: elasticity [CELLS]");
  const auto cells = arguments.empty() ? default_cells : examples::parse_whole("CELLS", arguments[0]);
  examples::require(cells >= 1 && cells <= max_cells, "CELLS must be from 1 to " + std::to_string(max_cells));
  std::cout << std::setprecision(10);
  stretch_block(static_cast<int>(cells));
  bend_beam(static_cast<int>(cells));
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, elasticity); }
