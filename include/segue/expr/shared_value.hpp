#pragma once

#include <cstddef>
#include <segue/core/array.hpp>
#include <segue/core/function_ref.hpp>
#include <segue/core/index_pointer.hpp>
#include <segue/expr/outline.hpp>

namespace segue::detail {

/// A last axis up to this length would leave lanes of a pack empty, so they lie across the rows instead.
inline constexpr int max_narrow_axis = 7;

/// Names a value of a graph for the gradients that are being taken. A tensor or a scalar has none.
enum class VertexId : std::size_t { none };

/// How a kernel gets a value of a graph.
enum class Read { whole, in_blocks };

/// Elements in memory, of a type and rank that its user knows.
struct Place {
  void* data = nullptr;
  Index<max_rank> strides{};
  /// A scalar that the host holds, even where the call runs on a device.
  bool is_on_host = false;
};

/// Copies `count` elements, from the row-major position `first` on. With an `order`, row `i` stands for row `order[i]`.
using ReadInOrder = FunctionRef<void(IndexPointer order, index_t first, index_t count, void* to)>;

/// What lowering sees of a value of a graph, which several operations may use.
class SharedValue {
 public:
  virtual ~SharedValue() = default;

  /// Computes all of it, unless that has been done.
  virtual Place stored() = 0;

  virtual bool is_in_memory() const = 0;

  /// Computes it straight into row-major memory. Returns false if it is already somewhere else.
  virtual bool try_store_into(void* data) = 0;

  /// Calls `use` with a way to compute it a block at a time, from any thread of the host.
  virtual void read_in_blocks(FunctionRef<void(ReadInOrder)> use) = 0;

  /// With no data unless it is one of the user's tensors.
  virtual Footprint footprint() const = 0;
};

}  // namespace segue::detail
