// Windows has no signal for a broken pipe or a large file. The write fails, which is what callers ask for.
#include "shared/platform/signals.hpp"

#include <windows.h>

#include <csignal>

namespace sparkwire {
namespace {

/// It runs on a thread of its own.
BOOL WINAPI on_console_event(DWORD event) {
    if (event == CTRL_C_EVENT || event == CTRL_LOGOFF_EVENT) {
        return FALSE; // the C library makes SIGINT of the first, and the second may be for another user
    }
    std::raise(SIGINT);
    if (event != CTRL_BREAK_EVENT) {
        Sleep(INFINITE); // the program is ended as soon as this returns, and otherwise has a few seconds
    }
    return TRUE;
}

} // namespace

void ignore_broken_pipes() {}

void ignore_broken_pipes_on_this_thread() {}

void keep_broken_pipe_handling(const std::function<void()>& work) {
    work();
}

void ignore_file_size_signal() {}

std::vector<int> claim_stop_signals() {
    // The newest handler is asked first, so the C library is made to add its own before ours.
    [[maybe_unused]] static const bool is_added =
        (std::signal(SIGBREAK, SIG_DFL), SetConsoleCtrlHandler(on_console_event, TRUE));
    return {SIGINT, SIGTERM};
}

} // namespace sparkwire
