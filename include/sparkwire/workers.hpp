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
    void work(std::size_t index);

    const Jobs::Job* job_ = nullptr; ///< null to stop
    std::size_t count_ = 0;
    std::atomic<std::uint32_t> round_ = 0;
    std::atomic<std::uint32_t> answers_ = 0; ///< one from each thread for each round
    std::vector<std::jthread> threads_;
};

} // namespace sparkwire
