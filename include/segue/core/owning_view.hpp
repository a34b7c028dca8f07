#pragma once

// A View of memory that an `Owner` keeps. Kokkos's own allocations fence every instance when they are freed, which
// never ends inside a host kernel, and they tell no cache that their last View has gone. Kokkos has no public way to
// give a View another owner.

#include <new>
#include <segue/core/kokkos.hpp>
#include <segue/core/owner.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace segue::detail {

/// Before Kokkos 4, a CUDA View with `RandomAccess` may keep a texture in its record, which must then be Kokkos's own.
template <class MemorySpace>
inline constexpr bool can_have_owner =
#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_CUDA_LDG_INTRINSIC)
    std::is_same_v<MemorySpace, Kokkos::HostSpace>;
#else
    true;
#endif

/// Counts the Views and gives their label. A host View asks for that through this base class.
class OwnerRecord final : public Kokkos::Impl::SharedAllocationRecordCommon<Kokkos::HostSpace> {
 public:
  /// The first user of a new record.
  static Kokkos::Impl::SharedAllocationTracker track(std::string label, Owner owner) {
    Kokkos::Impl::SharedAllocationTracker tracker;
    tracker.assign_allocated_record_to_uninitialized(new OwnerRecord({std::move(label), std::move(owner)}));
    return tracker;
  }

  std::string get_label() const override { return contents_.label; }

 private:
  using AnyRecord = Kokkos::Impl::SharedAllocationRecord<void, void>;

  struct Contents {
    std::string label;
    Owner owner;
  };

  explicit OwnerRecord(Contents contents)
      : SharedAllocationRecordCommon(
#ifdef KOKKOS_ENABLE_DEBUG
            list_of_records(),
#endif
            &header_, sizeof header_, &dispose
#if KOKKOS_VERSION >= 30600
            ,
            std::string()
#endif
                ),
        contents_(std::move(contents)) {
  }

  /// Since Kokkos 4.3 it is the base's destructor that fences. The base holds nothing here, so that is never run.
  static void dispose(AnyRecord* record) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): only these records name this function.
    auto* const self = static_cast<OwnerRecord*>(record);
    std::destroy_at(&self->contents_);
    ::operator delete(self);
  }

#ifdef KOKKOS_ENABLE_DEBUG
  static AnyRecord* list_of_records() {
    static auto* const root = new AnyRecord;
    return root;
  }
#endif

  /// Kokkos refuses a record that has none.
  Kokkos::Impl::SharedAllocationHeader header_{};
  Contents contents_;
};

/// `view`, which counts no users, as the first user of the memory that `owner` keeps.
template <class View>
View owning_view(const View& view, const std::string& label, Owner owner) {
  const auto tracker = OwnerRecord::track(label, std::move(owner));
  if constexpr (requires { view.data_handle(); }) {
    return View(typename View::data_handle_type(tracker, view.data()), view.mapping());
  } else {
    return View(tracker, view.impl_map());
  }
}

}  // namespace segue::detail
