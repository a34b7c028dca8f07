// Interpolates a periodic grid at each particle.
#include "programs/cloud_in_cell.hpp"
#include "worker/segue_side.hpp"
#include "worker/views.hpp"

using namespace bench;

namespace {

Calls cell_gather(const Problem& problem) {
  const auto positions = load_view<Positions>(problem, "positions");
  const auto grid = load_view<Kokkos::View<double*>>(problem, "grid");
  const auto side = static_cast<std::int32_t>(problem.size);
  return on_ids([=] {
    return sg::eval(sg::sum<1>(sg::gather(grid, corner_cells(positions, side)) * corner_weights(positions, side)));
  });
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"cell_gather", &cell_gather}}); }
