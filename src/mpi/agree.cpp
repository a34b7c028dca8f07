// Makes one rank's failure every rank's.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <segue/core/error.hpp>
#include <segue/mpi/communicator.hpp>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

namespace segue::detail {
namespace {

/// An exception in a form that can travel.
struct Failure {
  enum class Kind : index_t { other, shape, index };

  Kind kind = Kind::other;
  std::string message;
  index_t position = 0;
  /// Whether `exception_for` gives back the type that was thrown.
  bool keeps_type = false;
};

Failure failure_for(const std::exception_ptr& thrown) {
  if (!thrown) return {};
  try {
    std::rethrow_exception(thrown);
  } catch (const IndexError& error) {
    return {Failure::Kind::index, error.what(), error.position(), typeid(error) == typeid(IndexError)};
  } catch (const ShapeError& error) {
    return {Failure::Kind::shape, error.what(), 0, typeid(error) == typeid(ShapeError)};
  } catch (const std::exception& error) {
    return {Failure::Kind::other, error.what(), 0, typeid(error) == typeid(Error)};
  } catch (...) {
    return {Failure::Kind::other, "an exception that is not a std::exception"};
  }
}

std::exception_ptr exception_for(const Failure& failure) {
  if (failure.kind == Failure::Kind::shape) return std::make_exception_ptr(ShapeError(failure.message));
  if (failure.kind == Failure::Kind::index)
    return std::make_exception_ptr(IndexError(failure.message, failure.position));
  return std::make_exception_ptr(Error(failure.message));
}

std::exception_ptr attempt(FunctionRef<void()> work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

std::string broadcast(const Channel& channel, int root, std::string text) {
  constexpr index_t longest = index_t{1} << 16U;
  auto length = static_cast<int>(smaller(std::ssize(text), longest));
  require_success(MPI_Bcast(&length, 1, MPI_INT, root, channel.comm()));
  text.resize(static_cast<std::size_t>(length));
  require_success(MPI_Bcast(text.data(), length, MPI_CHAR, root, channel.comm()));
  return text;
}

/// `failure` matters only on `culprit`.
Failure spread_failure(const Channel& channel, const char* operation, int culprit, const Failure& failure) {
  std::array<index_t, 2> numbers{static_cast<index_t>(failure.kind), failure.position};
  require_success(MPI_Bcast(numbers.data(), 2, MPI_INT64_T, culprit, channel.comm()));
  const std::string prefix = error_text(operation, "");
  const std::string cause = failure.message.substr(failure.message.starts_with(prefix) ? prefix.size() : 0);
  const std::string message = prefix + "on rank " + std::to_string(culprit) + ": " + cause;
  return {static_cast<Failure::Kind>(numbers[0]), broadcast(channel, culprit, message), numbers[1]};
}

/// FNV-1a. Unlike `std::hash`, it is the same in every process.
index_t fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01b3;
  return static_cast<index_t>(hash);
}

/// Blames the first rank whose `claim` is not the most common one.
Failure spread_dissent(const Channel& channel, const char* operation, Failure::Kind kind, const std::string& claim) {
  const index_t own = fingerprint(claim);
  std::vector<index_t> all(static_cast<std::size_t>(channel.size()));
  require_success(MPI_Allgather(&own, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, channel.comm()));
  std::vector<index_t> sorted = all;
  std::ranges::sort(sorted);
  const auto common =
      std::ranges::max_element(all, {}, [&](index_t value) { return std::ranges::equal_range(sorted, value).size(); });
  const auto odd = std::ranges::find_if(all, [&](index_t value) { return value != *common; });
  const auto quote = [&](auto position) {
    const auto rank = static_cast<int>(position - all.begin());
    return "rank " + std::to_string(rank) + " " + broadcast(channel, rank, claim);
  };
  std::string problem = "the ranks must agree, but " + quote(odd);
  problem += " and " + quote(common);
  return {kind, error_text(operation, problem)};
}

/// Which rank speaks for all: the lowest with news, or else the lowest that repeats what an inner call has spread.
enum class Report : index_t { news, echo, nothing };

struct Meeting {
  /// What all ranks must throw, if anything.
  std::optional<Failure> failure;
  /// The most calls of `together` that any rank is inside.
  index_t deepest = 0;
};

Meeting meet(const Channel& channel, const Collective& call, Report report, const Failure& own, index_t depth) {
  std::string action = std::string("is in ") + call.operation;
  if (call.route > 0) action += " with route number " + std::to_string(call.route);
  const std::string operands = "has " + call.operands;

  // The minimum of a value and of its complement tell whether it is the same everywhere.
  const index_t action_print = fingerprint(action);
  const index_t operands_print = fingerprint(operands);
  const index_t precedence = static_cast<index_t>(report) * channel.size() + channel.rank();
  std::array<index_t, 6> least{precedence, ~depth, action_print, ~action_print, operands_print, ~operands_print};
  require_success(
      MPI_Allreduce(MPI_IN_PLACE, least.data(), static_cast<int>(least.size()), MPI_INT64_T, MPI_MIN, channel.comm()));

  Meeting meeting{std::nullopt, ~least[1]};
  if (static_cast<Report>(least[0] / channel.size()) != Report::nothing) {
    meeting.failure = spread_failure(channel, call.operation, static_cast<int>(least[0] % channel.size()), own);
  } else if (least[2] != ~least[3]) {
    meeting.failure = spread_dissent(channel, call.operation, Failure::Kind::other, action);
  } else if (least[4] != ~least[5]) {
    meeting.failure = spread_dissent(channel, call.operation, Failure::Kind::shape, operands);
  }
  return meeting;
}

thread_local const Channel* working = nullptr;

}  // namespace

const Channel* Channel::leader_for(MPI_Comm comm) {
  if (working == nullptr) return nullptr;
  int likeness = MPI_UNEQUAL;
  require_success(MPI_Comm_compare(working->comm(), comm, &likeness));
  return likeness == MPI_IDENT || likeness == MPI_CONGRUENT ? working : nullptr;
}

void Channel::agree(const Collective& call, FunctionRef<void()> work) const {
  if (const Channel* leader = leader_for(comm_); leader != nullptr && leader != this) return leader->agree(call, work);
  const Channel* const outer = std::exchange(working, this);
  ++depth_;
  const std::exception_ptr thrown = attempt(work);
  --depth_;
  working = outer;
  const std::exception_ptr inner = std::exchange(inner_verdict_, nullptr);
  const Report report = !thrown ? Report::nothing : thrown == inner ? Report::echo : Report::news;
  const Failure own = failure_for(thrown);

  // Ranks that are still inside this work may catch the failure and go on, so this one stays until they have come out.
  Meeting meeting = meet(*this, call, report, own, depth_);
  while (meeting.failure && meeting.deepest > depth_) meeting = meet(*this, call, report, own, depth_);
  if (!meeting.failure) return;

  const bool is_users = report == Report::news && call.runs_users_code && !own.keeps_type;
  const std::exception_ptr verdict = is_users || report == Report::echo ? thrown : exception_for(*meeting.failure);
  if (depth_ > 0) inner_verdict_ = verdict;
  std::rethrow_exception(verdict);
}

}  // namespace segue::detail
