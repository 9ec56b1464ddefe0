// Windows cannot wait for a pipe or a console beside a socket. So a thread makes each read of standard input,
// and the wait is for that thread to end.
#include "shared/platform/socket_wait.hpp"

#include "shared/platform/this_process.hpp"
#include "shared/platform/windows/system.hpp"

#include <winsock2.h>

#include <algorithm>
#include <array>

namespace sparkwire {
namespace {

/// Nothing destroys it, since its thread may still be reading when the program ends.
struct StandardInput {
    HANDLE reader = nullptr; ///< the thread; null once all that it read has been taken
    std::array<char, 65'536> bytes{};
    DWORD size = 0;
    DWORD taken = 0;
    DWORD error = 0;
} standard_input;

/// A console gives UTF-16, in which a line that begins with Ctrl+Z is the end.
bool read_console(HANDLE console, StandardInput& input) {
    std::array<wchar_t, 4096> typed{};
    DWORD count = 0;
    if (!ReadConsoleW(console, typed.data(), typed.size(), &count, nullptr)) {
        return false;
    }
    constexpr wchar_t control_z = 0x1a;
    input.size = typed[0] == control_z
                     ? 0
                     : WideCharToMultiByte(CP_UTF8, 0, typed.data(), static_cast<int>(count),
                                           input.bytes.data(), input.bytes.size(), nullptr, nullptr);
    return true;
}

DWORD WINAPI read_once(void* /*nothing*/) {
    StandardInput& input = standard_input;
    HANDLE source = GetStdHandle(STD_INPUT_HANDLE);
    DWORD mode = 0;
    const bool has_read = GetConsoleMode(source, &mode) ? read_console(source, input)
                                                        : ReadFile(source, input.bytes.data(),
                                                                   input.bytes.size(), &input.size, nullptr);
    input.error = has_read || GetLastError() == ERROR_BROKEN_PIPE ? 0 : GetLastError();
    return 0;
}

/// It is signalled once there is input to take.
HANDLE input_reader() {
    if (standard_input.reader == nullptr) {
        standard_input.size = standard_input.taken = 0;
        standard_input.reader = CreateThread(nullptr, 0, read_once, nullptr, 0, nullptr);
    }
    return standard_input.reader;
}

Readiness readiness_now(SOCKET socket, bool wants_write, bool wants_input) {
    WSAPOLLFD watched{socket, static_cast<SHORT>(POLLRDNORM | (wants_write ? POLLWRNORM : 0)), 0};
    const bool has_failed = WSAPoll(&watched, 1, 0) < 0;
    return {.can_read = has_failed || (watched.revents & ~POLLWRNORM) != 0,
            .can_write = (watched.revents & POLLWRNORM) != 0,
            .has_input = wants_input && WaitForSingleObject(input_reader(), 0) != WAIT_TIMEOUT};
}

} // namespace

const bool listener_reuses_address = false;

std::optional<std::size_t> read_standard_input(std::span<char> buffer) {
    StandardInput& input = standard_input;
    if (!windows::check(WaitForSingleObject(input_reader(), INFINITE) == WAIT_OBJECT_0)) {
        return std::nullopt;
    }
    const std::size_t size = std::min<std::size_t>(buffer.size(), input.size - input.taken);
    std::copy_n(input.bytes.begin() + input.taken, size, buffer.begin());
    input.taken += static_cast<DWORD>(size);
    if (input.taken == input.size) {
        CloseHandle(std::exchange(input.reader, nullptr));
    }
    SetLastError(input.error);
    return windows::check(input.error == 0) ? std::optional(size) : std::nullopt;
}

Readiness wait_for_socket_or_input(NativeSocket socket, bool wants_write, bool wants_input,
                                   std::optional<std::chrono::milliseconds> longest) {
    const FileHandle changed(HandleToLong(CreateEventW(nullptr, FALSE, FALSE, nullptr)));
    const std::array<HANDLE, 2> awaited{LongToHandle(changed.descriptor()),
                                        wants_input ? input_reader() : nullptr};
    WSAEventSelect(socket, awaited[0], FD_READ | FD_CLOSE | (wants_write ? FD_WRITE : 0));
    Readiness ready = readiness_now(socket, wants_write, wants_input);
    if (!ready.can_read && !ready.can_write && !ready.has_input) {
        const DWORD woken = WaitForMultipleObjects(wants_input ? 2 : 1, awaited.data(), FALSE,
                                                   longest ? static_cast<DWORD>(longest->count()) : INFINITE);
        ready = readiness_now(socket, wants_write, wants_input);
        ready.timed_out = woken == WAIT_TIMEOUT;
    }
    WSAEventSelect(socket, nullptr, 0);
    return ready;
}

} // namespace sparkwire
