// Bounds what an untrusted timeline can cost.
//
// A few bytes can ask for a long program over many births, for many ticks of the past, among many blocks. No
// limit on one of those bounds their product, so the product itself is counted. Code whose cost a timeline
// decides calls `spend` before the work, and `keep` or `HeldMemory::set` as it takes memory. With no
// allowance in force on the thread, as on a server, they do nothing. Counting never changes a particle: it
// only throws.
#pragma once

#include "shared/simulation/text/limits.hpp"

#include <atomic>
#include <memory>

namespace sparkwire {

/// Work is counted in steps. One is a simple operation on one particle, or about a tenth of a nanosecond.
namespace cost {
inline constexpr std::uint64_t byte = 4;       ///< copying or comparing one
inline constexpr std::uint64_t visit = 50;     ///< a round of a short loop
inline constexpr std::uint64_t lookup = 1000;  ///< finding something in a tree, or allocating it
inline constexpr std::uint64_t entry = 20'000; ///< beginning an emitter, or anything else with many of those
} // namespace cost

struct CostLimits {
    std::uint64_t work = limits::viewer_steps; ///< steps for one tick, with all that is rebuilt for it
    std::size_t memory = limits::viewer_bytes; ///< bytes, besides assets and frames that wait
};

/// Make it with `std::make_shared`. One thread owns it, and may put it in force on others that it waits for.
class Allowance : public std::enable_shared_from_this<Allowance> {
public:
    /// Puts an allowance, or with null none, in force on this thread for as long as it lives.
    class InForce {
    public:
        explicit InForce(Allowance* allowance) : outer_(current) { change_to(allowance); }
        InForce(const InForce&) = delete;
        InForce& operator=(const InForce&) = delete;
        ~InForce() { change_to(outer_); }

    private:
        Allowance* outer_;
    };

    explicit Allowance(const CostLimits& cost_limits) : cost_limits_(cost_limits) {}

    /// On this thread. Null if there is none.
    [[nodiscard]] static Allowance* in_force() { return current; }

    /// Another tick begins.
    void renew() { renewed_ = spent(); }

    /// What `keep` has added up is never given back, so its owner counts afresh now and then.
    [[nodiscard]] bool needs_recount() const { return kept_ - recounted_ > cost_limits_.memory / 16; }
    void recount(std::size_t bytes) { kept_ = recounted_ = bytes; }

    [[nodiscard]] const CostLimits& cost_limits() const { return cost_limits_; }
    [[nodiscard]] std::uint64_t spent() const { return spent_ + (current == this ? unreported : 0); }
    [[nodiscard]] std::size_t memory() const { return kept_ + held_; }

private:
    friend class HeldMemory;
    friend void spend(std::uint64_t steps);
    friend void keep(std::size_t bytes);

    /// A thread reports its work in batches of this many steps, or a few microseconds.
    static constexpr std::uint64_t batch_steps = 32'768;

    static void change_to(Allowance* allowance);
    static void report_work();
    void require_room(std::size_t bytes) const;

    static inline thread_local Allowance* current = nullptr;
    static inline thread_local std::uint64_t unreported = 0;

    CostLimits cost_limits_;
    std::atomic<std::uint64_t> spent_ = 0;
    std::uint64_t renewed_ = 0;
    std::atomic<std::size_t> kept_ = 0;
    std::size_t recounted_ = 0;
    std::atomic<std::size_t> held_ = 0;
};

/// Throws an Error if the tick's work would pass the limit.
inline void spend(std::uint64_t steps) {
    if ((Allowance::unreported += steps) > Allowance::batch_steps) {
        Allowance::report_work();
    }
}

/// Counts memory until the next `Allowance::recount`, and the work of filling it. Throws an Error as above,
/// or if memory would pass the limit.
void keep(std::size_t bytes);

/// Counts memory for as long as it lives, against the allowance under which it first had any.
class HeldMemory {
public:
    HeldMemory() = default;
    HeldMemory(const HeldMemory& other) { set(other.bytes_); }
    HeldMemory(HeldMemory&& other) noexcept { swap(other); }
    HeldMemory& operator=(HeldMemory other) noexcept {
        swap(other);
        return *this;
    }
    ~HeldMemory();

    /// Throws an Error if memory would pass the limit.
    void set(std::size_t bytes);

private:
    void swap(HeldMemory& other) noexcept;

    std::shared_ptr<Allowance> allowance_;
    std::size_t bytes_ = 0;
};

} // namespace sparkwire
