// LAMMPS's Lennard-Jones benchmark, with only the energy written down, and the search for neighbours alone.
#include <segue/neighbours.hpp>

#include "programs/fluid.hpp"

using namespace bench;

namespace {

// As driver/melt.py has them.
struct Settings {
  double box, cutoff, skin, time_step;
  int steps, steps_per_list;

  auto cell() const { return sg::full<double>(sg::shape(3), box); }
};

Settings load_settings(const Problem& problem) {
  const auto values = problem.inputs.at("settings").values<double>();
  return {values[0], values[1], values[2], values[3], static_cast<int>(values[4]), static_cast<int>(values[5])};
}

auto list_pairs(const Triples& x, const Settings& settings) {
  return sg::radius_pairs(x, settings.cutoff + settings.skin, sg::periodic(settings.cell()), sg::each_pair_once);
}

// Gives the first and the last potential energy of an atom.
Calls melt(const Problem& problem) {
  const Settings settings = load_settings(problem);
  const auto pair_energy = [limit = settings.cutoff * settings.cutoff](auto d) {
    const auto r2 = sg::sum(d * d);
    const auto s6 = 1.0 / (r2 * r2 * r2);
    return sg::where(r2 < limit, 4.0 * s6 * (s6 - 1.0), 0.0);
  };
  return on_ids([=, start = load_triples(problem, "x"), velocities = load_triples(problem, "v")] {
    const Triples x = sg::eval(start);
    const Triples v = sg::eval(velocities);
    auto pairs = list_pairs(x, settings);
    const auto energy = [&] { return sg::sum(sg::rowwise(pair_energy, pairs.separations(sg::variable<"x">(x)))); };
    const auto mean_energy = [&] { return sg::eval(energy() / static_cast<double>(x.extent(0))); };
    const auto first_energy = mean_energy();
    const Triples forces = sg::eval(sg::vjp<"x">(energy(), -1.0));
    for (int step = 1; step <= settings.steps; ++step) {
      sg::accumulate(v, settings.time_step / 2 * forces);
      sg::accumulate(x, settings.time_step * v);
      if (step % settings.steps_per_list == 0) {
        // As in LAMMPS, the new list takes the old one's memory.
        pairs = {};
        pairs = list_pairs(x, settings);
      }
      sg::assign(forces, sg::vjp<"x">(energy(), -1.0));
      sg::accumulate(v, settings.time_step / 2 * forces);
    }
    return std::tuple(first_energy, mean_energy());
  });
}

template <class Search>
Calls counting_pairs(const Search& search) {
  const auto describe = [](const auto& pairs) { return std::vector{output_of(sg::scalar(pairs.count()))}; };
  return {{"ids", timed(search, describe)}};
}

Calls periodic_pairs(const Problem& problem) {
  return counting_pairs(
      [x = load_triples(problem, "x"), settings = load_settings(problem)] { return list_pairs(x, settings); });
}

Calls open_pairs(const Problem& problem) {
  return counting_pairs([x = load_triples(problem, "x"), cutoff = problem.inputs.at("cutoff").values<double>()[0]] {
    return sg::radius_pairs(x, cutoff, sg::each_pair_once);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv, {{"melt", &melt}, {"periodic_pairs", &periodic_pairs}, {"open_pairs", &open_pairs}});
}
