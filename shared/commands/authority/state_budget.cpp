#include "shared/commands/authority/state_budget.hpp"

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/history/history.hpp"
#include "shared/simulation/timeline/stored_size.hpp"
#include "sparkwire/error.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace sparkwire {

namespace {

/// The bound on births is seldom reached for long, so it counts for only so many ticks.
constexpr std::uint64_t ticks_of_births = 16;

/// Where a parameter decides the births, the compiler has no bound. Real effects then have far fewer than
/// this.
constexpr std::uint32_t assumed_births = 1000;

std::string size_in_words(std::size_t bytes) {
    return fmt::format("{:.3g} MiB", static_cast<double>(bytes) / limits::mebibyte);
}

} // namespace

StateBudget::Reservation& StateBudget::Reservation::operator=(Reservation&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(load_, other.load_);
    return *this;
}

StateBudget::Reservation::~Reservation() {
    if (budget_ != nullptr) {
        budget_->used_ -= load_;
    }
}

void StateBudget::lower_limit(std::size_t bytes, std::string remedy) {
    if (bytes < limit_) {
        limit_ = bytes;
        remedy_ = "; or " + std::move(remedy);
    }
}

void StateBudget::require(const Load& load, std::size_t entries) {
    const double share = purpose == Purpose::growth ? limits::state_share_for_growth : 1;
    const auto room = static_cast<std::size_t>(share * static_cast<double>(limit_));
    if (const std::size_t wanted = bytes() + load.bytes; wanted > room) {
        throw Overloaded(fmt::format("the timeline's state would take {}, and the limit is {}; keep fewer "
                                     "emitters, blocks or viewers' terms, or shorten particles' lives{}",
                                     size_in_words(wanted), size_in_words(room), remedy_));
    }
    if (static_cast<double>(used_.steps + load.steps) > share * limits::state_steps) {
        throw Overloaded(
            "the timeline's emitters would take too long to rebuild; end some, shorten their particles' "
            "lives, or give those with \"max_particles\" fewer births");
    }
    if (load.essential_particles != 0 &&
        used_.essential_particles + load.essential_particles > limits::essential_particles) {
        throw Overloaded(fmt::format(
            "this could add {} essential particles to the {} that there can be already, and the limit "
            R"(is {}; wait for some to end, or "remove" them)",
            load.essential_particles, used_.essential_particles, limits::essential_particles));
    }
    count_new_entries();
    if (tick_bytes_ + load.bytes > room || frame_.entries.size() + entries > limits::entries_per_tick) {
        throw Overloaded(fmt::format("tick {} would have over {} or {} entries, which is the limit",
                                     frame_.tick, size_in_words(room), limits::entries_per_tick));
    }
}

void StateBudget::count_new_entries() {
    const auto count = [this](const StampedAudience& audience) {
        if (!audience.is_everyone() && scopes_.insert(audience.scope()).second) {
            tick_bytes_ += stored_size(audience.names());
        }
    };
    for (; counted_entries_ < frame_.entries.size(); ++counted_entries_) {
        const Entry& entry = frame_.entries[counted_entries_];
        tick_bytes_ += stored_size(entry);
        std::visit(
            [&](const auto& content) {
                if constexpr (requires { content.audience.scope(); }) {
                    count(content.audience);
                }
            },
            entry);
    }
}

void StateBudget::reserve_until(Tick last, const Load& load) {
    used_ += load;
    expiring_[last] += load;
}

void StateBudget::begin_tick() {
    counted_entries_ = tick_bytes_ = 0;
    scopes_.clear();
    while (!expiring_.empty() && expiring_.begin()->first < frame_.tick) {
        used_ -= expiring_.extract(expiring_.begin()).mapped();
    }
}

// A history begins at most two reviews back, and is kept for a horizon once its emitter has finished.
EffectLoad::EffectLoad(const Define& define, const CompiledEffect& effect,
                       const std::optional<EmitterExtent>& extent)
    : span(effect.span()), horizon(extent ? extent->horizon : effect.horizon()),
      history_ticks(2 * review_interval(horizon) + horizon),
      path_ticks(effect.trails ? history_ticks : horizon),
      essential_particles(define.culling.essential ? effect.most_particles : 0) {
    for (const Part& part : effect.parts) {
        if (!part.is_root) {
            continue;
        }
        checkpoint_bytes += least_stored_size + part.tick.columns * sizeof(Lane);
        tick_steps += 6 * cost::visit + part.tick.code.size() + (part.has_target() ? 4 * cost::lookup : 0);
        if (part.cap) { // its coming deaths, most of them in two bytes
            const std::size_t counted = part.most_counted != 0 ? part.most_counted : frozen::births_per_tick;
            const Tick life = std::min(part.life, horizon);
            const std::size_t ticks = std::min<std::size_t>(life + 1, counted);
            checkpoint_bytes += 2 * (ticks + std::min(ticks, counted / 128) + life / 128) + 8;
        }
        if (part.tally) {
            const bool is_ordered = !part.tally->carries.empty();
            const std::uint32_t births =
                part.most_tallied == Part::unbounded ? assumed_births : part.most_tallied;
            birth_steps +=
                std::min(births, is_ordered ? frozen::ordered_births_per_tick : frozen::births_per_tick) *
                ((is_ordered ? cost::lookup : 4 * cost::visit) + part.tally->program.code.size());
        }
    }
}

Load EffectLoad::of(const Start& start) const {
    const Tick ticks = std::min(start.once ? span : history_ticks, history_ticks - horizon);
    return {stored_size(start) + (!start.once || span > horizon ? checkpoint_bytes : 0),
            ticks * tick_steps + ticks_of_births * birth_steps, essential_particles};
}

Load EffectLoad::of_audience_change(bool lets_in) const {
    return {least_stored_size + (lets_in ? checkpoint_bytes : 0)};
}

Load EffectLoad::of_parameter_changes(std::size_t count) const {
    return {count * parameter_change_size, count * (cost::lookup + tick_steps)};
}

void RecentBytes::add(std::size_t bytes, Tick now, Tick ticks) {
    if (now - since_ > ticks) {
        older_ = std::exchange(newer_, 0);
        since_ = now;
    }
    newer_ += bytes;
}

// The gap since the last sample may take two more bytes. The followers share the sample, but each is listed
// in every cell of a history's grid that it passes through.
Load load_of_sample(const Sample& before, const Sample& sample, std::size_t followers) {
    const double cells = std::min(std::sqrt(before.place.squared_distance(sample.place)) / Grid::slack, 1.0);
    return {stored_size(before, sample) + 2 +
                static_cast<std::size_t>(cells * static_cast<double>(followers * sizeof(Grid::Cell))),
            followers * cost::lookup};
}

} // namespace sparkwire
