// Threads to lend to a simulation, for a host that has no job system of its own.
#pragma once

#include "sparkwire/jobs.hpp"

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace sparkwire {

class Workers {
public:
    /// Starts one thread fewer, since the caller of `Jobs::run` works too.
    explicit Workers(std::size_t threads);
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    /// For one simulation at a time, which this must outlive.
    [[nodiscard]] Jobs jobs();

private:
    void run(std::size_t count, const Jobs::Job& job);
    /// Runs jobs until none is left to take. False if this thread must stop.
    bool take_jobs();

    const Jobs::Job* job_ = nullptr; ///< null to stop
    // Counts of the round's jobs, besides the first, which is the caller's.
    std::atomic<std::uint32_t> untaken_ = 0;
    std::atomic<std::uint32_t> unfinished_ = 0;
    std::vector<std::jthread> threads_;
};

} // namespace sparkwire
