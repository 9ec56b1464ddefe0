// Threads that help their caller through a list of jobs. They sleep between lists, and the caller never waits
// for one to wake.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sparkwire {

class ThreadTeam {
public:
    using Job = std::function<void(std::size_t index)>;

    /// `size` counts the caller of `share`. Throws an Error if it is out of range.
    explicit ThreadTeam(std::size_t size);

    [[nodiscard]] std::size_t size() const { return threads_.size() + 1; }

    /// Calls `job` once with each index below `count`, and returns when all have returned. If any has thrown,
    /// it then throws the same.
    void share(std::size_t count, const Job& job);

private:
    /// Runs jobs until every one has been taken.
    void work(std::unique_lock<std::mutex>& lock);

    std::mutex mutex_;
    std::condition_variable_any has_jobs_;
    std::condition_variable all_finished_;
    const Job* job_ = nullptr;
    std::size_t count_ = 0;
    std::size_t taken_ = 0;
    std::size_t finished_ = 0;
    std::exception_ptr failure_;
    std::vector<std::jthread> threads_;
};

} // namespace sparkwire
