#include "shared/platform/signals.hpp"

#include <csignal>

namespace sparkwire {
namespace {

volatile std::sig_atomic_t interrupt_seen = 0;

void on_interrupt(int signal) {
    interrupt_seen = 1;
    std::signal(signal, SIG_DFL);
}

} // namespace

void catch_first_interrupt() {
    std::signal(SIGINT, on_interrupt);
    std::signal(SIGTERM, on_interrupt);
}

bool is_interrupted() {
    return interrupt_seen != 0;
}

} // namespace sparkwire
