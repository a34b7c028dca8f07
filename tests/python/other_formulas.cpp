// A second module for one process.

#include <segue/python.hpp>

NB_MODULE(other_formulas, m) {
  using Counts = segue::Tensor<int, segue::Shape<segue::dyn>>;
  segue::python::def<Counts>(m, "copy", [](const auto& x) { return x + 1; });
}
