#include "shared/platform/child_process.hpp"

#include "shared/platform/windows/system.hpp"

namespace sparkwire {

// Backslashes are doubled only before a quote.
std::wstring windows::command_line(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "\"" : " \"";
        std::size_t backslashes = 0;
        for (const char letter : word) {
            line.append(letter == '"' ? backslashes + 1 : 0, '\\') += letter;
            backslashes = letter == '\\' ? backslashes + 1 : 0;
        }
        line.append(backslashes, '\\') += '"';
    }
    return utf16(line);
}

ChildProcess::ChildProcess(std::vector<std::string> words, PipeEnds input) : input_(std::move(input.writer)) {
    // CreateProcess would look in the current folder first, which may hold anybody's files.
    const std::wstring folders = windows::environment_variable(L"PATH");
    const std::wstring name = windows::utf16(words[0]);
    const std::wstring program = windows::text_from([&](wchar_t* text, DWORD size) {
        return SearchPathW(folders.c_str(), name.c_str(), L".exe", size, text, nullptr);
    });
    if (program.empty() || folders.empty()) {
        throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory));
    }
    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = LongToHandle(input.reader.descriptor()),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    SetHandleInformation(start.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    PROCESS_INFORMATION started{};
    if (!CreateProcessW(program.c_str(), windows::command_line(words).data(), nullptr, nullptr, TRUE, 0,
                        nullptr, nullptr, &start, &started)) {
        throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
    }
    CloseHandle(started.hThread);
    id_ = HandleToLong(started.hProcess);
}

bool ChildProcess::finish() {
    if (!input_) {
        return false;
    }
    input_.close();
    HANDLE process = LongToHandle(id_);
    DWORD status = 1;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return status == 0;
}

} // namespace sparkwire
