#pragma once

#include <mpi.h>

#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <segue/core/function_ref.hpp>
#include <segue/core/index.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace segue {
namespace mpi {

struct Options {
  /// Whether the MPI library takes pointers to device memory. Otherwise device data is staged through the host.
  bool device_pointers = false;
  /// Longer messages travel in parts. The same on every rank.
  int max_message_bytes = std::numeric_limits<int>::max();
  /// A gather packs and sends its rows in rounds, of about this much times the number of other ranks. The same on every
  /// rank.
  index_t round_bytes = index_t{1} << 20U;
};

}  // namespace mpi

namespace detail {

/// What a rank believes that all are doing.
struct Collective {
  const char* operation;
  /// The route's number, from 1, or 0 for none.
  index_t route = 0;
  /// The types and extents that must be the same everywhere, in words.
  std::string operands = {};  // NOLINT(readability-redundant-string-init): lets an initialiser leave it out.
  /// Whether the work calls a function of the user's. A rank then keeps an exception that is not one of segue's.
  bool runs_users_code = false;
};

/// A duplicate of the user's communicator.
class Channel {
 public:
  Channel(MPI_Comm comm, const mpi::Options& options);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  const mpi::Options& options() const { return options_; }
  index_t next_rows_number() { return ++rows_; }
  index_t next_route_number() { return ++routes_; }

  /// Runs `work`, and throws on every rank if it threw on one or if the ranks differ about `call`. Every operation
  /// communicates through this first, so a rank that has failed meets the others whichever of them they have entered.
  /// Within the work of a channel with the same ranks, they meet on that one, where a rank that has failed is waiting.
  void agree(const Collective& call, FunctionRef<void()> work) const;

  /// The same, for work that gives a value.
  template <class Work>
  auto agreed(const Collective& call, const Work& work) const {
    if constexpr (std::is_void_v<decltype(work())>) {
      agree(call, work);
    } else {
      std::optional<std::remove_cvref_t<decltype(work())>> result;
      agree(call, [&] { result.emplace(work()); });
      return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access): `agree` has thrown otherwise.
    }
  }

  /// The channel whose `agree` this thread is in, if it has the ranks of `comm` in their order.
  static const Channel* leader_for(MPI_Comm comm);

  /// Returns `work()`, for a step before an operation's first `agree`. It communicates only if `work` throws, and then
  /// meets the other ranks in that `agree`.
  template <class Work>
  auto prepared(const char* operation, const Work& work) const {
    try {
      return work();
    } catch (...) {
      agree({operation}, [] { throw; });
      throw;
    }
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  mpi::Options options_;
  index_t rows_ = 0;
  index_t routes_ = 0;
  /// How many calls of `agree` are running their work. `together` and a gradient have one within another.
  mutable index_t depth_ = 0;
  /// What the latest inner `agree` threw. All ranks have heard of it, so the outer one lets it pass.
  mutable std::exception_ptr inner_verdict_;
};

/// Throws for an MPI error code, which only comes back if the user's communicator has `MPI_ERRORS_RETURN`.
void require_success(int code);

}  // namespace detail

namespace mpi {

/// A handle on a duplicate of an `MPI_Comm`, so that segue's messages never meet the program's. An `MPI_Comm` converts
/// to it. It may outlive the original, and `MPI_Finalize`.
class Communicator {
 public:
  Communicator(MPI_Comm comm, const Options& options = {});

  int rank() const { return channel_->rank(); }
  int size() const { return channel_->size(); }

  /// Returns `work()`, or throws on every rank if it threw on any. `work` may make segue's collective calls on
  /// communicators of the same ranks, but no others.
  template <class Work>
  auto together(const Work& work) const {
    return channel_->agreed({"mpi::together"}, work);
  }

  /// For segue's own use.
  detail::Channel& channel() const { return *channel_; }
  const std::shared_ptr<detail::Channel>& shared_channel() const { return channel_; }

 private:
  std::shared_ptr<detail::Channel> channel_;
};

}  // namespace mpi
}  // namespace segue
