#include "shared/platform/this_process.hpp"

#include "shared/platform/file_handle.hpp"
#include "shared/platform/windows/access.hpp"
#include "shared/platform/windows/system.hpp"

#include <fcntl.h>
#include <io.h>
#include <timeapi.h>

#include <bit>
#include <cstdio>
#include <cstdlib>

namespace sparkwire {
namespace {

/// Sparkwire's folder in %LOCALAPPDATA%.
std::optional<std::filesystem::path> local_data_folder() {
    const std::filesystem::path base = windows::environment_variable(L"LOCALAPPDATA");
    return base.has_root_directory() ? std::optional(base / "sparkwire") : std::nullopt;
}

} // namespace

std::chrono::nanoseconds thread_cpu_time() {
    FILETIME unused{};
    FILETIME kernel{};
    FILETIME user{};
    GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
    return std::chrono::nanoseconds(100) *
           (std::bit_cast<std::int64_t>(kernel) + std::bit_cast<std::int64_t>(user));
}

const bool is_thread_cpu_time_fine = false;

void PreciseTimers::request(bool begins) {
    begins ? timeBeginPeriod(1) : timeEndPeriod(1);
}

void prepare_standard_streams() {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode)) {
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    // The console belongs to the shell too, which gets its code page back.
    static const UINT code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) {
        std::atexit([] { SetConsoleOutputCP(code_page); });
    }
}

// Windows has no such limit.
std::optional<std::size_t> descriptor_limit() {
    return std::nullopt;
}

void raise_descriptor_limit() {}

bool is_standard_error_terminal() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) &&
           (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::vector<std::filesystem::path> font_files() {
    const std::filesystem::path fonts =
        std::filesystem::path(windows::environment_variable(L"SystemRoot")) / "Fonts";
    return {fonts / "segoeui.ttf", fonts / "arial.ttf"};
}

std::optional<std::filesystem::path> cache_folder() {
    const std::optional<std::filesystem::path> data = local_data_folder();
    return data ? std::optional(*data / "cache") : std::nullopt;
}

const char* const runtime_folder_variable = "LOCALAPPDATA";

std::vector<std::filesystem::path> runtime_folders() {
    std::vector<std::filesystem::path> folders;
    if (const std::optional<std::filesystem::path> data = local_data_folder()) {
        folders.push_back(*data / "run");
    }
    std::error_code unknown;
    folders.push_back(std::filesystem::temp_directory_path(unknown) / "sparkwire-run");
    return folders;
}

bool is_private_folder(const std::filesystem::path& path) {
    const FileStatus status = link_status(path);
    return status.is_folder && status.is_ours && status.permissions == private_file;
}

bool make_private_folder(const std::filesystem::path& path) {
    CreateDirectoryW(path.parent_path().c_str(), nullptr);
    CreateDirectoryW(path.c_str(), windows::private_attributes());
    return is_private_folder(path);
}

} // namespace sparkwire
