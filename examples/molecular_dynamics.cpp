// molecular_dynamics [FILE.npy BOX [CUTOFF]]: a Lennard-Jones fluid in a periodic cube, with epsilon, sigma and the
// mass all 1. Only the energy is written down: the forces and the virial are its gradients.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <segue/neighbours.hpp>
#include <segue/npy.hpp>
#include <string>
#include <utility>
#include <vector>

#include "atoms.hpp"
#include "program.hpp"
#include "random.hpp"

namespace {

using examples::Atoms;
using examples::Pairs;
using examples::Region;
using examples::require;
using examples::Vectors;

constexpr double default_cutoff = 2.5;
constexpr double time_step = 0.002;
constexpr int steps = 100;
constexpr int steps_per_report = 10;
// A share of the first kinetic energy. The time step alone gives a fifth of this, and a force that is 1% off exceeds
// it.
constexpr double allowed_drift = 3e-4;

// A struct, since nvcc allows no generic KOKKOS_LAMBDA.
struct PairEnergy {
  double cutoff;

  template <class Row, class Number>
  KOKKOS_FUNCTION auto operator()(const Row& separation, const Number& stretch) const {
    const auto d = stretch * separation;
    const auto r2 = sg::sum(d * d);
    const auto s6 = 1.0 / (r2 * r2 * r2);
    return sg::where(r2 < cutoff * cutoff, 4.0 * s6 * (s6 - 1.0), 0.0);
  }
};

/// Lists the pairs that are a little beyond the cutoff too, so that one list serves many steps.
class NeighbourList {
 public:
  NeighbourList(const Atoms& atoms, double cutoff)
      : listed_at_(sg::eval(atoms.positions)), pairs_(pairs_within(atoms, cutoff + skin)) {}

  const Pairs& pairs() const { return pairs_; }

  /// No pair can have crossed the skin until some atom has moved half of it.
  bool is_stale(const sg::Context<>& context, const Atoms& atoms) const {
    const Region region("check neighbours");
    return std::sqrt(sg::item(context, sg::max(sg::sum<1>(sg::square(atoms.positions - listed_at_))))) > skin / 2;
  }

 private:
  static constexpr double skin = 0.3;

  Vectors listed_at_;
  Pairs pairs_;
};

class Fluid {
  // First, since the members below need its deduced type.
  auto energy() const {
    const auto separation = neighbours_.pairs().separations(sg::variable<"x">(atoms_.positions));
    return sg::sum(sg::rowwise(PairEnergy{cutoff_}, separation, sg::variable<"stretch">(stretch_)));
  }

 public:
  Fluid(Atoms atoms, Vectors velocities, double cutoff)
      : atoms_(std::move(atoms)),
        cutoff_(cutoff),
        neighbours_(atoms_, cutoff),
        velocities_(std::move(velocities)),
        forces_(sg::eval(context_, sg::vjp<"x">(energy(), -1.0))) {}

  sg::index_t pairs_within_cutoff() const { return pairs_within(atoms_, cutoff_).count(); }
  double potential_energy() const { return sg::item(context_, energy()); }
  double kinetic_energy() const { return sg::item(context_, sg::sum(sg::square(velocities_))) / 2; }

  /// The sum of distance times force is how fast the energy falls as all distances are stretched.
  double virial() const { return sg::item(context_, sg::vjp<"stretch">(energy(), -1.0)); }

  /// The potential energy jumps when a pair crosses the cutoff, with no force to match. What the motion conserves has
  /// that jump taken off each pair.
  double conserved_energy() const {
    const double jump = 4 * (std::pow(cutoff_, -12) - std::pow(cutoff_, -6));
    return kinetic_energy() + potential_energy() - jump * static_cast<double>(pairs_within_cutoff());
  }

  /// One step of velocity Verlet. Only the question about the neighbours waits for the work before it.
  void advance() {
    start_step();
    if (neighbours_.is_stale(context_, atoms_)) neighbours_ = NeighbourList(atoms_, cutoff_);
    end_step();
  }

 private:
  void start_step() {
    const Region region("start step");
    const auto kick = time_step / 2 * forces_;
    sg::accumulate(context_, std::tuple(velocities_, atoms_.positions),
                   std::tuple(kick, time_step * (velocities_ + kick)));
  }

  void end_step() {
    const Region region("end step");
    const auto forces = sg::vjp<"x">(energy(), -1.0);
    sg::assign(context_, std::tuple(forces_, velocities_), std::tuple(forces, velocities_ + time_step / 2 * forces));
  }

  sg::Context<> context_{Kokkos::DefaultExecutionSpace{}, sg::deferred};
  Atoms atoms_;
  double cutoff_;
  NeighbourList neighbours_;
  sg::Tensor<double, sg::Shape<>> stretch_ = sg::scalar(1.0);
  Vectors velocities_, forces_;
};

void print_row(const auto&... cells) { ((std::cout << std::setw(13) << cells), ...) << '\n'; }

void simulate(Fluid& fluid) {
  const double expected = fluid.conserved_energy();
  const double tolerance = allowed_drift * fluid.kinetic_energy();
  print_row("step", "potential", "kinetic", "conserved");
  for (int step = 0; step <= steps; ++step) {
    if (step > 0) fluid.advance();
    if (step % steps_per_report != 0) continue;
    const double conserved = fluid.conserved_energy();
    print_row(step, fluid.potential_energy(), fluid.kinetic_energy(), conserved);
    require(std::abs(conserved - expected) <= tolerance,
            "the energy is not conserved; are some atoms too close, or is the cutoff too short, for the time step?");
  }
  std::cout << "the energy is conserved to within " << tolerance << '\n';
}

double parse_length(const std::string& name, const std::string& text) {
  char* end = nullptr;
  const double length = std::strtod(text.c_str(), &end);
  require(*end == '\0' && std::isfinite(length) && length > 0,
          name + " must be a positive number, but is '" + text + "'");
  return length;
}

Vectors read_positions(const std::string& path) {
  const auto table = sg::load_npy<double, 2>(path);
  require(table.extent(0) > 0 && table.extent(1) == 3,
          path + ": the shape must be [atoms, 3] with at least one atom, but is [" + std::to_string(table.extent(0)) +
              ", " + std::to_string(table.extent(1)) + "]");
  const std::vector<double> coordinates = sg::to_vector(table);
  const auto bad = std::ranges::find_if_not(coordinates, [](double value) { return std::isfinite(value); });
  require(bad == coordinates.end(),
          path + ": the position of atom " + std::to_string((bad - coordinates.begin()) / 3) + " is not finite");
  return examples::upload_vectors(coordinates);
}

void molecular_dynamics(const examples::Arguments& arguments) {
  require(arguments.size() != 1 && arguments.size() <= 3, "usage: molecular_dynamics [FILE.npy BOX [CUTOFF]]");
  examples::Random random(1);
  const Atoms atoms = arguments.empty() ? examples::make_lattice(random)
                                        : Atoms{read_positions(arguments[0]), parse_length("BOX", arguments[1])};
  const double cutoff = arguments.size() == 3 ? parse_length("CUTOFF", arguments[2]) : default_cutoff;
  require(cutoff <= atoms.box / 2, "the cutoff is " + std::to_string(cutoff) + ", but must be at most half the box, " +
                                       std::to_string(atoms.box / 2) + ", or an atom would meet another twice");

  Fluid fluid(atoms, examples::upload_vectors(random.values<double>(3 * atoms.count(), -1.5, 1.5)), cutoff);
  require(std::isfinite(fluid.potential_energy()), "the energy is not finite, since two atoms are in the same place");
  std::cout << std::fixed << std::setprecision(4) << "atoms " << atoms.count() << "\npairs "
            << fluid.pairs_within_cutoff() << "\nenergy " << fluid.potential_energy() << "\nvirial " << fluid.virial()
            << "\n\n";
  simulate(fluid);
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, molecular_dynamics); }
