// Carries work from a game's threads to the server's, in order, and holds only so much of it.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <thread>

namespace sparkwire {

class Inbox {
public:
    struct Errand {
        std::function<void()> run;
        /// Called in place of `run`, on either thread.
        std::function<void(std::exception_ptr)> refuse;
        std::size_t commands = 1;
        /// It is not refused for want of room: its sender waits instead.
        bool essential = false;
    };

    /// `wake` is called on the sender's thread when work arrives and there was none.
    Inbox(std::size_t most_commands, std::function<void()> wake)
        : most_commands_(most_commands), wake_(std::move(wake)) {}

    /// Safe from any thread. It never waits on the serving thread, or before there is one.
    void push(Errand errand);

    /// This thread will call `run_one`, until it calls `close`.
    void open();

    /// False if nothing was waiting.
    bool run_one();

    /// Refuses what is waiting, and all that comes later.
    void close();

private:
    std::size_t most_commands_;
    std::function<void()> wake_;
    std::mutex mutex_;
    std::condition_variable has_room_;
    std::deque<Errand> errands_;
    std::size_t commands_ = 0;
    std::thread::id serving_;
    bool closed_ = false;
};

} // namespace sparkwire
