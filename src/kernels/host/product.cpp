#include <algorithm>
#include <cstddef>
#include <functional>
#include <segue/kernels/host/product.hpp>
#include <segue/kernels/host/product_blocks.hpp>

namespace segue::detail {
namespace {

/// The library adds up `block_entries` terms at a time. This many of those sums may meet in the element's own type, and
/// stay within the promised error.
constexpr index_t max_narrow_inner = 32 * block_entries;

template <class T>
class BlockedProduct {
 public:
  BlockedProduct(const ProductSizes& product, const Factor<T>& a, const Factor<T>& b,
                 void (*add_product)(const BlockProduct<T>&), const Sink<T>& sink)
      : product_(product), a_(a), b_(b), add_product_(add_product), sink_(sink), cut_(product) {}

  void run(HostCall& call, const char* name) const {
    const index_t tasks = std::ssize(cut_.task_bounds) - 1;
    const index_t workers = smaller(call.workers(), larger(tasks, std::ssize(cut_.shared_tiles)));
    const index_t depth = smaller(cut_.inner, block_entries);
    const index_t a_size = in_lines(cut_.rows * depth);
    const index_t b_size = in_lines(depth * cut_.columns);
    const index_t tile_size = in_lines(cut_.rows * cut_.columns);
    const index_t own_size = 2 * a_size + 2 * b_size + tile_size;
    const Buffer<T> blocks = call.scratch<T>("product_blocks", workers, own_size);
    const index_t own_totals = cut_.inner > max_narrow_inner ? workers : 0;
    const Buffer<double> totals = call.scratch<double>("product_totals", cut_.slots + own_totals, tile_size);

    const auto workspace = [&](int worker) {
      T* const own = blocks.data + worker * own_size;
      return Workspace{own, own + a_size, own + 2 * a_size, own + 2 * a_size + b_size, own + 2 * (a_size + b_size)};
    };
    const auto slot = [&](index_t number) { return totals.data + number * tile_size; };
    call.run_tasks({name, "matrix product, a block at a time"}, tasks, [&](index_t task, int worker) {
      const auto* const bounds = cut_.task_bounds.data() + task;
      const Workspace own = workspace(worker);
      for (std::size_t number = bounds[0]; number < bounds[1]; ++number) {
        const ProductBlock& block = cut_.blocks[number];
        if (block.slot != ProductBlock::no_slot) {
          sum_widely(block, own, slot(block.slot));
        } else if (block.inner.count > max_narrow_inner) {
          sum_widely(block, own, slot(cut_.slots + worker));
          write_totals(block, own, slot(cut_.slots + worker));
        } else {
          write_tile(block, own);
        }
      }
    });
    call.run_tasks({"fold", "pieces of long sums"}, std::ssize(cut_.shared_tiles), [&](index_t task, int worker) {
      const auto& [tile, count] = cut_.shared_tiles[static_cast<std::size_t>(task)];
      double* const sums = slot(tile.slot);
      for (index_t i = 1; i < count; ++i)
        std::transform(sums, sums + size_of(tile), slot(tile.slot + i), sums, std::plus{});
      write_totals(tile, workspace(worker), sums);
    });
  }

 private:
  struct Workspace {
    T* a;
    T* packed_a;
    T* b;
    T* packed_b;
    T* tile;
  };

  static index_t in_lines(index_t elements) { return ceil_div(elements, 16) * 16; }
  static index_t size_of(const ProductBlock& block) { return block.rows.count * block.columns.count; }

  bool is_by_rows() const { return product_.form == ProductForm::by_rows; }
  bool are_rows_shuffled() const { return is_by_rows() && product_.grouping.order != nullptr; }

  /// Where a row of a tile begins in the result.
  index_t position_of(const ProductBlock& block, index_t row) const {
    row += block.rows.first;
    return (is_by_rows() ? product_.grouping.entry(row) : block.segment * product_.a_width + row) * product_.b_width +
           block.columns.first;
  }

  void write_tile(const ProductBlock& block, const Workspace& own) const {
    if (sink_.in_memory != nullptr && !are_rows_shuffled())
      return sum(block, block.inner, own, sink_.in_memory + position_of(block, 0), product_.b_width);
    sum(block, block.inner, own, own.tile, block.columns.count);
    hand_over(block, own.tile);
  }

  void sum_widely(const ProductBlock& block, const Workspace& own, double* totals) const {
    std::fill_n(totals, size_of(block), 0.0);
    for_each_part(block.inner, max_narrow_inner, [&](const Range& part) {
      sum(block, part, own, own.tile, block.columns.count);
      std::transform(totals, totals + size_of(block), own.tile, totals, std::plus{});
    });
  }

  void write_totals(const ProductBlock& block, const Workspace& own, const double* totals) const {
    std::transform(totals, totals + size_of(block), own.tile, [](double total) { return static_cast<T>(total); });
    hand_over(block, own.tile);
  }

  void hand_over(const ProductBlock& block, const T* tile) const {
    const bool is_one_run = !are_rows_shuffled() && block.columns.count == product_.b_width;
    const index_t length = is_one_run ? size_of(block) : block.columns.count;
    for (index_t row = 0; row < (is_one_run ? 1 : block.rows.count); ++row, tile += length) {
      if (sink_.in_memory != nullptr) {
        std::copy_n(tile, length, sink_.in_memory + position_of(block, row));
      } else {
        sink_.epilogue(position_of(block, row), length, tile);
      }
    }
  }

  /// Writes a tile's sums over `inner` to rows that lie `step` apart.
  void sum(const ProductBlock& block, const Range& inner, const Workspace& own, T* to, index_t step) const {
    const bool is_one_run = step == block.columns.count;
    for (index_t row = 0; row < (is_one_run ? 1 : block.rows.count); ++row)
      std::fill_n(to + row * step, is_one_run ? size_of(block) : block.columns.count, T{});
    const IndexPointer order = product_.grouping.order;
    for_each_part(inner, block_entries, [&](const Range& terms) {
      const Lines<T> a = is_by_rows() ? read(a_, product_.a_width, 0, order, block.rows, terms, own.a)
                                      : read(a_, product_.a_width, 0, order, terms, block.rows, own.a).transposed();
      const Lines<T> b = read(b_, product_.b_width, is_by_rows() ? block.segment : 0, is_by_rows() ? nullptr : order,
                              terms, block.columns, own.b);
      add_product_({block.rows.count, terms.count, block.columns.count, a, b, to, step, own.packed_a, own.packed_b});
    });
  }

  /// Part of one of a factor's matrices: where it lies if the library can take that, and otherwise in `buffer`. With an
  /// `order`, row `i` stands for row `order[i]`.
  Lines<T> read(const Factor<T>& factor, index_t width, index_t matrix, IndexPointer order, const Range& rows,
                const Range& columns, T* buffer) const {
    const auto row_at = [&](index_t i) { return order != nullptr ? order[rows.first + i] : rows.first + i; };
    if (factor.data != nullptr) {
      const auto line = [&](index_t i) {
        return factor.data + dot(Index<3>{matrix, row_at(i), columns.first}, factor.strides);
      };
      const index_t stride = factor.strides[2];
      const Lines<T> in_place = as_lines(line(0), rows.count, columns.count, factor.strides[1], stride);
      if (order == nullptr && in_place.data != nullptr) return in_place;
      for (index_t i = 0; i < rows.count; ++i) copy_line(line(i), stride, columns.count, buffer + i * columns.count);
    } else {
      const index_t rows_at_once = order == nullptr && columns.count == width ? rows.count : 1;
      for (index_t i = 0; i < rows.count; i += rows_at_once) {
        factor.source.evaluate((matrix * product_.a_width + row_at(i)) * width + columns.first,
                               rows_at_once * columns.count, buffer + i * columns.count);
      }
    }
    return {buffer, columns.count, true};
  }

  static void copy_line(const T* from, index_t stride, index_t count, T* to) {
    if (stride == 1) {
      std::copy_n(from, count, to);
    } else {
      for (index_t i = 0; i < count; ++i) to[i] = from[i * stride];
    }
  }

  ProductSizes product_;
  Factor<T> a_;
  Factor<T> b_;
  void (*add_product_)(const BlockProduct<T>&);
  Sink<T> sink_;
  ProductBlocks cut_;
};

}  // namespace

template <class T>
void multiply_in_blocks(HostCall& call, const char* name, const ProductSizes& product, const Factor<T>& a,
                        const Factor<T>& b, void (*add_product)(const BlockProduct<T>&), const Sink<T>& sink) {
  BlockedProduct<T>(product, a, b, add_product, sink).run(call, name);
}

template void multiply_in_blocks(HostCall&, const char*, const ProductSizes&, const Factor<float>&,
                                 const Factor<float>&, void (*)(const BlockProduct<float>&), const Sink<float>&);
template void multiply_in_blocks(HostCall&, const char*, const ProductSizes&, const Factor<double>&,
                                 const Factor<double>&, void (*)(const BlockProduct<double>&), const Sink<double>&);

}  // namespace segue::detail
