#include "shared/platform/file_handle.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace sparkwire {
namespace {

FileStatus portable_status(const struct stat& status) {
    return {.is_regular = S_ISREG(status.st_mode),
            .is_folder = S_ISDIR(status.st_mode),
            .is_ours = status.st_uid == geteuid(),
            .is_deleted = status.st_nlink == 0,
            .permissions = static_cast<std::filesystem::perms>(status.st_mode) & std::filesystem::perms::all,
            .bytes = static_cast<std::uint64_t>(status.st_size),
            .modified = status.st_mtime,
            .identity = {status.st_dev, status.st_ino}};
}

FileHandle open_handle(const std::filesystem::path& path, int flags,
                       std::filesystem::perms permissions = {}) {
    return FileHandle(open(path.c_str(), flags | O_CLOEXEC, static_cast<mode_t>(permissions)));
}

bool is_lock_taken(const FileHandle& file, int kind) {
    return flock(file.descriptor(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

} // namespace

FileStatus target_status(const std::filesystem::path& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? portable_status(status) : FileStatus();
}

FileStatus link_status(const std::filesystem::path& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 ? portable_status(status) : FileStatus();
}

std::optional<std::int64_t> write_stamp(const std::filesystem::path& path) {
    std::error_code absent;
    const std::int64_t stamp = last_write_time(path, absent).time_since_epoch().count();
    return absent ? std::nullopt : std::optional(stamp);
}

std::filesystem::path real_path(const std::filesystem::path& path) {
    std::error_code unreadable;
    return weakly_canonical(absolute(path, unreadable), unreadable);
}

std::error_code replace_file(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::error_code error;
    std::filesystem::rename(from, to, error);
    return error;
}

const char colon_in_file_name = ':';

bool is_locked(const std::filesystem::path& path) {
    const FileHandle file = FileHandle::open_to_read(path);
    return file && is_lock_taken(file, LOCK_SH);
}

FileHandle FileHandle::open_to_read(const std::filesystem::path& path) {
    return open_handle(path, O_RDONLY);
}

FileHandle FileHandle::open_folder(const std::filesystem::path& path) {
    return open_handle(path, O_RDONLY | O_DIRECTORY);
}

FileHandle FileHandle::open_to_append(const std::filesystem::path& path, std::filesystem::perms permissions) {
    return open_handle(path, O_WRONLY | O_CREAT | O_APPEND, permissions);
}

FileHandle FileHandle::create(const std::filesystem::path& path, std::filesystem::perms permissions) {
    return open_handle(path, O_WRONLY | O_CREAT | O_EXCL, permissions);
}

FileStatus FileHandle::status() const {
    struct stat found {};
    return fstat(descriptor_, &found) == 0 ? portable_status(found) : FileStatus();
}

void FileHandle::lock() const {
    flock(descriptor_, LOCK_EX);
}

bool FileHandle::try_lock() const {
    return !is_lock_taken(*this, LOCK_EX);
}

std::size_t FileHandle::write(ByteSpan bytes) const {
    std::size_t written = 0;
    while (written < bytes.size()) {
        if (const ssize_t count = ::write(descriptor_, &bytes[written], bytes.size() - written); count >= 0) {
            written += static_cast<std::size_t>(count);
        } else if (errno != EINTR) {
            break;
        }
    }
    return written;
}

bool FileHandle::truncate(std::uint64_t bytes) const {
    return ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0;
}

bool FileHandle::set_permissions(std::filesystem::perms permissions) const {
    return fchmod(descriptor_, static_cast<mode_t>(permissions)) == 0;
}

bool FileHandle::sync() const {
    return fdatasync(descriptor_) == 0;
}

void FileHandle::sync_folder() const {
    fsync(descriptor_);
}

bool FileHandle::close() {
    return descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) == 0;
}

PipeEnds open_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        return {};
    }
    return {FileHandle(ends[0]), FileHandle(ends[1])};
}

} // namespace sparkwire
