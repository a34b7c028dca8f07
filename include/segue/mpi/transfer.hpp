#pragma once

// An exchange between tensors, through the host if MPI cannot read their memory.

#include <cstddef>
#include <segue/core/shape_algebra.hpp>
#include <segue/core/tensor.hpp>
#include <segue/kernels/runner.hpp>
#include <segue/mpi/exchange.hpp>
#include <string>
#include <utility>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// The shape of `count` rows like those of `node`.
auto with_rows(const auto& node, index_t count) { return replace_axes<0, 1>(node.shape(), shape(count)); }

/// Some rows of a row-major tensor, which they keep alive.
template <class AnyTensor>
AnyTensor rows_in(const AnyTensor& tensor, const Range& rows) {
  const Kokkos::pair<index_t, index_t> range(rows.first, rows.end());
  return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
    return AnyTensor(
        typename AnyTensor::view_type(Kokkos::subview(tensor.view(), range, (void(Axes), Kokkos::ALL)...)));
  }(std::make_integer_sequence<int, AnyTensor::rank - 1>{});
}

template <class AnyTensor>
index_t row_bytes_of(const AnyTensor& tensor) {
  return product(tensor.shape().extents(), 1) * index_t{sizeof(typename AnyTensor::value_type)};
}

template <class Space>
bool needs_staging(const Channel& channel) {
  return is_device<Space> && !channel.options().device_pointers;
}

/// Allocates when it is made, which is before the ranks agree to go on, so that `run` cannot fail on one alone.
template <class Space>
class Transfer {
 public:
  /// `from` and `to` are row-major tensors, which the caller keeps alive.
  template <class From, class To>
  Transfer(const Space& runner, const From& from, const To& to, bool is_staged)
      : from_(reinterpret_cast<const char*>(from.data()), bytes_of(from)),
        to_(reinterpret_cast<char*>(to.data()), bytes_of(to)),
        row_bytes_(row_bytes_of(from)),
        is_staged_(is_staged) {
    if (!is_staged) return;
    host_from_ = new_view<HostBytes>(runner, "mpi", "segue::mpi::staged", Index<1>{static_cast<index_t>(from_.size())});
    host_to_ = new_view<HostBytes>(runner, "mpi", "segue::mpi::staged", Index<1>{static_cast<index_t>(to_.size())});
  }

  void run(const Space& runner, const Channel& channel, const Pattern& pattern) const {
    if (!is_staged_) return exchange_rows(channel, pattern, row_bytes_, from_.data(), to_.data());
    copy_rows(runner, host_from_, from_, pattern.sent);
    exchange_rows(channel, pattern, row_bytes_, host_from_.data(), host_to_.data());
    copy_rows(runner, to_, host_to_, pattern.received);
  }

 private:
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;
  template <class Byte>
  using Bytes = Kokkos::View<Byte*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;

  template <class AnyTensor>
  static std::size_t bytes_of(const AnyTensor& tensor) {
    return static_cast<std::size_t>(tensor.size()) * sizeof(typename AnyTensor::value_type);
  }

  template <class To, class From>
  void copy_rows(const Space& runner, const To& to, const From& from, const std::vector<Range>& ranges) const {
    for (const Range& rows : joined(ranges)) {
      const Kokkos::pair<index_t, index_t> bytes(rows.first * row_bytes_, rows.end() * row_bytes_);
      Kokkos::deep_copy(runner.instance, Kokkos::subview(to, bytes), Kokkos::subview(from, bytes));
    }
    fence(runner.instance);
  }

  Bytes<const char> from_;
  Bytes<char> to_;
  HostBytes host_from_;
  HostBytes host_to_;
  index_t row_bytes_;
  bool is_staged_;
};

/// What must be the same on every rank about a tensor whose rows travel.
template <class T>
std::string describe_rows(Extents extents) {
  return std::string(element_name<T>()) + " rows of shape " + to_text(extents.subspan(1));
}

}  // namespace segue::detail::inline SEGUE_TARGET
