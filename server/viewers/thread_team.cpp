#include "server/viewers/thread_team.hpp"

#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <utility>

namespace sparkwire {

ThreadTeam::ThreadTeam(std::size_t size) {
    if (size < 1 || size > limits::server_threads) {
        throw Error(
            fmt::format("a server can have from 1 to {} threads, not {}", limits::server_threads, size));
    }
    while (threads_.size() + 1 < size) {
        threads_.emplace_back([this](const std::stop_token& stop) {
            std::unique_lock lock(mutex_);
            while (has_jobs_.wait(lock, stop, [this] { return taken_ < count_; })) {
                work(lock);
            }
        });
    }
}

void ThreadTeam::share(std::size_t count, const Job& job) {
    std::unique_lock lock(mutex_);
    job_ = &job;
    count_ = count;
    taken_ = finished_ = 0;
    if (count > 1) {
        has_jobs_.notify_all();
    }
    work(lock);
    all_finished_.wait(lock, [this] { return finished_ == count_; });
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
}

void ThreadTeam::work(std::unique_lock<std::mutex>& lock) {
    while (taken_ < count_) {
        const std::size_t index = taken_++;
        lock.unlock();
        std::exception_ptr failure;
        try {
            (*job_)(index);
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        failure_ = failure ? failure : failure_;
        ++finished_;
    }
    all_finished_.notify_one();
}

} // namespace sparkwire
