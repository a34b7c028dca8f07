// train_potential [BLOCKS]: trains SchNet on the energies and forces of small molecules, which it makes itself.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "program.hpp"
#include "random.hpp"
#include "schnet.hpp"

namespace {

using examples::at;
using examples::Floats;
using examples::Molecules;
using examples::SchNet;
using examples::upload;

constexpr int atoms_per_molecule = 4;
constexpr int species = 3;
constexpr float cutoff = 3;
constexpr sg::index_t gaussians = 16;
constexpr sg::index_t width = 16;
constexpr std::uint64_t max_blocks = 100;
constexpr int molecules_per_batch = 8;
constexpr int held_out_molecules = 64;
constexpr int steps = 200;
constexpr double learning_rate = 0.01;
constexpr float weight_of_energies = 0.1F;

struct Batch {
  Molecules molecules;
  Floats<sg::dyn> energies;
  Floats<sg::dyn, 3> forces;
};

/// The truth: Morse's potential, with a bond length that depends on the species. Gives the energy and its slope.
std::pair<double, double> morse(double r, int first_kind, int second_kind) {
  const double decay = std::exp(1.2 + 0.1 * (first_kind + second_kind) - r);
  return {(1 - decay) * (1 - decay), 2 * (1 - decay) * decay};
}

/// Each molecule is a shaken tetrahedron of random atoms, which is smaller than the cutoff.
Batch make_batch(examples::Random& random, int count) {
  const int atoms = count * atoms_per_molecule;
  std::vector<float> x, energies(static_cast<std::size_t>(count)), forces(3 * static_cast<std::size_t>(atoms));
  std::vector<int> kinds, molecule;
  for (int atom = 0; atom < atoms; ++atom) {
    const int corner = atom % atoms_per_molecule;
    for (int axis = 1; axis <= 3; ++axis)
      x.push_back(static_cast<float>((corner == 0 || corner == axis ? 1 : 0) + random.between(-0.2, 0.2)));
    kinds.push_back(static_cast<int>(random.below(species)));
    molecule.push_back(atom / atoms_per_molecule);
  }
  for (int a = 0; a < atoms; ++a) {
    const int first = a - a % atoms_per_molecule;
    for (int b = first; b < first + atoms_per_molecule; ++b) {
      if (a == b) continue;
      const auto d = [&](int axis) -> double { return at(x, 3 * b + axis) - at(x, 3 * a + axis); };
      const double r = std::hypot(d(0), d(1), d(2));
      const auto [energy, slope] = morse(r, at(kinds, a), at(kinds, b));
      at(energies, at(molecule, a)) += static_cast<float>(energy / 2);
      for (int axis = 0; axis < 3; ++axis) at(forces, 3 * a + axis) += static_cast<float>(slope * d(axis) / r);
    }
  }
  const auto plan = [](const std::vector<int>& ids, int n) { return sg::unsorted_segments(upload(ids), n); };
  const auto vectors = sg::shape(atoms, sg::fixed<3>);
  return {{upload(x, vectors), plan(kinds, species), plan(molecule, count), cutoff},
          upload(energies),
          upload(forces, vectors)};
}

SchNet make_network(examples::Random& random, sg::index_t blocks) {
  const auto draw = [&](double limit, const auto&... extents) {
    return upload(random.values<float>((extents * ...), -limit, limit), sg::shape(extents...));
  };
  const double limit = std::sqrt(3.0 / width);
  const sg::index_t layers = 4 * blocks + 1;
  return {draw(1, sg::index_t{species}, width), draw(limit, blocks, gaussians, width),
          draw(limit, layers, width, width), draw(0, layers, width), draw(limit, width)};
}

/// Adam, for one tensor of weights. It sees them as a flat list, so that its kernels serve every rank.
class Adam {
 public:
  explicit Adam(const auto& weights) : values_(flat(weights)), mean_(values_.shape()), mean_square_(values_.shape()) {}

  void learn(const auto& gradient, int step) const {
    const auto new_mean = 0.9 * mean_ + 0.1 * flat(gradient);
    const auto new_square = 0.99 * mean_square_ + 0.01 * sg::square(flat(gradient));
    const auto spread = sg::sqrt(new_square / (1 - std::pow(0.99, step))) + 1e-8;
    const double rate = learning_rate * (1 - (step - 1.0) / steps) / (1 - std::pow(0.9, step));
    sg::assign(std::tuple(mean_, mean_square_, values_),
               std::tuple(new_mean, new_square, values_ - rate * new_mean / spread));
  }

 private:
  static Floats<sg::dyn> flat(const auto& tensor) {
    return sg::wrap(Kokkos::View<float*, Kokkos::LayoutRight>(tensor.data(), static_cast<std::size_t>(tensor.size())));
  }

  Floats<sg::dyn> values_, mean_, mean_square_;
};

/// A tuple of the mean squared error of the forces, and of the gradients of the whole loss.
auto assess(const SchNet& network, const Batch& batch) {
  const auto energies = network.energies(batch.molecules);
  const auto force_error = sg::mean(sg::square(examples::forces_of(energies) - batch.forces));
  const auto loss = force_error + weight_of_energies * sg::mean(sg::square(energies - batch.energies));
  return sg::eval(force_error, SchNet::gradients(loss));
}

void train_potential(const examples::Arguments& arguments) {
  examples::require(arguments.size() <= 1, "usage: train_potential [BLOCKS]");
  const std::uint64_t blocks = arguments.empty() ? 3 : examples::parse_whole("BLOCKS", arguments[0]);
  examples::require(blocks >= 1 && blocks <= max_blocks, "BLOCKS must be from 1 to " + std::to_string(max_blocks));

  examples::Random random(1);
  const SchNet network = make_network(random, static_cast<sg::index_t>(blocks));
  const auto learners = std::apply([](const auto&... each) { return std::vector{Adam(each)...}; }, network.weights());
  const Batch held_out = make_batch(random, held_out_molecules);
  const auto report = [&](int step) {
    const float error = std::sqrt(sg::item(std::get<0>(assess(network, held_out))));
    std::cout << "step " << std::setw(3) << step << "  error of held-out forces " << error << '\n';
    return error;
  };

  std::cout << std::fixed << std::setprecision(4);
  const float first_error = report(0);
  float error = first_error;
  for (int step = 1; step <= steps; ++step) {
    auto learner = learners.begin();
    std::apply([&](const auto& /*error*/, const auto&... gradient) { (learner++->learn(gradient, step), ...); },
               assess(network, make_batch(random, molecules_per_batch)));
    if (step % 50 == 0) error = report(step);
  }
  examples::require(error < first_error / 3, "the error of the forces has not fallen to a third");
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, train_potential); }
