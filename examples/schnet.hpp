// SchNet (Schütt and others, 2017): a network that gives the energy of a molecule from the positions of its atoms.
#pragma once

#include <numbers>
#include <segue/matmul.hpp>
#include <segue/neighbours.hpp>
#include <tuple>

namespace examples {

namespace sg = segue;

template <sg::index_t... Extents>
using Floats = sg::Tensor<float, sg::Shape<Extents...>>;

/// Several molecules, with their atoms in one list.
struct Molecules {
  Floats<sg::dyn, 3> positions;
  sg::Segments<> species;
  sg::Segments<> molecule;
  float cutoff;
  sg::RadiusPairs<float, 3> pairs = sg::radius_pairs(positions, cutoff, sg::within(molecule));
  /// As a plan, since every block's gradient sums by it.
  sg::Segments<> j = sg::unsorted_segments(pairs.j, positions.extent(0));
};

/// Falls smoothly from 1 to 0 at the cutoff.
auto cosine_cutoff(const auto& r, float cutoff) { return 0.5F * (sg::cos(std::numbers::pi_v<float> / cutoff * r) + 1); }

auto shifted_softplus(const auto& e) { return sg::softplus(e) - std::numbers::ln2_v<float>; }

auto forces_of(const auto& energies) { return sg::vjp<"x">(sg::sum(energies), -1.0F); }

struct SchNet {
  Floats<sg::dyn, sg::dyn> embeddings;         // [species, width]
  Floats<sg::dyn, sg::dyn, sg::dyn> filters;   // [blocks, Gaussians, width]
  Floats<sg::dyn, sg::dyn, sg::dyn> matrices;  // [4 * blocks + 1, width, width]
  Floats<sg::dyn, sg::dyn> biases;             // [4 * blocks + 1, width]
  Floats<sg::dyn> readout;                     // [width]

  auto weights() const { return std::tuple(embeddings, filters, matrices, biases, readout); }

  static auto gradients(const auto& loss) {
    return sg::vjp<"embeddings", "filters", "matrices", "biases", "readout">(loss, 1.0F);
  }

  /// One for each molecule.
  auto energies(const Molecules& batch) const {
    const auto f = sg::variable<"filters">(filters);
    const auto w = sg::variable<"matrices">(matrices);
    const auto b = sg::variable<"biases">(biases);
    const auto dense = [&](const auto& h, sg::index_t layer) {
      return sg::matmul(h, sg::select<0>(w, layer)) + sg::select<0>(b, layer);
    };

    const auto r = sg::expand_dims<1>(sg::norm(batch.pairs.separations(sg::variable<"x">(batch.positions))));
    const float spacing = batch.cutoff / static_cast<float>(filters.extent(1) - 1);
    const auto gaussians = sg::exp(-0.5F * sg::square(r / spacing - sg::arange<float>(filters.extent(1))));
    const auto fade = cosine_cutoff(r, batch.cutoff);

    const auto interact = [&](const auto& h, sg::index_t block) {
      const sg::index_t k = 4 * block;
      const auto hidden = shifted_softplus(sg::matmul(gaussians, sg::select<0>(f, block)) + sg::select<0>(b, k));
      const auto filter = dense(hidden, k + 1) * fade;
      const auto messages = sg::gather(sg::matmul(h, sg::select<0>(w, k)), batch.j) * filter;
      return h + dense(shifted_softplus(dense(sg::segment_sum(messages, batch.pairs.i), k + 2)), k + 3);
    };
    const sg::index_t blocks = filters.extent(0);
    const auto h = sg::iterate(blocks, sg::gather(sg::variable<"embeddings">(embeddings), batch.species), interact);
    const auto of_atoms = sg::sum<1>(shifted_softplus(dense(h, 4 * blocks)) * sg::variable<"readout">(readout));
    return sg::segment_sum(of_atoms, batch.molecule);
  }
};

}  // namespace examples
