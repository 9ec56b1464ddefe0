// Keeps a timeline within what can be recorded, sent and taken up again.
//
// Limits multiply: emitters times their checkpoints, anchors times the length of their paths, chunks times
// their edits. No limit on one of those bounds the product, so the authority counts the product itself.
// Everything that a checkpoint will hold reserves its size here for as long as it may be in one, and a
// command that would pass the limit is refused.
#pragma once

#include "shared/simulation/timeline/compiled_effect.hpp"
#include "shared/simulation/timeline/entry.hpp"

#include <functional>
#include <set>

namespace sparkwire {

struct Load {
    std::size_t bytes = 0;                 ///< in a checkpoint, as `stored_size` counts them
    std::uint64_t steps = 0;               ///< to rebuild it from there, as `spend` counts them
    std::uint64_t essential_particles = 0; ///< that it could have at once

    Load& operator+=(const Load& more) {
        bytes += more.bytes;
        steps += more.steps;
        essential_particles += more.essential_particles;
        return *this;
    }
    Load& operator-=(const Load& less) {
        bytes -= less.bytes;
        steps -= less.steps;
        essential_particles -= less.essential_particles;
        return *this;
    }
};

class StateBudget {
public:
    /// Gives its load back when it is destroyed or replaced. The budget must outlive it.
    class Reservation {
    public:
        Reservation() = default;
        Reservation(StateBudget& budget, const Load& load) : budget_(&budget), load_(load) {
            budget.used_ += load;
        }
        Reservation(Reservation&& other) noexcept { *this = std::move(other); }
        Reservation& operator=(Reservation&& other) noexcept;
        ~Reservation();

    private:
        StateBudget* budget_ = nullptr;
        Load load_;
    };

    /// What is new is refused first, so that there is still room to keep up what is playing.
    enum class Purpose : std::uint8_t { growth, upkeep };

    /// `more_bytes` gives those that are counted elsewhere. `open_frame` must outlive this.
    StateBudget(const Frame& open_frame, std::function<std::size_t()> more_bytes)
        : frame_(open_frame), more_bytes_(std::move(more_bytes)) {}

    /// Of the command that is being followed.
    Purpose purpose = Purpose::upkeep;

    /// `remedy` says how to get more than that.
    void lower_limit(std::size_t bytes, std::string remedy);
    [[nodiscard]] std::size_t limit() const { return limit_; }
    [[nodiscard]] std::size_t bytes() const { return used_.bytes + more_bytes_(); }

    /// Throws an `Overloaded` unless the state and the open tick both have room for so much more.
    void require(const Load& load = {}, std::size_t entries = 0);

    void reserve_until(Tick last, const Load& load);

    /// The open frame is a new one.
    void begin_tick();

private:
    void count_new_entries();

    const Frame& frame_;
    std::function<std::size_t()> more_bytes_;
    std::size_t limit_ = limits::state_bytes;
    std::string remedy_;
    Load used_;
    std::map<Tick, Load> expiring_;

    // Of the open frame.
    std::size_t counted_entries_ = 0;
    std::size_t tick_bytes_ = 0;
    std::set<AudienceScope> scopes_;
};

/// What each emitter of an effect can come to.
struct EffectLoad {
    /// An emitter may have an `extent` of its own.
    EffectLoad(const Define& define, const CompiledEffect& effect,
               const std::optional<EmitterExtent>& extent = std::nullopt);
    EffectLoad() = default;

    [[nodiscard]] Load of(const Start& start) const;
    /// A change of audience. One that may let a viewer in has a checkpoint of its own.
    [[nodiscard]] Load of_audience_change(bool lets_in) const;

    /// Of so many values that are set.
    [[nodiscard]] Load of_parameter_changes(std::size_t count) const;

    Tick span = 0;
    Tick horizon = 0;
    Tick history_ticks = 0; ///< the longest that a history of it is kept
    Tick path_ticks = 0;    ///< and a sample of its path
    std::size_t checkpoint_bytes = 0;
    std::uint64_t tick_steps = 0;
    std::uint64_t birth_steps = 0; ///< in a tick
    std::uint32_t essential_particles = 0;
};

/// At least the bytes that have been reserved lately. They must stay for longer if their emitter's horizon
/// widens.
class RecentBytes {
public:
    /// Each is reserved for no more than `ticks`.
    void add(std::size_t bytes, Tick now, Tick ticks);
    [[nodiscard]] std::size_t total() const { return older_ + newer_; }

private:
    Tick since_ = 0; ///< of the newer
    std::size_t older_ = 0;
    std::size_t newer_ = 0;
};

/// Of one sample of an anchor's path.
Load load_of_sample(const Sample& before, const Sample& sample, std::size_t followers);

} // namespace sparkwire
