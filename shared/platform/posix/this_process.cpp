#include "shared/platform/this_process.hpp"

#include "shared/platform/file_handle.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace sparkwire {

std::chrono::nanoseconds thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

const bool is_thread_cpu_time_fine = true;

void PreciseTimers::request(bool /*begins*/) {}

void prepare_standard_streams() {}

std::optional<std::size_t> descriptor_limit() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        return limit.rlim_cur;
    }
    return std::nullopt;
}

void raise_descriptor_limit() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

bool is_standard_error_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

std::optional<std::size_t> read_standard_input(std::span<char> buffer) {
    const ssize_t size = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    return size < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(size));
}

// Where Debian, Fedora and Arch keep it.
std::vector<std::filesystem::path> font_files() {
    return {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
            "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans.ttf"};
}

std::optional<std::filesystem::path> cache_folder() {
    for (const auto& [variable, rest] :
         {std::pair("XDG_CACHE_HOME", "sparkwire"), {"HOME", ".cache/sparkwire"}}) {
        if (const char* base = std::getenv(variable); base != nullptr && *base != '\0') {
            return std::filesystem::path(base) / rest;
        }
    }
    return std::nullopt;
}

const char* const runtime_folder_variable = "XDG_RUNTIME_DIR";

// A service often has no XDG_RUNTIME_DIR where its user's shell has one.
std::vector<std::filesystem::path> runtime_folders() {
    std::vector<std::filesystem::path> folders;
    if (const char* runtime = std::getenv(runtime_folder_variable); runtime != nullptr && runtime[0] == '/') {
        folders.push_back(std::filesystem::path(runtime) / "sparkwire");
    }
    folders.emplace_back("/tmp/sparkwire-" + std::to_string(geteuid()));
    return folders;
}

bool is_private_folder(const std::filesystem::path& path) {
    using std::filesystem::perms;
    const FileStatus status = link_status(path);
    return status.is_folder && status.is_ours && (status.permissions & ~perms::owner_all) == perms::none;
}

bool make_private_folder(const std::filesystem::path& path) {
    mkdir(path.c_str(), S_IRWXU);
    return is_private_folder(path);
}

} // namespace sparkwire
