// What the sources for Windows share. Paths and text go to the system as UTF-16, since a library cannot
// choose its host's code page.
#pragma once

#include <windows.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

namespace sparkwire::windows {

inline std::wstring utf16(std::string_view text) {
    return std::filesystem::path(std::u8string(text.begin(), text.end())).native();
}

/// Returns `succeeded`. If that is false, it sets `errno` from the system's latest error.
inline bool check(bool succeeded) {
    if (!succeeded) {
        const std::error_condition cause =
            std::system_category().default_error_condition(static_cast<int>(GetLastError()));
        errno = cause.category() == std::generic_category() ? cause.value() : EIO;
    }
    return succeeded;
}

/// The text that `get(buffer, size)` gives. As is usual on Windows, that returns the size that it needs if
/// the buffer is too small, and 0 if it fails. The text is then empty.
template <class Get>
std::wstring text_from(const Get& get) {
    std::wstring text;
    DWORD size = MAX_PATH;
    do {
        text.resize(size);
        size = get(text.data(), size);
    } while (size > text.size());
    text.resize(size);
    return text;
}

/// Empty if it is not set.
inline std::wstring environment_variable(const wchar_t* name) {
    return text_from([&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(name, text, size); });
}

/// The one string from which a program's C library gets those arguments back.
std::wstring command_line(const std::vector<std::string>& words);

} // namespace sparkwire::windows
