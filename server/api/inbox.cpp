#include "server/api/inbox.hpp"

#include "server/logging/logging.hpp"
#include "server/service/service.hpp"
#include "shared/platform/compiler/prefetch.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// Room for a full tick, and for the datagrams and questions among its commands.
constexpr std::size_t usual_tasks = limits::commands_per_tick * 3 / 2;

constexpr std::size_t tasks_ahead = 8;
constexpr std::size_t cache_line_bytes = 64;

/// Enough to end every handle that there can be.
constexpr std::size_t most_with_endings = limits::commands_per_tick + limits::named_emitters +
                                          limits::anchors + limits::attractors + limits::colliders;

/// The server's core had this memory last, and unlocking the mutex would wait for it to come.
#ifdef __x86_64__
[[gnu::target("prfchw")]] // or else it is fetched only for reading
#endif
void prefetch_for_writing(const void* memory, std::size_t bytes) {
    for (std::size_t line = 0; line < bytes; line += cache_line_bytes) {
        prefetch_to_write(static_cast<const char*>(memory) + line);
    }
}

} // namespace

bool apply_host_command(Service& service, Command command) {
    const bool may_have_ended = ends_something(command);
    try {
        log_command_warnings(service.submit(std::move(command), 0, host_owner).warnings);
        return true;
    } catch (const Error& error) {
        if (!may_have_ended) {
            service.report_failure(error.what());
        }
        return false;
    }
}

Inbox::Inbox(std::function<void()> wake) : wake_(std::move(wake)) {
    coming_.reserve(usual_tasks);
    running_.reserve(usual_tasks);
}

void Inbox::refuse_as_too_late() {
    throw Error("the timeline has ended");
}

void Inbox::push_or_throw(const Lock& held, Work work, const Claim& claim) {
    if (try_push(held, std::move(work), claim)) {
        return;
    }
    if (has_fault_) {
        throw Unavailable("the cluster's stream cannot be reached, so the server takes no commands for now");
    }
    throw Overloaded("this tick already has " + std::to_string(limits::commands_per_tick) +
                     " commands, which is the limit");
}

bool Inbox::take_room(const Claim& claim) {
    if (ended_) {
        refuse_as_too_late();
    }
    if (tick_commands_ + claim.commands >
            (claim.ends_something ? most_with_endings : limits::commands_per_tick) ||
        (has_fault_ && !claim.ends_something) ||
        (claim.priority && *claim.priority < overload_.least_priority(tick_commands_))) {
        refused_ += claim.commands;
        return false;
    }
    tick_commands_ += claim.commands;
    coming_commands_ += claim.commands;
    if (const std::size_t ahead = coming_.size() + tasks_ahead; ahead < coming_.capacity()) {
        prefetch_for_writing(coming_.data() + ahead, sizeof(QueuedTask));
    }
    return true;
}

bool Inbox::post(const Lock& /*held*/, Work work) {
    if (!closed_) {
        coming_.emplace_back(std::move(work), 0);
    }
    return !closed_;
}

void Inbox::wake() {
    const std::lock_guard lock(mutex_);
    if (!closed_ && !std::exchange(woken_, true)) {
        wake_();
    }
}

void Inbox::finish() {
    ended_ = true;
    post([](Service& service) { service.stop(); });
    wake();
}

void Inbox::run_or_wake() {
    if (serving_ == std::this_thread::get_id()) {
        run_waiting();
    } else {
        wake();
    }
}

void Inbox::open(Service& service) {
    service_ = &service;
    serving_ = std::this_thread::get_id();
}

bool Inbox::run_one() {
    if (next_ == running_.size()) {
        running_.clear();
        next_ = 0;
        const std::lock_guard lock(mutex_);
        running_.swap(coming_);
        running_commands_ = std::exchange(coming_commands_, 0);
        woken_ = false;
    }
    if (running_.empty()) {
        return false;
    }
    QueuedTask queued = std::move(running_[next_++]);
    running_commands_ -= queued.commands;
    std::visit(Cases{[this](Work& work) { work(*service_); },
                     [this](auto& command) { apply_host_command(*service_, std::move(command)); }},
               queued.task);
    return true;
}

void Inbox::run_waiting() {
    std::unique_lock lock(mutex_);
    std::size_t waiting = running_.size() - next_ + coming_.size();
    lock.unlock();
    while (waiting-- != 0 && run_one()) {
    }
}

void Inbox::note_tick() {
    const std::lock_guard lock(mutex_);
    tick_commands_ = running_commands_ + coming_commands_;
    overload_ = service_->overload();
    ended_ = ended_ || service_->ended();
}

void Inbox::close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    ended_ = true;
    lock.unlock();
    run_waiting();
    serving_ = std::thread::id();
}

} // namespace sparkwire
