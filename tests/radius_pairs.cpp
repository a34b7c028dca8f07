#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <segue/neighbours.hpp>
#include <tuple>
#include <vector>

#include "plain/pairs.hpp"
#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"

namespace radius_pairs_test {
namespace {

namespace sg = segue;
using plain::Pair;
using plain::Point;
using plain::Space;
using support::equals;
using support::is_close;
using support::throws;
using support::Verdict;

template <class T, int D>
auto rows_of(const std::vector<Point>& points) {
  std::vector<T> values;
  for (const Point& point : points) {
    for (std::size_t k = 0; k < D; ++k) values.push_back(static_cast<T>(point.at(k)));
  }
  return support::tensor_of(values, sg::shape(points.size(), sg::fixed<D>));
}

template <class T, int D, class... Options>
auto search(const Space& space, double cutoff, const Options&... options) {
  const auto x = rows_of<T, D>(space.points);
  const auto in_space = [&](const auto&... more) {
    if (space.lattice.empty()) return sg::radius_pairs(x, cutoff, options..., more...);
    return sg::radius_pairs(x, cutoff, options..., more..., sg::periodic(rows_of<T, D>(space.lattice)));
  };
  if (space.molecules.empty()) return in_space();
  return in_space(sg::within(sg::unsorted_segments(support::vector_of(space.molecules), 5, sg::on_bad_index::drop)));
}

template <int D, class Pairs, class E>
std::vector<Pair> listed(const Pairs& pairs, const E& separations) {
  const auto i = sg::to_vector(pairs.i.ids());
  const auto j = sg::to_vector(pairs.j);
  const auto d = sg::to_vector(separations);
  std::vector<Pair> all(i.size());
  for (std::size_t pair = 0; pair < all.size(); ++pair) {
    all[pair] = {i[pair], j[pair], {}};
    for (std::size_t k = 0; k < D; ++k) all[pair].separation.at(k) = d[pair * D + k];
  }
  return all;
}

Verdict same_pairs(std::vector<Pair> found, std::vector<Pair> wanted, double tolerance) {
  if (found.size() != wanted.size())
    return {std::to_string(found.size()) + " pairs, expected " + std::to_string(wanted.size())};
  // No two images of a pair lie equally far along this direction.
  const auto key = [](const Pair& pair) {
    const auto& [x, y, z] = pair.separation;
    return std::tuple(pair.i, pair.j, x + std::numbers::pi * y + std::numbers::e * z);
  };
  std::ranges::sort(found, {}, key);
  std::ranges::sort(wanted, {}, key);
  const auto [a, b] = std::ranges::mismatch(found, wanted, [&](const Pair& one, const Pair& other) {
    const auto is_near = [&](double p, double q) { return std::abs(p - q) <= tolerance; };
    return one.i == other.i && one.j == other.j && std::ranges::equal(one.separation, other.separation, is_near);
  });
  return {a == found.end() ? "" : "the pair " + std::to_string(b->i) + ", " + std::to_string(b->j) + " differs"};
}

template <class T, int D>
void check_space(const Space& space, double cutoff, double tolerance = sizeof(T) == 4 ? 1e-4 : 1e-11) {
  CAPTURE(D, space.points.size(), space.lattice, cutoff);
  const auto x = rows_of<T, D>(space.points);
  const std::vector<Pair> wanted = plain::close_pairs(space, cutoff);

  const auto pairs = search<T, D>(space, cutoff);
  const std::vector<Pair> found = listed<D>(pairs, pairs.separations(x));
  CHECK(pairs.count() == std::ssize(wanted));
  CHECK(pairs.i.segment_count() == x.extent(0));
  CHECK(std::ranges::is_sorted(found, {}, &Pair::i));
  CHECK(same_pairs(found, wanted, tolerance));
  if (!space.lattice.empty())
    CHECK(same_pairs(listed<D>(pairs, pairs.separations(x, rows_of<T, D>(space.lattice))), wanted, tolerance));

  const auto half = search<T, D>(space, cutoff, sg::each_pair_once);
  std::vector<Pair> both_ways;
  for (const Pair& pair : listed<D>(half, half.separations(x))) {
    const auto& [a, b, c] = pair.separation;
    both_ways.insert(both_ways.end(), {pair, {pair.j, pair.i, {-a, -b, -c}}});
  }
  CHECK(same_pairs(both_ways, wanted, tolerance));
}

/// A multiple of 2^-10, so that the sums of a few are exact in `float` too.
double draw(support::Random& random, double low, double high) {
  return std::round(random.reals<double>(1, low, high)[0] * 1024) / 1024;
}

std::vector<Point> cloud(support::Random& random, sg::index_t count, std::size_t dimensions, double low, double high) {
  std::vector<Point> points(static_cast<std::size_t>(count));
  for (Point& point : points) std::generate_n(point.begin(), dimensions, [&] { return draw(random, low, high); });
  return points;
}

template <class T, int D>
void check_seeded_spaces() {
  support::Random random(270 + D);
  for (int trial = 0; trial < 24; ++trial) {
    const bool is_periodic = trial % 4 != 0;
    const bool is_small = trial % 4 == 1;
    const double side = is_small ? 0.75 : 4.5;
    const double outside = trial % 3 == 0 ? side : 0;
    Space space{cloud(random, random.below(is_small ? 5 : 50), D, -outside, side + outside), {}, is_small ? 9 : 5, {}};
    if (is_periodic) {
      space.lattice = cloud(random, D, D, trial % 4 == 2 ? 0 : -side / 6, trial % 4 == 2 ? 0 : side / 6);
      for (std::size_t k = 0; k < D; ++k) space.lattice[k].at(k) = draw(random, side, 1.3 * side);
      // Trying every image of many points takes too long.
      if (D == 3) space.points.resize(std::min<std::size_t>(space.points.size(), 20));
    }
    if (trial % 5 == 0) {
      space.molecules = random.ids<int>(std::ssize(space.points), 4);
      for (int& molecule : space.molecules) --molecule;
    }
    check_space<T, D>(space, draw(random, 0.5, 1.6) + 0x1p-13);
  }
}

TEST_CASE("radius_pairs agrees with trying every pair and image") {
  check_seeded_spaces<double, 1>();
  check_seeded_spaces<float, 2>();
  check_seeded_spaces<double, 3>();
}

TEST_CASE("radius_pairs takes enough points for threads, and for a table of shifts") {
  support::Random random(271);
  const Space space{cloud(random, 600, 3, 0, 6), {{6, 0, 0}, {0.5, 6, 0}, {0, -0.5, 6}}, 1, {}};
  check_space<double, 3>(space, 1.3001);
}

TEST_CASE("radius_pairs takes no points, points in one place, and distances that equal the cutoff") {
  const std::vector<Point> unit_cube{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  check_space<double, 3>({}, 1);
  check_space<double, 3>({{}, unit_cube, 0, {}}, 1);
  check_space<double, 3>({std::vector<Point>(70, {0.5, 0.5, 0.5}), {}, 0, {}}, 1e-30);
  check_space<double, 3>({std::vector<Point>(9, {1, 0, -1}), unit_cube, 2, {}}, 1.5);
  check_space<double, 3>({{{0, 0, 0}, {0.5, 0, 0}, {0, 1, 0}}, unit_cube, 3, {}}, 1);
  check_space<double, 1>({{{-2}, {-1}, {0}, {1}, {1.5}}, {}, 0, {}}, 1);
}

TEST_CASE("radius_pairs takes clusters that are far apart, at any scale") {
  support::Random random(272);
  Space space;
  for (const double centre : {0.0, 1e6, -1e12, 0x1p52, 0x1p53, 1e300, -std::numeric_limits<double>::max()}) {
    for (const auto& [x, y, z] : cloud(random, 12, 3, -2, 2))
      space.points.push_back({centre + x, y - centre, centre + z});
  }
  check_space<double, 3>(space, 1.5001);

  for (const double scale : {0x1p-700, 0x1p700}) {
    Space scaled{cloud(random, 20, 3, 0, 3), {{3 * scale, 0, 0}, {0, 3 * scale, 0}, {0, 0, 3 * scale}}, 1, {}};
    for (Point& point : scaled.points) point = {point[0] * scale, point[1] * scale, point[2] * scale};
    check_space<double, 3>(scaled, 1.2001 * scale, 1e-12 * scale);
  }
  // A slab, whose last side stands for no period.
  check_space<double, 3>({cloud(random, 30, 3, -2, 2), {{4, 0, 0}, {0, 4, 0}, {0, 0, 1e30}}, 1, {}}, 1.2001);
}

TEST_CASE("radius_pairs finds the same pairs in any basis of a lattice, and for points in any image") {
  support::Random random(273);
  Space space{cloud(random, 12, 3, 0, 2), {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}, 2, {}};
  const std::vector<Pair> wanted = plain::close_pairs(space, 2.2001);
  space.lattice = {{2, 0, 0}, {2e4, 2, 0}, {-6e3, 4e4, 2}};
  for (Point& point : space.points) point[1] += 2 * static_cast<double>(random.below(2'000'000) - 1'000'000);
  const auto pairs = search<double, 3>(space, 2.2001);
  const auto x = rows_of<double, 3>(space.points);
  CHECK(same_pairs(listed<3>(pairs, pairs.separations(x)), wanted, 0));
  CHECK(same_pairs(listed<3>(pairs, pairs.separations(x, rows_of<double, 3>(space.lattice))), wanted, 0));
}

TEST_CASE("radius_pairs refuses bad input at once") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<Point> two{{0, 0, 0}, {1, 1, 1}};
  const auto refuses = [](const Space& space, double cutoff, std::string_view why) {
    return throws<sg::Error>([&] { search<double, 3>(space, cutoff); }, {"radius_pairs", why});
  };
  for (const double bad : {infinity, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK(refuses({{{}, {0, bad, 0}, {bad, 0, 0}}, {}, 0, {}}, 1, "point 1 is not finite"));
    CHECK(refuses({two, {{1, 0, 0}, {0, bad, 0}, {0, 0, 1}}, 0, {}}, 1, "cell must be finite"));
    CHECK(refuses({two, {}, 0, {}}, bad, "cutoff must be positive and finite"));
  }
  CHECK(refuses({two, {}, 0, {}}, 0, "cutoff must be positive and finite"));
  CHECK(refuses({two, {{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}}, 0, {}}, 1, "cell has no volume"));
  CHECK(refuses({{{1e300, 0, 0}}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 0, {}}, 1, "cells from the origin"));
  CHECK(refuses({two, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 0, {}}, 1e3, "too large"));
  CHECK(refuses({two, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1e-12}}, 0, {}}, 0.5, "too large"));
#if defined(__OPTIMIZE__) && defined(SEGUE_SIMD_BYTES) && !defined(SEGUE_DETAIL_DEVICE_SCHEDULES_ON_HOST)
  // It counts up to the limit, which takes minutes without packs.
  CHECK(refuses({std::vector<Point>(1'000'000), {}, 0, {}}, 1, "too large"));
#endif
  CHECK(throws<sg::ShapeError>([&] { search<double, 3>({two, {}, 0, {0, 0, 0}}, 1); }, {"an entry for each point"}));
  CHECK(throws<sg::ShapeError>([&] { search<double, 3>({two, {{1, 0, 0}}, 0, {}}, 1); }, {"cell must be 3"}));

  const auto x = rows_of<double, 3>(two);
  const auto sides = support::vector_of<double>({1, -1, 1});
  CHECK(throws<sg::Error>([&] { sg::radius_pairs(x, 1, sg::periodic(sides)); }, {"negative side"}));
  CHECK(throws<sg::ShapeError>([&] { sg::RadiusPairs<double, 3>().separations(x); }, {"separations"}));
}

struct Bump {
  KOKKOS_FUNCTION auto operator()(const auto& d) const { return sg::exp(-sg::sum(d * d)); }
};

TEST_CASE("separations has two derivatives by the positions, and one by the cell") {
  support::Random random(274);
  const Space space{cloud(random, 14, 3, -1, 4), {{3, 0, 0}, {0.5, 3, 0}, {0, 1, 3}}, 0, {}};
  const auto x = rows_of<double, 3>(space.points);
  const auto cell = rows_of<double, 3>(space.lattice);
  const auto pairs = search<double, 3>(space, 1.9, sg::each_pair_once);
  const auto d = pairs.separations(sg::variable<"x">(x));
  const auto energy = sg::sum(sg::rowwise(Bump{}, d));
  CHECK(support::matches_differences(energy, x));
  CHECK(support::matches_differences(sg::vjp<"x">(energy, 1.0), x));
  CHECK(support::matches_differences(sg::segment_sum(sg::sum<1>(d * sg::sin(d)), pairs.i), x));
  CHECK(support::matches_differences(pairs.separations(x, sg::variable<"x">(cell)), cell));

  const std::string plan = sg::explain(sg::vjp<"x">(energy, 1.0));
  CHECK(support::occurrences(plan, "segue::check") + support::occurrences(plan, "segue::sort") == 0);
}

TEST_CASE("The gradient of separations adds each pair's row at one end, and takes it off at the other") {
  support::Random random(275);
  // The last has several private tables.
  for (const sg::index_t count : {0, 1, 2, 1500}) {
    const Space space{cloud(random, count, 2, 0, count > 2 ? 9 : 0.5), {}, 0, {}};
    const auto pairs = search<float, 2>(space, 1);
    const auto x = sg::variable<"x">(rows_of<float, 2>(space.points));
    const std::vector<float> upstream = random.whole_numbers<float>(2 * pairs.count());
    std::vector<float> wanted(2 * space.points.size());
    for (std::size_t at = 0; const Pair& pair : listed<2>(pairs, pairs.separations(x))) {
      for (std::size_t k = 0; k < 2; ++k, ++at) {
        wanted[2 * static_cast<std::size_t>(pair.j) + k] += upstream[at];
        wanted[2 * static_cast<std::size_t>(pair.i) + k] -= upstream[at];
      }
    }
    CHECK(
        equals(sg::vjp<"x">(pairs.separations(x), support::tensor_of(upstream, sg::shape(pairs.count(), sg::fixed<2>))),
               wanted));
  }
}

TEST_CASE("An Ewald sum gives rock salt's Madelung constant from its primitive cell") {
  using std::numbers::pi;
  constexpr double split = 2;
  constexpr double volume = 2;
  const auto ions = rows_of<double, 3>({{0, 0, 0}, {1, 0, 0}});
  const auto charges = support::vector_of<double>({1, -1});
  const auto pairs = sg::radius_pairs(ions, 3, sg::periodic(rows_of<double, 3>({{0, 1, 1}, {1, 0, 1}, {1, 1, 0}})));
  const auto r = sg::norm(pairs.separations(ions));
  const auto near = sg::gather(charges, pairs.i) * sg::gather(charges, pairs.j) * sg::erfc(split * r) / r;

  // The wave vectors are the images of one point in the reciprocal lattice.
  const auto origin = rows_of<double, 3>({{0, 0, 0}});
  const auto reciprocal = rows_of<double, 3>({{-pi, pi, pi}, {pi, -pi, pi}, {pi, pi, -pi}});
  const auto k = sg::eval(sg::radius_pairs(origin, 24, sg::periodic(reciprocal)).separations(origin));
  const auto k2 = sg::sum<1>(k * k);
  const auto far = sg::exp(-k2 / (4 * split * split)) / k2 * (2 - 2 * sg::cos(sg::select<1>(k, 0)));

  const double energy =
      sg::item(sg::sum(near)) / 2 + 2 * pi / volume * sg::item(sg::sum(far)) - 2 * split / std::sqrt(pi);
  CHECK(std::abs(energy + 1.747565) < 5e-7);
}

TEST_CASE("docs: neighbours") {
  auto positions = sg::tensor<double>({{0.5, 0}, {9.5, 0}, {5, 0}});
  auto cell = sg::tensor<double>({10, 10});
  auto pairs = sg::radius_pairs(positions, 2.5, sg::periodic(cell));  // i is {0, 1}, and j is {1, 0}
  auto d = pairs.separations(sg::variable<"x">(positions));           // {{-1, 0}, {1, 0}}
  auto forces = sg::vjp<"x">(sg::sum(d * d), -0.25);                  // {{-1, 0}, {1, 0}, {0, 0}}
  CHECK(equals(pairs.i.ids(), {0, 1}));
  CHECK(equals(pairs.j, {1, 0}));
  CHECK(equals(d, {-1, 0, 1, 0}));
  CHECK(equals(forces, {-1, 0, 1, 0, 0, 0}));
  CHECK(is_close(pairs.separations(positions, cell * 2), std::vector{-11., 0., 11., 0.}));
}

}  // namespace
}  // namespace radius_pairs_test
