#include "shared/platform/signals.hpp"

#include <csignal>

namespace sparkwire {

void ignore_broken_pipes() {
    std::signal(SIGPIPE, SIG_IGN);
}

void ignore_broken_pipes_on_this_thread() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void keep_broken_pipe_handling(const std::function<void()>& work) {
    struct sigaction before {};
    sigaction(SIGPIPE, nullptr, &before);
    work();
    sigaction(SIGPIPE, &before, nullptr);
}

void ignore_file_size_signal() {
    std::signal(SIGXFSZ, SIG_IGN);
}

std::vector<int> claim_stop_signals() {
    // Under nohup it is ignored, and must stay so.
    if (std::signal(SIGHUP, SIG_IGN) == SIG_IGN) {
        return {SIGINT, SIGTERM};
    }
    return {SIGHUP, SIGINT, SIGTERM};
}

} // namespace sparkwire
