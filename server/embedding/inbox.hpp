// Carries work from a game's threads to the server's, in order.
//
// Whether a tick has room for a command is decided here, on the caller's thread, so that what has been taken
// is never shed later. The lock is only ever held to add to a list or to swap two, and their memory is taken
// at the start. Nothing wakes the server unless its caller is waiting: it looks in before each tick, and in
// between.
#pragma once

#include "server/overload.hpp"
#include "sparkwire/basics.hpp"
#include "sparkwire/error.hpp"

#include <atomic>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <variant>

namespace sparkwire {

class Service;

/// What commands call the thing behind a handle.
std::string id_of_handle(std::uint64_t number);

/// An event that takes no memory of its own, so long as its names are short.
struct PlainEvent {
    const std::string* effect = nullptr;
    Position at{};
    std::optional<std::uint64_t> anchor;
    std::optional<std::uint64_t> seed;
    std::optional<std::uint64_t> key;
    std::optional<Float3> normal;
    std::optional<std::string> world;
    std::string predicted_by;
};

/// Safe from any thread, but for the functions that say otherwise.
class Inbox {
public:
    /// It throws nothing.
    using Work = std::function<void(Service&)>;
    using Task = std::variant<PlainEvent, Work>;

    /// What a task asks of the open tick.
    struct Claim {
        std::size_t commands = 1;
        std::optional<unsigned> priority; ///< of the effect that it plays, if a busy server may refuse that
        bool ends_something = false;      ///< it may overfill the tick
    };

    /// `wake` has the server's thread call `run_one` soon. It is not called once the inbox has closed.
    explicit Inbox(std::function<void()> wake);

    /// False if the tick has no room for it. Throws an Error if the timeline has ended.
    bool offer(Task&& task, const Claim& claim);

    /// For work that is limited in some other way. False if the inbox has closed.
    bool post(Work work);

    void wake();

    /// Has the server's thread do `work`, and returns or throws as that does.
    template <class Question>
    auto ask(Question work) {
        const auto task =
            std::make_shared<std::packaged_task<std::invoke_result_t<Question, Service&>(Service&)>>(
                std::move(work));
        auto answer = task->get_future();
        if (!post([task](Service& service) { (*task)(service); })) {
            refuse_as_too_late();
        }
        hurry();
        return answer.get();
    }

    /// Takes no more commands, and has the server end its timeline after those that it has.
    void finish();

    [[nodiscard]] bool ended() const { return ended_; }

    /// Throws what an `offer` that returned false stands for.
    [[noreturn]] void refuse_for_now() const;

    /// Commands that there was no room for.
    [[nodiscard]] std::uint64_t refused() const { return refused_; }

    // For the server's thread.

    void open(Service& service);

    /// False if nothing was waiting.
    bool run_one();

    /// Runs all that is waiting, but not what comes meanwhile.
    void run_waiting();

    /// A tick has closed, or the timeline has ended.
    void note_tick();

    /// While a cluster's stream cannot be reached, there is room only for what ends something.
    void note_fault(bool has_fault) { has_fault_ = has_fault; }

    /// Runs what is waiting, and refuses all that comes later.
    void close();

private:
    struct Errand {
        template <class Given>
        Errand(Given&& given, std::size_t count) : task(std::forward<Given>(given)), commands(count) {}

        Task task;
        std::size_t commands = 0;
    };

    [[noreturn]] static void refuse_as_too_late();
    /// The server's own thread cannot wait for itself.
    void hurry();

    std::function<void()> wake_;
    std::mutex mutex_;
    std::vector<Errand> coming_;
    std::size_t coming_commands_ = 0;
    std::size_t tick_commands_ = 0; ///< that the open tick has, or is to have
    OverloadPolicy overload_{std::chrono::seconds(1)};
    bool woken_ = false;
    bool closed_ = false;
    std::atomic<bool> ended_ = false;
    std::atomic<bool> has_fault_ = false;
    std::atomic<std::uint64_t> refused_ = 0;
    std::atomic<std::thread::id> serving_;

    // The server's thread has these to itself.
    Service* service_ = nullptr;
    std::vector<Errand> running_;
    std::size_t next_ = 0;
    std::size_t running_commands_ = 0;
};

} // namespace sparkwire
