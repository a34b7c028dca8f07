#pragma once

#include <segue/kernels/host/tasks.hpp>

namespace segue::detail {

/// Writes the elements `[first, first + count)` of something to the start of `block`.
using FillBlock = FunctionRef<void(index_t first, index_t count, void* block)>;

/// Fills `to` with `count` elements, by stores that pass the caches by.
///
/// An ordinary store has to take its line back from the core that read it last. If the two share no cache, refilling a
/// buffer that another rank has just read takes three times as long as this does.
void fill_past_cache(HostCall& call, const Label& label, void* to, index_t count, index_t element_bytes,
                     FillBlock fill);

}  // namespace segue::detail
