// What the system knows of this process, and of its user.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace sparkwire {

/// For how long a processor has run this thread. Unlike the wall clock, it does not count a machine's other
/// work.
std::chrono::nanoseconds thread_cpu_time();

/// False where that time moves in steps of many milliseconds.
extern const bool is_thread_cpu_time_fine;

/// While one exists, this process's timers and sleeps are right to a millisecond. Windows would round them
/// to 16.
class PreciseTimers {
public:
    PreciseTimers() { request(true); }
    PreciseTimers(const PreciseTimers&) = delete;
    PreciseTimers& operator=(const PreciseTimers&) = delete;
    ~PreciseTimers() { request(false); }

private:
    static void request(bool begins);
};

/// For a program's start: its output is UTF-8 with plain newlines, and a terminal obeys escape codes.
void prepare_standard_streams();

/// Nothing if the system sets no such limit.
std::optional<std::size_t> descriptor_limit();

/// Allows as many open files and sockets as the system will. The usual allowance is 1,024.
void raise_descriptor_limit();

bool is_standard_error_terminal();

/// Returns how many bytes it has read, which is 0 at the end. Nothing if it fails, and `errno` then says why.
std::optional<std::size_t> read_standard_input(std::span<char> buffer);

/// Where a font with many alphabets may be, the best first.
std::vector<std::filesystem::path> font_files();

/// Where Sparkwire may keep, for this user, files that it could fetch again. It may not exist.
std::optional<std::filesystem::path> cache_folder();

/// The environment variable that chooses the first of the `runtime_folders`.
extern const char* const runtime_folder_variable;

/// Where this user's running programs may leave files for each other, the best first. They may not exist.
std::vector<std::filesystem::path> runtime_folders();

/// Whether only this user can open it. Another user may have made a folder, or a link, of this name first.
bool is_private_folder(const std::filesystem::path& path);

/// Creates it if it is missing, and returns `is_private_folder`.
bool make_private_folder(const std::filesystem::path& path);

} // namespace sparkwire
