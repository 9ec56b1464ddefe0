// Shares any number of pieces of work among the threads of a `Jobs`.
#pragma once

#include "sparkwire/jobs.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

namespace sparkwire {

/// Calls `work(thread, piece)` for each piece, with `thread` below `most_threads`. Each thread takes the next
/// piece as soon as it is free. A thread stops if `work` throws, and the caller gets the first such failure.
template <class Work>
void share_out(const Jobs& jobs, std::size_t most_threads, std::size_t pieces, const Work& work) {
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> has_failed = false;
    std::exception_ptr failure;
    const auto job = [&](std::size_t thread) {
        try {
            for (std::size_t piece = next++; piece < pieces; piece = next++) {
                work(thread, piece);
            }
        } catch (...) { // a host's threads should not hear of it
            if (!has_failed.exchange(true)) {
                failure = std::current_exception();
            }
        }
    };
    jobs.run(std::min(most_threads, pieces), std::cref(job));
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace sparkwire
