// Recovers the epsilon and sigma of a Lennard-Jones potential from the forces on some atoms. The forces are a gradient
// of the energy, so the gradient of their error is a second derivative.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <segue/segue.hpp>
#include <span>
#include <vector>

#include "atoms.hpp"
#include "program.hpp"
#include "random.hpp"

namespace {

struct Parameters {
  double eps, sigma;

  Parameters operator+(const Parameters& other) const { return {eps + other.eps, sigma + other.sigma}; }
  Parameters operator-(const Parameters& other) const { return {eps - other.eps, sigma - other.sigma}; }
  Parameters operator*(double factor) const { return {eps * factor, sigma * factor}; }
  double dot(const Parameters& other) const { return eps * other.eps + sigma * other.sigma; }
  double length() const { return std::hypot(eps, sigma); }
};

constexpr Parameters truth{0.8, 1.1};
constexpr Parameters first_guess{1, 1};
constexpr double cutoff = 2.5;
constexpr double longest_step = 0.05;
constexpr double flat_enough = 1e-7;
constexpr int max_steps = 50;

auto forces(const sg::Context<>& context, const examples::Atoms& atoms, const examples::Pairs& pairs,
            const Parameters& parameters) {
  const auto stored = [&](double value) { return sg::eval(context, sg::full(sg::shape(), value)); };
  const auto eps = sg::variable<"eps">(stored(parameters.eps));
  const auto sigma = sg::variable<"sigma">(stored(parameters.sigma));
  const auto d = pairs.separations(sg::variable<"x">(atoms.positions));

  const auto s6 = sg::pow(sg::square(sigma) / sg::sum<1>(sg::square(d)), 3);
  const auto energy = sg::sum(4.0 * eps * s6 * (s6 - 1.0));
  return sg::vjp<"x">(energy, -1.0);
}

/// A step, and the change in the gradient over it.
struct Secant {
  Parameters step, change;

  double curvature() const { return step.dot(change); }
};

/// BFGS's estimate of the inverse Hessian, times `v`.
Parameters divide_by_hessian(const Parameters& v, std::span<const Secant> history) {
  if (history.empty()) return v;
  const Secant& last = history.back();
  const double along = last.step.dot(v) / last.curvature();
  const Parameters rest = divide_by_hessian(v - last.change * along, history.first(history.size() - 1));
  return rest + last.step * (along - last.change.dot(rest) / last.curvature());
}

/// BFGS, since the loss is a narrow valley down which plain gradient descent crawls.
Parameters minimise(const auto& gradient_at, Parameters point) {
  Parameters gradient = gradient_at(point);
  std::vector<Secant> history;
  for (int number = 1; number <= max_steps && gradient.length() > flat_enough; ++number) {
    const Parameters uphill = divide_by_hessian(gradient, history);
    const Parameters step = uphill * -std::min(1.0, longest_step / uphill.length());
    point = point + step;
    const Parameters next_gradient = gradient_at(point);
    const Secant secant{step, next_gradient - gradient};
    // Negative curvature would turn later steps uphill.
    if (secant.curvature() > 0) history.push_back(secant);
    gradient = next_gradient;
    std::cout << "step " << std::setw(2) << number << "  epsilon " << point.eps << "  sigma " << point.sigma << '\n';
  }
  return point;
}

void fit_potential(const examples::Arguments& arguments) {
  examples::require(arguments.empty(), "usage: fit_potential");
  examples::Random random(1);
  const examples::Atoms atoms = examples::make_lattice(random);
  const examples::Pairs pairs = examples::pairs_within(atoms, cutoff);
  const sg::Context context;
  const auto target = sg::eval(context, forces(context, atoms, pairs, truth));

  const auto gradient_at = [&](const Parameters& guess) {
    const examples::Region region("step");
    const auto loss = sg::mean(sg::square(forces(context, atoms, pairs, guess) - target));
    const auto [d_eps, d_sigma] = sg::eval(context, sg::vjp<"eps", "sigma">(loss, 1.0));
    return Parameters{sg::item(context, d_eps), sg::item(context, d_sigma)};
  };
  std::cout << atoms.count() << " atoms, " << pairs.count() << " pairs\n" << std::fixed << std::setprecision(6);
  const Parameters found = minimise(gradient_at, first_guess);
  examples::require((found - truth).length() < 1e-6, "the fit did not recover epsilon and sigma");
  std::cout << "recovered epsilon " << found.eps << " and sigma " << found.sigma << '\n';
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, fit_potential); }
