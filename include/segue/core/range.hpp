#pragma once

#include <segue/core/index.hpp>
#include <segue/core/macros.hpp>

namespace segue::detail {

struct Range {
  index_t first = 0;
  index_t count = 0;

  SEGUE_INLINE index_t end() const { return first + count; }
};

/// Cuts `whole` into parts of at most `limit`.
template <class F>
void for_each_part(const Range& whole, index_t limit, const F& f) {
  for (index_t done = 0; done < whole.count; done += limit)
    f(Range{whole.first + done, smaller(limit, whole.count - done)});
}

}  // namespace segue::detail
