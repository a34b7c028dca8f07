// A vector times the Hessian of an elastic energy that is a function of one element.
#include "programs/element_energy.hpp"

using namespace bench;

namespace {

Calls element_hessian(const Problem& problem) { return hessian_product_of(problem, energy_by_rowwise); }

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"element_hessian", &element_hessian}}); }
