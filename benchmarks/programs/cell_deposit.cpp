// Spreads each particle over the cells of a periodic grid.
#include "programs/cloud_in_cell.hpp"
#include "worker/segue_side.hpp"
#include "worker/views.hpp"

using namespace bench;

namespace {

Calls cell_deposit(const Problem& problem) {
  const auto positions = load_view<Positions>(problem, "positions");
  const auto side = static_cast<std::int32_t>(problem.size);
  return on_ids([=] {
    return sg::eval(
        sg::unsorted_segment_sum(corner_weights(positions, side), corner_cells(positions, side), side * side * side));
  });
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"cell_deposit", &cell_deposit}}); }
