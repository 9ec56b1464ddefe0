// Whichever thread is free takes the next job, the caller too. So the caller never waits for one to wake.
#include "sparkwire/workers.hpp"

#include <chrono>

namespace sparkwire {
namespace {

/// A tick's rounds come sooner after each other than a sleeping thread can wake.
void await_change(const std::atomic<std::uint32_t>& counter, std::uint32_t old) {
    const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (counter == old && std::chrono::steady_clock::now() < patience) {
        std::this_thread::yield();
    }
    counter.wait(old);
}

} // namespace

Workers::Workers(std::size_t threads) {
    while (threads_.size() + 1 < threads) {
        threads_.emplace_back([this] {
            do {
                await_change(untaken_, 0);
            } while (take_jobs());
        });
    }
}

Workers::~Workers() {
    job_ = nullptr;
    untaken_ = static_cast<std::uint32_t>(threads_.size());
    untaken_.notify_all();
}

Jobs Workers::jobs() {
    return {threads_.size() + 1, [this](std::size_t count, const Jobs::Job& job) { run(count, job); }};
}

void Workers::run(std::size_t count, const Jobs::Job& job) {
    if (count == 0) {
        return;
    }
    job_ = &job;
    untaken_ = unfinished_ = static_cast<std::uint32_t>(count - 1);
    untaken_.notify_all();
    job(0);
    take_jobs();
    for (std::uint32_t left = unfinished_; left != 0; left = unfinished_) {
        await_change(unfinished_, left);
    }
}

bool Workers::take_jobs() {
    for (std::uint32_t index = untaken_; index != 0; index = untaken_) {
        if (!untaken_.compare_exchange_weak(index, index - 1)) {
            continue;
        }
        if (job_ == nullptr) {
            return false;
        }
        (*job_)(index);
        --unfinished_;
        unfinished_.notify_one();
    }
    return true;
}

} // namespace sparkwire
