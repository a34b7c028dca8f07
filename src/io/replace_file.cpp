#include <segue/core/error.hpp>
#include <segue/io/replace_file.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <string>
#include <system_error>
#include <utility>

namespace segue::detail {
namespace {

namespace fs = std::filesystem;

void check_system_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

// Unlike fs::canonical, this follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int longest_chain = 40;  // as in Linux
  for (int links = 0; fs::is_symlink(path); ++links) {
    if (links == longest_chain) throw std::system_error(ELOOP, std::generic_category());
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

// A new file beside its destination, since a rename is one step only within a file system. It is removed unless it is
// published.
class Draft {
 public:
  explicit Draft(fs::path destination) : destination_(std::move(destination)) {
    std::random_device random;
    path_ = destination_.parent_path() / (".segue-" + std::to_string(random()) + "-" + std::to_string(random()));
    file_ = std::fopen(path_.c_str(), "wbx");
    check_system_call(file_ != nullptr);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (file_ != nullptr) std::fclose(file_);
    std::remove(path_.c_str());
  }

  void inherit_access() const {
    struct stat old{};
    check_system_call(::stat(destination_.c_str(), &old) == 0);
    // Only root may give a file away, but any member of a group may keep the group. Neither is worth losing the data.
    std::ignore = ::fchown(::fileno(file_), static_cast<uid_t>(-1), old.st_gid);
    std::ignore = ::fchown(::fileno(file_), old.st_uid, static_cast<gid_t>(-1));
    check_system_call(::fchmod(::fileno(file_), old.st_mode & static_cast<mode_t>(fs::perms::mask)) == 0);
  }

  void write(std::string_view bytes) const {
    if (!bytes.empty()) check_system_call(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
  }

  void publish() {
    check_system_call(std::fflush(file_) == 0 && ::fsync(::fileno(file_)) == 0);
    check_system_call(std::fclose(std::exchange(file_, nullptr)) == 0);
    fs::rename(path_, destination_);
  }

 private:
  fs::path destination_, path_;
  std::FILE* file_;
};

}  // namespace

void replace_file(const fs::path& path, std::initializer_list<std::string_view> parts) try {
  const fs::file_status old = fs::status(path);
  const bool exists = fs::exists(old);
  if (exists) {
    // A rename would replace a device, a pipe or a read-only file without complaint.
    if (!fs::is_regular_file(old)) throw Error("it is not a regular file");
    check_system_call(::access(path.c_str(), W_OK) == 0);
  }
  Draft draft(follow_links(path));
  if (exists) draft.inherit_access();
  for (const std::string_view part : parts) draft.write(part);
  draft.publish();
} catch (const std::system_error& error) {
  throw Error(error.code().message());
}

}  // namespace segue::detail
