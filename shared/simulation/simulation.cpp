#include "shared/simulation/simulation.hpp"

#include "shared/simulation/replay.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// Ticks between the times when pools give back memory that they have not needed.
constexpr Tick trim_interval = 64;

} // namespace

Simulation::Simulation(const Definitions& definitions, const SimulationSettings& settings)
    : definitions_(definitions), settings_(settings),
      machine_(
          std::make_unique<Machine>(settings_.kernels != nullptr ? *settings_.kernels : default_kernels())),
      budget_(settings_.caps) {}

void Simulation::restart(Tick tick, const Caps& caps) {
    counters_.removed += particle_count();
    settings_.caps = caps;
    budget_ = Budget(caps);
    next_tick_ = tick;
    pools_.clear();
    emitters_.clear();
}

Pool& Simulation::pool_for(EffectNumber effect) {
    auto slot = std::ranges::lower_bound(pools_, effect, {}, [](const auto& pool) { return pool->number(); });
    if (slot == pools_.end() || (*slot)->number() != effect) {
        slot = pools_.insert(slot, std::make_unique<Pool>(definitions_.at(effect), settings_.interpolate));
    }
    return **slot;
}

Emitter& Simulation::start(const Start& start, const std::optional<Checkpoint>& checkpoint) {
    if (emitters_.contains(start.id)) {
        drop({&start.id, 1});
    }
    Pool& pool = pool_for(start.effect);
    const std::uint32_t row = pool.emitters().add(start, checkpoint);
    emitters_[start.id] = {&pool, row};
    return pool.emitters()[row];
}

void Simulation::stop(Id id) {
    if (const auto found = emitters_.find(id); found != emitters_.end()) {
        found->second.pool->emitters()[found->second.row].stopped = true;
    }
}

void Simulation::move(Id id, const Place& place) {
    if (const auto found = emitters_.find(id); found != emitters_.end()) {
        found->second.pool->emitters().move(found->second.row, place, next_tick_);
    }
}

void Simulation::drop(std::span<const Id> ids) {
    for (const Id id : ids) {
        if (const auto found = emitters_.find(id); found != emitters_.end()) {
            found->second.pool->doom(found->second.row);
        }
    }
    for (const auto& pool : pools_) {
        counters_.removed += pool->remove_doomed(retired_);
    }
    forget_retired();
}

// Every death comes before any birth, so that the budget knows how much room there is.
void Simulation::run_tick() {
    const TickContext context{*machine_, counters_, next_tick_++};
    finished_.clear();
    for (const auto& pool : pools_) {
        pool->emitters().tick(*machine_, context.now, finished_);
        pool->step(context);
        if (!settings_.particles || context.now + pool->effect().horizon <= aim_) {
            pool->emitters().pass_over_births(*machine_, context.now);
        }
    }
    budget_.plan(pools_, eye_, context.now, counters_);
    for (const auto& pool : pools_) {
        pool->give_birth(context);
        pool->emitters().retire(context.now, budget_.remembers_drops() ? pool->typical_life() : 0, retired_);
    }
    forget_retired();
    if (context.now % trim_interval == 0) {
        std::erase_if(pools_, [](const auto& pool) { return !pool->trim(); });
    }
}

void Simulation::forget_retired() {
    for (const Id id : retired_) {
        emitters_.erase(id);
    }
    retired_.clear();
}

void Simulation::rebuild(std::span<const Story> stories) {
    // An emitter that the budget has thinned keeps the very particles that it has, so that none flickers.
    std::vector<Story> thinned;
    std::vector<Story> whole;
    std::vector<Id> whole_ids;
    Rosters rosters;
    std::uint8_t priority = priority_count - 1;
    for (const Story& story : stories) {
        if (const Emitter* emitter = find(story.start.id); emitter != nullptr && emitter->account.thinned) {
            thinned.push_back(story);
            rosters[story.start.id].account = emitter->account;
        } else {
            whole.push_back(story);
            whole_ids.push_back(story.start.id);
            priority = std::min(priority, definitions_.at(story.start.effect)->define.standing.priority);
        }
    }
    const auto replay = [this](std::span<const Story> some, const Caps& caps, const Rosters& kept) {
        SimulationSettings settings = settings_;
        settings.caps = caps;
        Replay scratch(definitions_, settings, some, kept, next_tick_ - 1, eye_);
        scratch.run_before(next_tick_);
        adopt(scratch.simulation(), some);
    };
    if (!thinned.empty()) {
        for (const auto& pool : pools_) {
            pool->list_ordinals(rosters);
        }
        replay(thinned, {}, rosters);
    }
    if (!whole.empty()) {
        drop(whole_ids);
        replay(whole, budget_.room_for(pools_, priority), {});
        budget_.enforce(pools_, counters_);
    }
}

void Simulation::adopt(const Simulation& other, std::span<const Story> stories) {
    std::vector<Id> ids;
    std::ranges::transform(stories, std::back_inserter(ids),
                           [](const Story& story) { return story.start.id; });
    drop(ids);
    for (const auto& theirs : other.pools_) {
        Pool& pool = pool_for(theirs->number());
        for (const std::uint32_t row : pool.adopt(*theirs)) {
            emitters_[pool.emitters()[row].id] = {&pool, row};
        }
    }
    counters_.spawned += other.particle_count();
    counters_.over_budget += other.counters_.over_budget;
    counters_.over_layer_budget += other.counters_.over_layer_budget;
    counters_.over_emitter_budget += other.counters_.over_emitter_budget;
}

std::size_t Simulation::particle_count() const {
    std::size_t count = 0;
    for (const auto& pool : pools_) {
        count += pool->size();
    }
    return count;
}

const Emitter* Simulation::find(Id id) const {
    const auto found = emitters_.find(id);
    return found == emitters_.end() ? nullptr : &found->second.pool->emitters()[found->second.row];
}

std::optional<Checkpoint> Simulation::checkpoint(Id id) const {
    if (const Emitter* emitter = find(id); emitter == nullptr || emitter->finished) {
        return std::nullopt;
    }
    const Slot& slot = emitters_.at(id);
    return slot.pool->emitters().checkpoint(slot.row);
}

} // namespace sparkwire
