#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <utility>
#include <vector>

#include "../examples/neighbours.hpp"

TEST_CASE("The examples' cells find the same pairs as trying them all") {
  const auto listed = [](const examples::AtomPairs& pairs) {
    auto numbers = sg::to_vector(pairs.i * 1000 + pairs.j);
    std::ranges::sort(numbers);
    return numbers;
  };
  examples::Random random(261);
  // The last has more cells than atoms.
  for (const auto& [count, reach] :
       std::vector<std::pair<int, double>>{{1, 2}, {40, 6}, {40, 4}, {90, 3}, {300, 1.9}, {300, 1}}) {
    CAPTURE(count, reach);
    const examples::Atoms atoms{examples::upload_vectors(random.values<double>(3 * count, -15, 25)), 10};
    CHECK(listed(examples::pairs_within(atoms, reach)) == listed(examples::pairs_by_trying_all(atoms, reach)));
  }
}
