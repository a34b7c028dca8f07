#include <array>
#include <segue/core/error.hpp>
#include <segue/mpi/communicator.hpp>
#include <string>

namespace segue {
namespace detail {
namespace {

constexpr const char* operation = "mpi::Communicator";

bool mpi_is_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

void agree_on_size(const Channel& channel, const std::string& option, index_t bytes) {
  channel.agree({operation, 0, option + " = " + std::to_string(bytes)}, [&] {
    if (bytes <= 0) throw_error(operation, option + " must be positive, but is " + std::to_string(bytes));
  });
}

}  // namespace

void require_success(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw_error("mpi", text.data());
}

Channel::Channel(MPI_Comm comm, const mpi::Options& options) : options_(options) {
  if (!mpi_is_running()) throw_error(operation, "it must be made between MPI_Init and MPI_Finalize");
  if (comm == MPI_COMM_NULL) throw_error(operation, "comm is MPI_COMM_NULL");
  int joins_two_groups = 0;
  require_success(MPI_Comm_test_inter(comm, &joins_two_groups));
  if (joins_two_groups != 0) throw_error(operation, "comm must not be an intercommunicator");
  require_success(MPI_Comm_rank(comm, &rank_));
  require_success(MPI_Comm_size(comm, &size_));
  if (const Channel* leader = leader_for(comm)) leader->agree({operation}, [] {});
  require_success(MPI_Comm_dup(comm, &comm_));
}

Channel::~Channel() {
  if (mpi_is_running()) MPI_Comm_free(&comm_);
}

}  // namespace detail

mpi::Communicator::Communicator(MPI_Comm comm, const Options& options)
    : channel_(std::make_shared<detail::Channel>(comm, options)) {
  detail::agree_on_size(*channel_, "max_message_bytes", options.max_message_bytes);
  detail::agree_on_size(*channel_, "round_bytes", options.round_bytes);
}

}  // namespace segue
