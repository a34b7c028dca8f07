// The network of the example train_potential: its forces, and the gradients of their squared error by every weight.
#include "schnet.hpp"

#include <cstdint>
#include <string>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

examples::SchNet load_network(const Problem& problem) {
  return {load<float, 2>(problem, "embeddings"), load<float, 3>(problem, "filters"),
          load<float, 3>(problem, "matrices"), load<float, 2>(problem, "biases"), load<float, 1>(problem, "readout")};
}

auto load_vectors(const Problem& problem, const std::string& name) {
  const Input& input = problem.inputs.at(name);
  return sg::eval(sg::wrap(input.values<float>().data(), sg::shape(input.extents.front(), sg::fixed<3>)));
}

examples::Molecules load_molecules(const Problem& problem) {
  const auto positions = load_vectors(problem, "x");
  const auto plan = [&](const std::string& name, sg::index_t segments) {
    return sg::unsorted_segments(load<std::int32_t, 1>(problem, name), segments);
  };
  return {positions, plan("species", problem.inputs.at("embeddings").extents.front()), plan("molecule", problem.size),
          problem.inputs.at("cutoff").values<float>().front()};
}

Calls forces(const Problem& problem) {
  return {{"plan", timed([network = load_network(problem), batch = load_molecules(problem)] {
             return sg::eval(examples::forces_of(network.energies(batch)));
           })}};
}

Calls step(const Problem& problem) {
  const auto target = load_vectors(problem, "target");
  return {{"plan", timed([=, network = load_network(problem), batch = load_molecules(problem)] {
             const auto loss = sg::mean(sg::square(examples::forces_of(network.energies(batch)) - target));
             return sg::eval(examples::SchNet::gradients(loss));
           })}};
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv, {{"schnet_forces", &forces}, {"schnet_step", &step}});
}
