#include "server/inbox.hpp"

#include "shared/authority/overloaded.hpp"

#include <utility>

namespace sparkwire {
namespace {

void refuse_as_too_late(const Inbox::Errand& errand) {
    errand.refuse(std::make_exception_ptr(Error("the timeline has ended")));
}

} // namespace

void Inbox::push(Errand errand) {
    std::unique_lock lock(mutex_);
    if (errand.essential && serving_ != std::thread::id() && serving_ != std::this_thread::get_id()) {
        has_room_.wait(lock, [this] { return closed_ || commands_ < most_commands_; });
    }
    if (closed_) {
        refuse_as_too_late(errand);
    } else if (!errand.essential && commands_ >= most_commands_) {
        errand.refuse(std::make_exception_ptr(
            Overloaded("the server is overloaded: " + std::to_string(commands_) + " commands wait for it")));
    } else {
        commands_ += errand.commands;
        errands_.push_back(std::move(errand));
        if (errands_.size() == 1) {
            wake_();
        }
    }
}

void Inbox::open() {
    const std::lock_guard lock(mutex_);
    serving_ = std::this_thread::get_id();
}

bool Inbox::run_one() {
    std::unique_lock lock(mutex_);
    if (errands_.empty()) {
        return false;
    }
    const Errand errand = std::move(errands_.front());
    errands_.pop_front();
    commands_ -= errand.commands;
    lock.unlock();
    has_room_.notify_all();
    errand.run();
    return true;
}

void Inbox::close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    for (const Errand& errand : std::exchange(errands_, {})) {
        refuse_as_too_late(errand);
    }
    has_room_.notify_all();
}

} // namespace sparkwire
