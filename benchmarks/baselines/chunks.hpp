// Gives each thread one run of consecutive entries, for loops that keep a private table.
#pragma once

#include <cstddef>

#include <Kokkos_Core.hpp>

namespace bench {

inline std::size_t chunk_count() { return static_cast<std::size_t>(Kokkos::DefaultExecutionSpace().concurrency()); }

// Calls body(chunk, begin, end).
template <class Body>
void for_each_chunk(std::size_t entries, const Body& body) {
  const std::size_t chunks = chunk_count();
  const Kokkos::RangePolicy<> one_each(0, chunks, Kokkos::ChunkSize(1));
  Kokkos::parallel_for("chunks", one_each, [&](std::size_t chunk) {
    body(chunk, entries * chunk / chunks, entries * (chunk + 1) / chunks);
  });
}

}  // namespace bench
