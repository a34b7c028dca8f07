#pragma once

// segue's results from a file that is compiled with -ffast-math, for a file that is compiled without.

#include <map>
#include <string>
#include <vector>

namespace fast_math {

/// False where the file is compiled as icpx does by default, which reorders arithmetic but allows for infinities.
bool has_all_of_the_flag();

template <class T>
using Results = std::map<std::string, std::vector<T>>;

/// Each element-wise function of `a`, or of `a` and `b`, by name. `T` is `float` or `double`.
template <class T>
Results<T> functions_of(const std::vector<T>& a, const std::vector<T>& b);

/// Each reduction of `values` by sorted `ids`, and some of their gradients, by name.
template <class T>
Results<T> reductions_of(const std::vector<T>& values, const std::vector<int>& ids, int segments);

/// The gradient of each segment's largest `tanh(log1p(exp(x)))` by a shift that is added to it.
template <class T>
std::vector<T> winners_of(const std::vector<T>& values, const std::vector<int>& ids, int segments);

/// The gradient of `exp(-norm(p)^2)` for each point `p` of the plane, plus that of `sqrt(p[0] * p[1])` where it is
/// real.
std::vector<double> slopes_of(const std::vector<double>& points);

template <class T>
std::vector<T> histogram_of(const std::vector<T>& samples, double low, double high, int bins);

}  // namespace fast_math
