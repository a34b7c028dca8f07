#pragma once

#include <segue/kernels/host/tasks.hpp>

namespace segue::detail {

/// Writes the elements `[first, first + count)` of something to the start of `block`.
using FillBlock = FunctionRef<void(index_t first, index_t count, void* block)>;

/// Fills `to` with `count` elements, by non-temporal stores.
///
/// An ordinary store has to take its line back from the core that read it last. If the two share no cache, that makes
/// it several times slower to refill a buffer that another rank has just read. Between such cores this saves a sixth
/// of a graph layer's time, and between cores that share a cache it costs 5%.
void fill_uncached(HostCall& call, const Label& label, void* to, index_t count, index_t element_bytes, FillBlock fill);

}  // namespace segue::detail
