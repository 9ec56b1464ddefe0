#pragma once

#include <deque>
#include <mutex>

namespace sparkwire::c {

/// Holds what C++ gives to a callback until the host asks for it, since few FFIs can take a call on a thread
/// that is not their own. Safe from any thread. When it is full, the oldest makes way.
template <class Item>
class Backlog {
public:
    void put(Item item) {
        const std::lock_guard lock(mutex_);
        if (items_.size() == longest) {
            items_.pop_front();
        }
        items_.push_back(std::move(item));
    }

    /// False if it is empty.
    bool take(Item& item) {
        const std::lock_guard lock(mutex_);
        if (items_.empty()) {
            return false;
        }
        item = std::move(items_.front());
        items_.pop_front();
        return true;
    }

private:
    static constexpr std::size_t longest = 4096;

    std::mutex mutex_;
    std::deque<Item> items_;
};

} // namespace sparkwire::c
