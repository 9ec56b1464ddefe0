// An open file, folder or pipe, for what the standard library cannot do: lock, sync, and create in private.
//
// Nothing here throws. After a failure `errno` says why, for `throw_file_error`.
#pragma once

#include "sparkwire/basics.hpp"

#include <ctime>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

namespace sparkwire {

/// Permissions for a new file. The user's umask may take some away. On Windows, a private file's access list
/// has only its owner, and a public file inherits its folder's.
inline constexpr std::filesystem::perms private_file{0600};
inline constexpr std::filesystem::perms public_file{0666};

/// The same for every link to one file: its device and its inode.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

/// It has these defaults if there is no such file.
struct FileStatus {
    bool is_regular = false;
    bool is_folder = false;
    bool is_ours = false;    ///< this user owns it
    bool is_deleted = false; ///< it is open, and has no name any more
    std::filesystem::perms permissions{};
    std::uint64_t bytes = 0;
    std::time_t modified = 0;
    FileIdentity identity;
};

/// Of the file that `path` leads to.
FileStatus target_status(const std::filesystem::path& path);

/// The same, except that a symbolic link is not followed.
FileStatus link_status(const std::filesystem::path& path);

/// A number that changes whenever the file is written, even twice in a second. Nothing if there is no file.
std::optional<std::int64_t> write_stamp(const std::filesystem::path& path);

/// The absolute path, with every link in it followed, as far as it exists. Empty if that cannot be found out.
std::filesystem::path real_path(const std::filesystem::path& path);

/// Renames `from` to `to`, in place of any file there. Windows refuses while another program has either open,
/// so there it keeps trying for a second.
[[nodiscard]] std::error_code replace_file(const std::filesystem::path& from,
                                           const std::filesystem::path& to);

/// What stands for a colon in a file's name, which on Windows cannot have one.
extern const char colon_in_file_name;

/// Whether some program has called `FileHandle::lock` on the file, and still has it open.
bool is_locked(const std::filesystem::path& path);

/// Child processes do not inherit it. It is false if it could not be opened.
class FileHandle {
public:
    static FileHandle open_to_read(const std::filesystem::path& path);
    static FileHandle open_folder(const std::filesystem::path& path);

    /// Creates the file if it is missing.
    static FileHandle open_to_append(const std::filesystem::path& path, std::filesystem::perms permissions);

    /// Fails if anything has that name already.
    static FileHandle create(const std::filesystem::path& path, std::filesystem::perms permissions);

    FileHandle() = default;
    explicit FileHandle(int descriptor) : descriptor_(descriptor) {}
    FileHandle(FileHandle&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    FileHandle& operator=(FileHandle&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~FileHandle() { close(); }

    explicit operator bool() const { return descriptor_ >= 0; }

    /// For the sources of this folder only. On Windows it is a HANDLE, of which only 32 bits count.
    [[nodiscard]] int descriptor() const { return descriptor_; }

    [[nodiscard]] FileStatus status() const;

    /// Waits for an exclusive lock, which lasts until the file is closed.
    void lock() const;

    /// False only if someone else has the lock, since some file systems have no locks.
    [[nodiscard]] bool try_lock() const;

    /// Returns how many bytes were written, which is all of them unless it has failed.
    [[nodiscard]] std::size_t write(ByteSpan bytes) const;
    [[nodiscard]] bool write_all(ByteSpan bytes) const { return write(bytes) == bytes.size(); }

    [[nodiscard]] bool truncate(std::uint64_t bytes) const;
    [[nodiscard]] bool set_permissions(std::filesystem::perms permissions) const;

    /// Waits until a file's bytes are on the disk.
    [[nodiscard]] bool sync() const;

    /// Waits until the names in a folder are on the disk.
    void sync_folder() const;

    /// False if it was not open, or if the system only now reports that a write has failed.
    bool close();

private:
    int descriptor_ = -1;
};

/// Both are false if the pipe could not be opened.
struct PipeEnds {
    FileHandle reader;
    FileHandle writer;
};

PipeEnds open_pipe();

} // namespace sparkwire
