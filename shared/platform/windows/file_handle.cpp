#include "shared/platform/file_handle.hpp"

#include "shared/platform/windows/access.hpp"
#include "shared/platform/windows/system.hpp"

#include <algorithm>
#include <bit>

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

/// As on other systems, an open file can be read, written, renamed and deleted by others.
FileHandle open_shared(const fs::path& path, DWORD access, DWORD creation, DWORD flags = 0,
                       fs::perms permissions = public_file) {
    HANDLE file = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              permissions == private_file ? windows::private_attributes() : nullptr, creation,
                              flags, nullptr);
    windows::check(file != INVALID_HANDLE_VALUE);
    return FileHandle(HandleToLong(file));
}

/// A file or a folder.
FileHandle open_to_inspect(const fs::path& path, DWORD access = 0, DWORD flags = 0) {
    return open_shared(path, FILE_READ_ATTRIBUTES | access, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS | flags);
}

HANDLE native(const FileHandle& file) {
    return LongToHandle(file.descriptor());
}

bool is_on_disk(const FileHandle& file) {
    return file && GetFileType(native(file)) == FILE_TYPE_DISK;
}

std::uint64_t joined(DWORD high, DWORD low) {
    return std::uint64_t{high} << 32 | low;
}

std::time_t unix_time(FILETIME time) {
    constexpr std::int64_t steps_per_second = 10'000'000;
    constexpr std::int64_t seconds_from_1601_to_1970 = 11'644'473'600;
    return std::bit_cast<std::int64_t>(time) / steps_per_second - seconds_from_1601_to_1970;
}

/// A lock on Windows keeps others from reading the bytes that it covers, so ours covers one beyond any file's
/// end.
bool take_lock(const FileHandle& file, DWORD flags) {
    OVERLAPPED place{};
    place.OffsetHigh = 1U << 30;
    return LockFileEx(native(file), flags, 0, 1, 0, &place);
}

bool is_lock_taken(const FileHandle& file, DWORD flags) {
    return !take_lock(file, flags | LOCKFILE_FAIL_IMMEDIATELY) && GetLastError() == ERROR_LOCK_VIOLATION;
}

/// Takes the prefix off \\?\C:\folder and \\?\UNC\host\share.
fs::path ordinary_path(const std::wstring& name) {
    return name.starts_with(LR"(\\?\UNC\)") ? LR"(\\)" + name.substr(8) : name.substr(4);
}

} // namespace

FileStatus target_status(const fs::path& path) {
    return open_to_inspect(path, READ_CONTROL).status();
}

FileStatus link_status(const fs::path& path) {
    const FileHandle file = open_to_inspect(path, READ_CONTROL, FILE_FLAG_OPEN_REPARSE_POINT);
    FILE_ATTRIBUTE_TAG_INFO info{};
    GetFileInformationByHandleEx(native(file), FileAttributeTagInfo, &info, sizeof info);
    const bool is_link = (info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                         IsReparseTagNameSurrogate(info.ReparseTag);
    return is_link ? FileStatus() : file.status();
}

std::optional<std::int64_t> write_stamp(const fs::path& path) {
    FILETIME time{};
    const FileHandle file = open_to_inspect(path);
    return file && GetFileTime(native(file), nullptr, nullptr, &time)
               ? std::optional(std::bit_cast<std::int64_t>(time))
               : std::nullopt;
}

fs::path real_path(const fs::path& path) {
    const fs::path whole = windows::text_from(
        [&](wchar_t* text, DWORD size) { return GetFullPathNameW(path.c_str(), size, text, nullptr); });
    fs::path missing;
    for (fs::path start = whole; start.has_relative_path(); start = start.parent_path()) {
        if (const FileHandle file = open_to_inspect(start); is_on_disk(file)) {
            const std::wstring name = windows::text_from([&](wchar_t* text, DWORD size) {
                return GetFinalPathNameByHandleW(native(file), text, size, 0);
            });
            if (name.empty()) {
                break; // some RAM disks cannot say
            }
            return missing.empty() ? ordinary_path(name) : ordinary_path(name) / missing;
        }
        missing = missing.empty() ? start.filename() : start.filename() / missing;
    }
    return whole;
}

std::error_code replace_file(const fs::path& from, const fs::path& to) {
    constexpr int most_tries = 50;
    constexpr DWORD milliseconds_between = 20;
    for (int tries = 1;
         !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
         ++tries) {
        const DWORD error = GetLastError();
        if (tries == most_tries || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION)) {
            return {static_cast<int>(error), std::system_category()};
        }
        Sleep(milliseconds_between);
    }
    return {};
}

const char colon_in_file_name = '_';

bool is_locked(const fs::path& path) {
    const FileHandle file = FileHandle::open_to_read(path);
    return file && is_lock_taken(file, 0);
}

FileHandle FileHandle::open_to_read(const fs::path& path) {
    return open_shared(path, GENERIC_READ, OPEN_EXISTING);
}

// A folder cannot be locked, so a hidden file in it stands for it.
FileHandle FileHandle::open_folder(const fs::path& path) {
    return open_shared(path / ".sparkwire-lock", GENERIC_READ, OPEN_ALWAYS, FILE_ATTRIBUTE_HIDDEN);
}

FileHandle FileHandle::open_to_append(const fs::path& path, fs::perms permissions) {
    return open_shared(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES, OPEN_ALWAYS, 0, permissions);
}

FileHandle FileHandle::create(const fs::path& path, fs::perms permissions) {
    return open_shared(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT,
                       permissions);
}

FileStatus FileHandle::status() const {
    BY_HANDLE_FILE_INFORMATION info{};
    if (!is_on_disk(*this) || !GetFileInformationByHandle(native(*this), &info)) {
        return {};
    }
    FILE_STANDARD_INFO standard{};
    GetFileInformationByHandleEx(native(*this), FileStandardInfo, &standard, sizeof standard);
    const bool is_folder = (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    const windows::FileAccess access = windows::access_to(native(*this));
    return {.is_regular = !is_folder,
            .is_folder = is_folder,
            .is_ours = access.is_ours,
            .is_deleted = standard.DeletePending || info.nNumberOfLinks == 0,
            .permissions = access.is_private ? private_file : public_file,
            .bytes = joined(info.nFileSizeHigh, info.nFileSizeLow),
            .modified = unix_time(info.ftLastWriteTime),
            .identity = {info.dwVolumeSerialNumber, joined(info.nFileIndexHigh, info.nFileIndexLow)}};
}

void FileHandle::lock() const {
    take_lock(*this, LOCKFILE_EXCLUSIVE_LOCK);
}

bool FileHandle::try_lock() const {
    return !is_lock_taken(*this, LOCKFILE_EXCLUSIVE_LOCK);
}

std::size_t FileHandle::write(ByteSpan bytes) const {
    constexpr std::size_t most_at_once = 1U << 30;
    std::size_t written = 0;
    for (DWORD count = 0; written < bytes.size(); written += count) {
        OVERLAPPED at_end{};
        at_end.Offset = at_end.OffsetHigh = MAXDWORD;
        if (!windows::check(WriteFile(native(*this), &bytes[written],
                                      static_cast<DWORD>(std::min(bytes.size() - written, most_at_once)),
                                      &count, is_on_disk(*this) ? &at_end : nullptr))) {
            break;
        }
    }
    return written;
}

bool FileHandle::truncate(std::uint64_t bytes) const {
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
    return windows::check(SetFileInformationByHandle(native(*this), FileEndOfFileInfo, &end, sizeof end));
}

bool FileHandle::set_permissions(fs::perms permissions) const {
    return permissions != private_file || windows::make_private(native(*this));
}

bool FileHandle::sync() const {
    return !is_on_disk(*this) || windows::check(FlushFileBuffers(native(*this)));
}

// Windows has no call for this. It keeps names in a journal.
void FileHandle::sync_folder() const {}

bool FileHandle::close() {
    return descriptor_ >= 0 && windows::check(CloseHandle(LongToHandle(std::exchange(descriptor_, -1))));
}

PipeEnds open_pipe() {
    constexpr DWORD buffer_bytes = 65'536;
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (!windows::check(CreatePipe(&reader, &writer, nullptr, buffer_bytes))) {
        return {};
    }
    return {FileHandle(HandleToLong(reader)), FileHandle(HandleToLong(writer))};
}

} // namespace sparkwire
