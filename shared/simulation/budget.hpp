// Decides how many of the particles that are due get made. It never touches a live one, which is what keeps
// the subset law.
//
// Under pressure every emitter keeps the same share of its births, so streams thin out rather than turning
// into bursts. The share is the limit over the demand: how many particles would be alive with no budget.
// That is known without simulating the others, because each admitted particle stands for those that its
// emitter dropped just before it. With nothing dropped the demand is exact, so a budget that is large
// enough drops nothing.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sparkwire {

/// What a budget remembers about one emitter.
struct Account {
    double credit = 0.5;       ///< the fraction of a particle that it is owed
    std::uint32_t dropped = 0; ///< births since its last admitted one
};

struct Admission {
    std::uint32_t count = 0;
    std::uint32_t weight = 0; ///< births that each admitted particle stands for, in 256ths
};

class Budget {
public:
    explicit Budget(std::size_t limit) : limit_(limit) {}

    /// Begins a tick's births, of which there are at most `due` in all.
    void plan(std::uint64_t due);

    Admission admit(std::uint32_t due, Account& account);

    /// Particles have died; `weight` is the sum of theirs.
    void release(std::size_t count, std::uint64_t weight);

    [[nodiscard]] std::size_t live() const { return live_; }

private:
    std::size_t limit_;
    std::size_t live_ = 0;
    std::uint64_t live_weight_ = 0;
    double share_ = 1;
};

} // namespace sparkwire
