#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <segue/core/pages.hpp>

namespace segue::detail {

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

}  // namespace segue::detail
