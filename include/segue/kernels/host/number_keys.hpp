#pragma once

#include <optional>
#include <segue/kernels/host/source.hpp>
#include <segue/kernels/host/tasks.hpp>
#include <vector>

namespace segue::detail {

/// Finds the distinct keys by hashing, and writes each key's place among them to `numbers`. Returns them in ascending
/// order, or nothing if they are so many that a sort is the better way.
std::optional<std::vector<index_t>> number_few_keys(HostCall& call, const Source<index_t>& keys, index_t count,
                                                    bool are_unsigned, index_t* numbers);

}  // namespace segue::detail
