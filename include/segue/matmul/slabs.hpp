#pragma once

// A matrix product on a device that has a BLAS. An operand that is not in memory is evaluated a slab of rows at a time.
// The library multiplies pieces of `block_entries` terms, and a kernel adds those up in `double` and runs the epilogue.
// The library knows of no failed check, so it writes a product of one piece in place only where that can do no harm.

#include <segue/functions/reducers.hpp>
#include <segue/kernels/device/map.hpp>
#include <segue/kernels/device/teams.hpp>
#include <segue/kernels/product.hpp>
#include <segue/matmul/in_memory.hpp>
#include <type_traits>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// The arguments of a strided batch of column-major products, `c = op(a) * op(b)`, in BLAS's own terms.
template <class T>
struct GemmBatch {
  struct Input {
    bool is_transposed;
    const T* data;
    index_t leading;
    index_t stride;
  };

  index_t m;
  index_t n;
  index_t k;
  Input a;
  Input b;
  /// Its matrices follow each other without gaps.
  T* c;
  index_t count;
};

/// For `reduce_items`. The one item is a slab, whose entries are its pieces. `Total` is a parameter because nvcc
/// rewrites a type that depends on none, such as `Sum<double>`, with the aliases by which a user first reached it.
template <class T, class Store, class Total = double>
struct AddPieces {
  using Totals = Array<Total, 1>;
  static constexpr int tile = 1;

  reducers::Sum<Total> reducer;
  const T* pieces;
  index_t count;
  index_t size;
  /// The sums of the slabs before this one.
  Total* earlier;
  bool is_first;
  bool is_last;
  index_t first_position;
  Store store_result;

  SEGUE_INLINE Span span(index_t /*item*/) const { return {0, count, true}; }

  SEGUE_INLINE Totals accumulate(const Span& span, int lane, int lanes, index_t i) const {
    Total total = 0;
    for (index_t piece = lane; piece < span.end; piece += lanes) total += static_cast<Total>(pieces[piece * size + i]);
    return {total};
  }

  SEGUE_INLINE void store(index_t /*item*/, const Span& /*span*/, index_t i, const Totals& totals) const {
    const Total total = is_first ? totals[0] : earlier[i] + totals[0];
    if (is_last) {
      store_result.template write<false>(first_position + i, Array<T, 1>{static_cast<T>(total)});
    } else {
      earlier[i] = total;
    }
  }
};

/// Where a library may write a whole product in row-major order, or null.
template <class T>
struct Landing {
  T* data = nullptr;
  /// Whether the epilogue has still to run, in place.
  bool has_epilogue = false;
};

template <class Space, class T>
Landing<T> landing_of(const DeviceCall<Space>& /*call*/, const StoreResult<T>& store) {
  return {store.data};
}

template <class Space, class T, class E>
Landing<T> landing_of([[maybe_unused]] const DeviceCall<Space>& call,
                      [[maybe_unused]] const FinishResult<T, E>& store) {
  if constexpr (std::is_same_v<value_t<E>, T>) {
    constexpr bool has_epilogue = !std::is_same_v<E, Handed<T, E::rank>>;
    const auto& [source, extents, target] = store.epilogue;
    // An epilogue may read the user's output, and a failed check must leave it as it is.
    const bool is_free = !call.protects_output() || (!has_epilogue && !call.has_checks());
    if (is_free && target.rows == nullptr && is_row_major(target.strides, extents)) return {target.data, has_epilogue};
  }
  return {};
}

template <class Space, class T, class Gemm>
class SlabProduct {
 public:
  /// A slab, and its pieces, take about `slab_elements` each.
  SlabProduct(DeviceCall<Space>& call, const char* name, const ProductSizes& product, const Gemm& gemm,
              index_t slab_elements)
      : call_(call), name_(name), product_(product), gemm_(gemm) {
    const index_t k = product.a_width;
    const index_t m = product.b_width;
    const index_t entries = larger(product.grouping.entries, 1);
    if (product.form == ProductForm::by_rows) {
      slab_ = smaller(larger(slab_elements / larger(larger(k, pieces_in(k) * m), 1), 1), entries);
      piece_elements_ = slab_ * pieces_in(k) * m;
    } else {
      slab_ = smaller(larger(slab_elements / larger(block_entries * larger(k, m), k * m), 1) * block_entries, entries);
      piece_elements_ = pieces_in(slab_) * k * m;
      if (slab_ < entries) totals_ = call.template scratch<double>("product_totals", k, m).data;
    }
  }

  /// `b` has rank 3 in the form `by_rows`. Segment `s` has the entries from `offsets[s]` up to the next offset, and
  /// those after the last have been dropped.
  template <ProductForm Form, class A, class B, class Store>
  void run(const A& a, const B& b, const std::vector<index_t>& offsets, const Store& store) {
    const index_t k = product_.a_width;
    const index_t m = product_.b_width;
    const Landing<T> landing = pieces_in(Form == ProductForm::by_rows ? k : product_.grouping.entries) == 1
                                   ? landing_of(call_, store)
                                   : Landing<T>{};
    T* const temporary =
        landing.data == nullptr ? call_.template scratch<T>("product_pieces", piece_elements_).data : nullptr;
    // The pieces of the part of the result from the position `first` on.
    const auto pieces_at = [&](index_t first) { return landing.data != nullptr ? landing.data + first : temporary; };
    const auto add_pieces = [&](index_t count, index_t size, bool is_first, bool is_last, index_t first) {
      if (count == 1 && landing.data != nullptr && !landing.has_epilogue) return;
      reduce_items(
          call_, name_,
          AddPieces<T, Store>{{}, pieces_at(first), count, size, totals_, is_first, is_last, first, store},
          {.items = 1, .row_tiles = size, .length = count, .row_bytes = size * index_t{sizeof(T)}, .are_few = true});
    };
    for (std::size_t number = 0; number + 1 < offsets.size(); ++number) {
      const auto segment = static_cast<index_t>(number);
      const Range entries{offsets[number], offsets[number + 1] - offsets[number]};
      if constexpr (Form == ProductForm::by_rows) {
        const Lines<T> matrix =
            read(arranged<2, no_axis, 0, 1>(Sliced<0, B>{{}, b, segment, 0}), {0, k}, m, b_slab_, k);
        for_each_part(entries, slab_, [&](const Range& rows) {
          multiply(read(a, rows, k, a_slab_, slab_), matrix, rows.count, k, pieces_at(rows.first * m));
          add_pieces(pieces_in(k), rows.count * m, true, true, rows.first * m);
        });
      } else {
        if (entries.count == 0) add_pieces(0, k * m, true, true, segment * k * m);
        for_each_part(entries, slab_, [&](const Range& rows) {
          const Lines<T> left = read(a, rows, k, a_slab_, slab_).transposed();
          multiply(left, read(b, rows, m, b_slab_, slab_), k, rows.count, pieces_at(segment * k * m));
          add_pieces(pieces_in(rows.count), k * m, rows.first == entries.first, rows.end() == entries.end(),
                     segment * k * m);
        });
      }
    }
    if constexpr (Form == ProductForm::by_rows)
      add_pieces(0, (product_.grouping.entries - offsets.back()) * m, true, true, offsets.back() * m);
  }

 private:
  static index_t pieces_in(index_t terms) { return ceil_div(terms, block_entries); }

  /// Some rows, where they lie or else in `slab`, which gets room for `capacity` of them when it is first needed.
  template <class E>
  Lines<T> read(const E& matrix, const Range& rows, index_t width, T*& slab, index_t capacity) {
    const Sliced<0, E> part{{}, matrix, rows.first, 1};
    if constexpr (is_in_memory<E>) {
      const Strided<T, 2> tensor = as_strided(part);
      const Lines<T> in_place = as_lines(tensor.data, rows.count, width, tensor.strides[0], tensor.strides[1]);
      if (in_place.data != nullptr) return in_place;
    }
    if (slab == nullptr) slab = call_.template scratch<T>("product_slab", capacity, width).data;
    const Index<2> extents{rows.count, width};
    run_map(call_, {name_, "a slab of an operand"}, assignment(part, extents, row_major_target(slab, extents)));
    return {slab, width, true};
  }

  /// A row-major product is the column-major one of the transposes, in the other order.
  void multiply(const Lines<T>& left, const Lines<T>& right, index_t rows, index_t inner, T* pieces) {
    const auto batch = [&](index_t first_piece, index_t count, index_t terms) {
      if (count == 0 || terms == 0 || !call_.will_run({name_, "the library's matrix product"})) return;
      const auto input = [&](const Lines<T>& lines, bool has_terms_in_a_line) {
        const index_t stride = block_entries * (has_terms_in_a_line ? 1 : lines.step);
        return typename GemmBatch<T>::Input{!lines.are_rows, lines.data + first_piece * stride, lines.step, stride};
      };
      gemm_(GemmBatch<T>{product_.b_width, rows, terms, input(right, !right.are_rows), input(left, left.are_rows),
                         pieces + first_piece * rows * product_.b_width, count});
    };
    batch(0, inner / block_entries, block_entries);
    batch(inner / block_entries, 1, inner % block_entries);
  }

  DeviceCall<Space>& call_;
  const char* name_;
  ProductSizes product_;
  Gemm gemm_;
  index_t slab_ = 1;
  index_t piece_elements_ = 0;
  // A device's call keeps its temporaries to its end.
  double* totals_ = nullptr;
  T* a_slab_ = nullptr;
  T* b_slab_ = nullptr;
};

}  // namespace segue::detail::inline SEGUE_TARGET
