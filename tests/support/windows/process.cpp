#include "tests/support/process.hpp"

#include "shared/platform/file_handle.hpp"
#include "shared/platform/windows/system.hpp"
#include "sparkwire/error.hpp"

#include <map>

namespace sparkwire::test {
namespace {

/// This process's variables with those changes, as Windows takes them. A variable with no value is left out.
std::wstring environment_with(const std::vector<std::string>& changes) {
    std::map<std::wstring, std::wstring> variables;
    const auto set = [&](const std::wstring& line) { variables[line.substr(0, line.find(L'=', 1))] = line; };
    wchar_t* own = GetEnvironmentStringsW();
    for (const wchar_t* line = own; *line != 0; line += wcslen(line) + 1) {
        set(line);
    }
    FreeEnvironmentStringsW(own);
    for (const std::string& change : changes) {
        set(windows::utf16(change));
    }
    std::wstring block;
    for (const auto& [name, line] : variables) {
        block += line == name ? L"" : line + L'\0';
    }
    return block;
}

HANDLE inherited(const FileHandle& file) {
    SetHandleInformation(LongToHandle(file.descriptor()), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return LongToHandle(file.descriptor());
}

} // namespace

void use_as_cache(const Folder& folder) {
    SetEnvironmentVariableW(L"LOCALAPPDATA", windows::utf16(folder.path()).c_str());
}

Process::Process(std::vector<std::string> arguments, const ProcessOptions& process_options) {
    if (arguments[0].starts_with("sparkwire")) {
        arguments[0] = program(arguments[0]);
    }
    std::vector<std::string> changes{"SPARKWIRE_SIMD", "SPARKWIRE_TOKEN", "SPARKWIRE_TOKEN_KEY",
                                     "SPARKWIRE_CONTROL_SECRET", "LOCALAPPDATA=" + folder_.path()};
    changes.insert(changes.end(), process_options.environment.begin(), process_options.environment.end());
    const FileHandle in = FileHandle::open_to_read(folder_.write(".in", process_options.input));
    const FileHandle out = FileHandle::create(folder_.path(".out"), public_file);
    const FileHandle err = FileHandle::create(folder_.path(".err"), public_file);
    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = inherited(in),
                       .hStdOutput = inherited(out),
                       .hStdError = inherited(err)};
    PROCESS_INFORMATION started{};
    if (!CreateProcessW(nullptr, windows::command_line(arguments).data(), nullptr, nullptr, TRUE,
                        CREATE_UNICODE_ENVIRONMENT, environment_with(changes).data(),
                        windows::utf16(folder_.path()).c_str(), &start, &started)) {
        throw Error("cannot start " + arguments[0]);
    }
    CloseHandle(started.hThread);
    id_ = HandleToLong(started.hProcess);
}

Process::~Process() {
    TerminateProcess(LongToHandle(id_), 1);
    WaitForSingleObject(LongToHandle(id_), INFINITE);
    CloseHandle(LongToHandle(id_));
}

Outcome Process::finish() {
    await([&] { return WaitForSingleObject(LongToHandle(id_), 100) == WAIT_OBJECT_0; },
          [&] { return "it never exited: " + folder_.read(".err"); });
    DWORD status = 0;
    GetExitCodeProcess(LongToHandle(id_), &status);
    return {static_cast<int>(status), folder_.read(".out"), folder_.read(".err")};
}

} // namespace sparkwire::test
