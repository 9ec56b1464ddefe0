#include "server/embedding/inbox.hpp"

#include "server/service.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// Room for a full tick, and for the datagrams and questions among its commands.
constexpr std::size_t usual_errands = limits::commands_per_tick * 3 / 2;

constexpr std::size_t errands_ahead = 4;
constexpr std::size_t cache_line_bytes = 64;

/// Enough to end every handle that there can be.
constexpr std::size_t most_with_endings =
    limits::commands_per_tick + limits::named_emitters + limits::anchors + limits::attractors;

Command command_for(PlainEvent event) {
    EmitCommand command{
        .effect = *event.effect, .at = event.at, .seed = event.seed, .world = std::move(event.world)};
    if (event.anchor) {
        command.anchor = id_of_handle(*event.anchor);
    }
    if (const std::optional<Float3>& normal = event.normal) {
        command.treatment.normal = {(*normal)[0], (*normal)[1], (*normal)[2]};
    }
    if (event.key) {
        command.prediction = {*event.key, std::move(event.predicted_by)};
    }
    return command;
}

} // namespace

std::string id_of_handle(std::uint64_t number) {
    return "handle " + std::to_string(number);
}

Inbox::Inbox(std::function<void()> wake) : wake_(std::move(wake)) {
    coming_.reserve(usual_errands);
    running_.reserve(usual_errands);
}

void Inbox::refuse_as_too_late() {
    throw Error("the timeline has ended");
}

void Inbox::refuse_for_now() const {
    if (has_fault_) {
        throw Unavailable("the cluster's stream cannot be reached, so the server takes no commands for now");
    }
    throw Overloaded("this tick already has " + std::to_string(limits::commands_per_tick) +
                     " commands, which is the limit");
}

bool Inbox::offer(Task&& task, const Claim& claim) {
    const std::lock_guard lock(mutex_);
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
    coming_.emplace_back(std::move(task), claim.commands);
    // The server's core had this memory last, and unlocking waits for it to come.
    if (coming_.size() + errands_ahead < coming_.capacity()) {
        const auto* ahead = reinterpret_cast<const char*>(coming_.data() + coming_.size() + errands_ahead);
        for (std::size_t line = 0; line < sizeof(Errand); line += cache_line_bytes) {
            __builtin_prefetch(ahead + line, 1);
        }
    }
    return true;
}

bool Inbox::post(Work work) {
    const std::lock_guard lock(mutex_);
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

void Inbox::hurry() {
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
    Errand errand = std::move(running_[next_++]);
    running_commands_ -= errand.commands;
    if (auto* event = std::get_if<PlainEvent>(&errand.task)) {
        service_->follow(command_for(std::move(*event)));
    } else {
        std::get<Work>(errand.task)(*service_);
    }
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
