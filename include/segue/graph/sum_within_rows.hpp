#pragma once

#include <segue/expr/shared_value.hpp>

namespace segue::detail {

/// `sum_repeats`, with the same bits, for a block of rows of at most `block_entries` elements of `float` or `double`.
template <class T>
void sum_within_rows(const Place& from, const Index<max_rank>& whole, double start, const Place& to,
                     const Index<max_rank>& cells);

}  // namespace segue::detail
