#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <new>
#include <segue/core/host_memory.hpp>
#include <string>

namespace segue::detail {
namespace {

constexpr std::align_val_t line_alignment{64};

class OutOfMemory final : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message) : message_(std::make_shared<std::string>(message)) {}

  const char* what() const noexcept override { return message_->c_str(); }

 private:
  /// Shared, so that a copy cannot throw.
  std::shared_ptr<const std::string> message_;
};

/// Asks for huge pages under a large, untouched block. Faulting it in page by page can cost more than a kernel.
void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t worthwhile_bytes = std::size_t{4} << 20U;
  if (bytes < worthwhile_bytes) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::align(page, page, data, bytes);
  // Advice only: a system that refuses it gives ordinary pages.
  madvise(data, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace

void* allocate_host(std::string_view label, std::size_t bytes) {
  void* const data = ::operator new(bytes, line_alignment, std::nothrow);
  if (data == nullptr) throw OutOfMemory(std::string(label) + ": cannot allocate " + std::to_string(bytes) + " bytes");
  advise_huge_pages(data, bytes);
  return data;
}

void free_host(void* data) noexcept { ::operator delete(data, line_alignment); }

}  // namespace segue::detail
