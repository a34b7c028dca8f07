#pragma once

#include <segue/graph/step.hpp>

namespace segue::detail {

/// The place of a step's rows from `row` on.
Place from_row(const Place& place, index_t row, const Step& step);

/// Copies some rows of a step to the start of `to`.
void copy_rows(const Step& step, const RowBlock& rows, const Place& from, const Place& to);

/// A `ReadInOrder` for a stored step, which touches no element that was not asked for.
void copy_wide_rows(const Step& step, IndexPointer order, index_t first, index_t count, void* to);

}  // namespace segue::detail
