#include "shared/simulation/particles/simulation.hpp"

#include "shared/simulation/engine/random.hpp"
#include "shared/simulation/particles/replay.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// Ticks between the times when pools give back memory that they have not needed.
constexpr Tick trim_interval = 64;

const Kernels& kernels_of(const SimulationSettings& settings) {
    return settings.kernels != nullptr ? *settings.kernels : default_kernels();
}

/// Adds the time for which it exists to a pool's.
class PoolTimer {
public:
    PoolTimer(Pool& pool, const SimulationSettings& settings) : pool_(pool), clock_(settings.clock) {}
    ~PoolTimer() { pool_.add_time(now() - start_); }

private:
    [[nodiscard]] std::uint64_t now() const { return clock_ != nullptr ? clock_() : 0; }

    Pool& pool_;
    std::uint64_t (*clock_)();
    std::uint64_t start_ = now();
};

} // namespace

Simulation::Simulation(const Definitions& definitions, const SimulationSettings& settings)
    : definitions_(definitions), settings_(settings), job_runner_(kernels_of(settings), settings_.jobs),
      probe_(settings_.environment, kernels_of(settings)), budget_(settings_.caps) {}

void Simulation::restart(Tick tick, const Caps& caps) {
    counters_.removed += particle_count();
    for (WorkerState& worker : job_runner_.workers()) {
        worker.death_counts = {}; // a refusal may have cut a tick short
    }
    settings_.caps = caps;
    budget_ = Budget(caps);
    next_tick_ = tick;
    pools_.clear();
    root_parts_.clear();
    bound_parts_.clear();
    new_scopes_.clear();
    fired_.sounds.clear();
    emitter_count_ = 0;
}

template <class Visit>
void Simulation::each_root_part(Id id, Visit visit) const {
    const auto [first, last] = root_parts_.equal_range(id);
    std::for_each(first, last, [&](const auto& entry) {
        spend(2 * cost::visit);
        visit(*entry.second.pool, entry.second.row);
    });
}

template <class Visit>
void Simulation::each_anchored_part(Id id, Visit visit) const {
    each_root_part(id, visit);
    if (const auto bound = bound_parts_.find(id); bound != bound_parts_.end()) {
        for (const Slot& slot : bound->second) {
            visit(*slot.pool, slot.row);
        }
    }
}

Pool& Simulation::pool_for(EffectNumber effect, std::uint16_t part) {
    const auto key_of_pool = [](const auto& pool) { return std::pair(pool->number(), pool->part_number()); };
    auto slot = std::ranges::lower_bound(pools_, std::pair(effect, part), {}, key_of_pool);
    if (slot == pools_.end() || key_of_pool(*slot) != std::pair(effect, part)) {
        spend(pools_.size() * cost::byte);
        slot =
            pools_.insert(slot, std::make_unique<Pool>(definitions_.at(effect), part, settings_.interpolate));
        if (settings_.fixed_pool && settings_.caps.particles != no_cap) {
            (*slot)->reserve(std::min(settings_.caps.particles, limits::particles));
        }
    }
    return **slot;
}

bool Simulation::enlist(Emitter& emitter) const {
    static const ParticleSubset nobody;
    if (subsets_ == nullptr) {
        // Spread the first admissions of equal emitters over time.
        emitter.account.credit = random_unit(scramble(static_cast<std::uint32_t>(emitter.id)), golden_step);
        return true;
    }
    const auto found = subsets_->find(emitter.id);
    const ParticleSubset& subset = found != subsets_->end() ? found->second : nobody;
    emitter.subset = &subset.ordinals;
    emitter.account = subset.account;
    emitter.account.thinned = true;
    return found != subsets_->end();
}

void Simulation::add(Pool& pool, std::uint32_t row) {
    ++emitter_count_;
    if (pool.part().is_root) {
        root_parts_.emplace(pool.emitters()[row].root, Slot{&pool, row});
    } else if (pool.part().is_bound) {
        bound_parts_[pool.emitters()[row].root].insert({&pool, row});
    }
}

void Simulation::start(const Start& start, const std::optional<Checkpoint>& checkpoint) {
    const FloatMode mode;
    if (root_parts_.contains(start.id)) {
        drop({&start.id, 1});
    }
    const auto emitter_for = [&](std::uint16_t part) {
        Emitter emitter{.id = part == 0 ? start.id : derived_id(start.id, part),
                        .root = start.id,
                        .world = key_of(start.world),
                        .place = start.place,
                        .attitude = start.attitude,
                        .scope = start.audience.scope(),
                        .horizon = start.extent ? start.extent->horizon : ~Tick{0}};
        enlist(emitter);
        return emitter;
    };
    if (checkpoint) {
        for (const PartState& state : *checkpoint) {
            Pool& pool = pool_for(start.effect, state.part);
            add(pool, pool.emitters().resume(emitter_for(state.part), state));
        }
        return;
    }
    const std::vector<Part>& parts = definitions_.at(start.effect)->effect.parts;
    spend(parts.size() * cost::visit);
    for (std::size_t number = 0; number < parts.size(); ++number) {
        if (!parts[number].is_root) {
            continue;
        }
        presets_ = {{emitter_column::seed, start.seed}, {emitter_column::once, to_lane(start.once ? 1 : 0)}};
        spend(parts[number].intakes.size() * (cost::visit + start.arguments.size() * cost::byte));
        for (const Intake& intake : parts[number].intakes) {
            const auto given = std::ranges::find(start.arguments, intake.parameter, &Argument::parameter);
            const bool is_given = given != start.arguments.end();
            presets_.push_back({intake.value, to_lane(is_given ? given->value : intake.fallback)});
            presets_.push_back({intake.given, to_lane(is_given ? 1 : 0)});
        }
        Pool& pool = pool_for(start.effect, static_cast<std::uint16_t>(number));
        add(pool, pool.emitters().begin(emitter_for(pool.part_number()), presets_));
    }
}

void Simulation::begin_fired(Tick first_tick) {
    std::size_t first_preset = 0;
    for (Fired::One& fired : fired_.emitters) {
        const auto presets =
            std::span(fired_.presets).subspan(first_preset, fired.end_of_presets - first_preset);
        first_preset = fired.end_of_presets;
        // An emitter that waits to be rebuilt may have outlasted its effect.
        if (emitter_count_ >= limits::emitters || definitions_.find(fired.effect) == nullptr) {
            ++counters_.over_budget;
        } else if (enlist(fired.emitter)) {
            Pool& pool = pool_for(fired.effect, fired.part);
            fired.emitter.stop = first_tick + pool.part().span;
            add(pool, pool.emitters().begin(std::move(fired.emitter), presets));
        }
    }
    fired_.emitters.clear();
    fired_.presets.clear();
}

void Simulation::stop(Id id) {
    each_root_part(id, [](Pool& pool, std::uint32_t row) { pool.emitters()[row].stop = 0; });
}

void Simulation::move(Id id, const Place& place, const Attitude& attitude, bool jumps) {
    const FloatMode mode;
    const Sample sample{next_tick_, place, jumps, attitude};
    each_anchored_part(id, [&](Pool& pool, std::uint32_t row) { pool.move(row, sample); });
}

void Simulation::set(Id id, const Argument& argument) {
    const FloatMode mode;
    each_root_part(id, [&](Pool& pool, std::uint32_t row) {
        pool.emitters().run_start(job_runner_.machine()); // it may have begun in this tick
        pool.emitters().set(row, argument);
    });
}

void Simulation::widen(Id id, Tick horizon) {
    each_anchored_part(id, [&](Pool& pool, std::uint32_t row) { pool.emitters().widen(row, horizon); });
}

void Simulation::apply_new_scopes() {
    for (std::size_t index = 0; !new_scopes_.empty() && index < pools_.size(); ++index) {
        Emitters& emitters = pools_[index]->emitters();
        spend((1 + emitters.rows()) * 4 * cost::visit);
        for (std::uint32_t row = 0; row < emitters.rows(); ++row) {
            if (const auto found = new_scopes_.find(emitters[row].root); found != new_scopes_.end()) {
                emitters[row].scope = found->second;
            }
        }
    }
    new_scopes_.clear();
}

void Simulation::share_values(const Pool& models) {
    for (std::uint32_t model = 0; model < models.emitters().rows(); ++model) {
        const Emitter& emitter = models.emitters()[model];
        if (!emitter.has_run) {
            continue;
        }
        each_anchored_part(emitter.root, [&](Pool& pool, std::uint32_t row) {
            if (pool.number() == models.number()) {
                pool.emitters().run_start(job_runner_.machine());
                pool.emitters().take_shared(row, models.emitters(), model);
            }
        });
    }
}

void Simulation::drop(std::span<const Id> ids) {
    if (ids.empty()) {
        return;
    }
    const std::set<Id> roots(ids.begin(), ids.end());
    for (const Id id : roots) {
        each_root_part(id, [](Pool& pool, std::uint32_t row) { pool.mark_for_removal(row); });
    }
    for (const auto& pool : pools_) {
        spend((1 + pool->emitters().rows()) * 4 * cost::visit);
        for (std::uint32_t row = 0; !pool->part().is_root && row < pool->emitters().rows(); ++row) {
            if (roots.contains(pool->emitters()[row].root)) {
                pool->mark_for_removal(row);
            }
        }
        counters_.removed += pool->remove_marked(retired_);
        forget_retired(*pool);
    }
}

// Every death comes before any birth, so that the budget knows how much room there is.
void Simulation::run_tick() {
    const FloatMode mode;
    Machine& machine = job_runner_.machine();
    const TickContext context{job_runner_, probe_, fired_, counters_, next_tick_++};
    spend(2 * cost::lookup + fired_.sounds.size() * cost::visit);
    probe_.go_to(context.now);
    apply_new_scopes();
    finished_.clear();
    std::erase_if(fired_.sounds,
                  [&](const Sound& sound) { return sound.tick + settings_.sound_memory < context.now; });
    // What a pool fires is in a later pool, which is added if need be, and so has its first births in this
    // tick.
    for (std::size_t index = 0; index != pools_.size();) {
        Pool& pool = *pools_[index++];
        const PoolTimer timer(pool, settings_);
        pool.emitters().tick(machine, context.now, finished_);
        if (pool.part().figure && pool.part_number() == 0) {
            share_values(pool);
        }
        pool.step(context);
        if (!settings_.particles || context.now + pool.emitters().horizon() <= aim_) {
            pool.emitters().pass_over_births(machine, context.now);
        }
        if (settings_.particles &&
            context.now + std::max(pool.emitters().horizon(), settings_.sound_memory) >= aim_) {
            pool.fire_emitters(context);
        }
        begin_fired(context.now);
    }
    std::ranges::sort(finished_);
    finished_.erase(std::unique(finished_.begin(), finished_.end()), finished_.end());
    std::erase_if(finished_, [this](Id id) { return !has_finished(id); });

    budget_.plan(pools_, eye_, open_attractors(), context.now, counters_);
    for (const auto& pool : pools_) {
        const PoolTimer timer(*pool, settings_);
        pool->give_birth(context);
        pool->emitters().retire(context.now, budget_.remembers_drops() ? pool->typical_life() : 0, retired_);
        forget_retired(*pool);
    }
    begin_fired(next_tick_);
    for (const auto& pool : pools_) {
        const PoolTimer timer(*pool, settings_);
        pool->emitters().run_start(machine);
    }
    if (context.now % trim_interval == 0 && !settings_.fixed_pool) {
        std::erase_if(pools_, [](const auto& pool) { return !pool->trim(); });
    }
}

void Simulation::forget_retired(Pool& pool) {
    emitter_count_ -= retired_.size();
    for (const Retired& retired : retired_) {
        const auto [first, last] = root_parts_.equal_range(retired.first);
        spend(cost::lookup + static_cast<std::uint64_t>(std::distance(first, last)) * cost::visit);
        if (const auto slot =
                std::find_if(first, last, [&](const auto& entry) { return entry.second.pool == &pool; });
            slot != last) {
            root_parts_.erase(slot);
        } else if (const auto bound = bound_parts_.find(retired.first); bound != bound_parts_.end()) {
            bound->second.erase({&pool, retired.second});
            if (bound->second.empty()) {
                bound_parts_.erase(bound);
            }
        }
    }
    retired_.clear();
}

bool Simulation::has_finished(Id id) const {
    bool finished = true;
    each_root_part(id, [&](const Pool& pool, std::uint32_t row) {
        finished = finished && pool.emitters()[row].finished;
    });
    return finished;
}

/// In the world of the emitters that feel them. A viewer has only one.
std::size_t Simulation::open_attractors() const {
    const auto pool = std::ranges::find_if(
        pools_, [](const auto& p) { return p->senses().attractors && p->emitters().rows() != 0; });
    return pool == pools_.end()
               ? 0
               : probe_.open_attractors((*pool)->emitters()[(*pool)->emitters().rows() - 1].world);
}

void Simulation::rebuild(std::span<const EmitterHistory> histories) {
    if (histories.empty()) {
        return;
    }
    const FloatMode mode;
    // An emitter that the budget has thinned keeps the very particles that it has, so that none flickers.
    std::vector<Id> ids;
    std::ranges::transform(histories, std::back_inserter(ids),
                           [](const EmitterHistory& history) { return history.start.id; });
    std::ranges::sort(ids);
    std::set<Id> thinned_ids;
    for (const auto& pool : pools_) {
        for (std::uint32_t row = 0; settings_.caps.limit_particles() && row < pool->emitters().rows();
             ++row) {
            if (const Emitter& emitter = pool->emitters()[row];
                emitter.id != 0 && emitter.account.thinned && std::ranges::binary_search(ids, emitter.root)) {
                thinned_ids.insert(emitter.root);
            }
        }
    }
    ParticleSubsets subsets;
    for (std::size_t index = 0; !thinned_ids.empty() && index < pools_.size(); ++index) {
        pools_[index]->list_ordinals(thinned_ids, subsets);
    }
    for (auto& [id, subset] : subsets) {
        std::ranges::sort(subset.ordinals);
        subset.ordinals.erase(std::unique(subset.ordinals.begin(), subset.ordinals.end()),
                              subset.ordinals.end());
    }

    std::vector<EmitterHistory> thinned;
    std::vector<EmitterHistory> whole;
    std::uint8_t priority = priority_count - 1;
    for (const EmitterHistory& history : histories) {
        const bool is_thinned = thinned_ids.contains(history.start.id);
        (is_thinned ? thinned : whole).push_back(history);
        priority = is_thinned
                       ? priority
                       : std::min(priority, definitions_.at(history.start.effect)->define.culling.priority);
    }
    drop(ids);
    replay(thinned, {}, &subsets);
    replay(whole, budget_.room_for(pools_, priority), nullptr);
    enforce_budget();
    // A particle subset may bring back a particle that had been evicted, for the sake of its descendants.
    for (const auto& pool : pools_) {
        counters_.evicted +=
            thinned.empty() || !pool->has_kin() ? 0 : pool->keep_within(settings_.caps.per_emitter);
    }
}

void Simulation::enforce_budget() {
    probe_.go_to(next_tick_ - 1);
    budget_.enforce(pools_, open_attractors(), counters_);
}

void Simulation::replay(std::span<const EmitterHistory> histories, const Caps& caps,
                        const ParticleSubsets* subsets) {
    if (!histories.empty()) {
        SimulationSettings settings = settings_;
        settings.caps = caps;
        settings.fixed_pool = false;
        Replay scratch(definitions_, settings, histories, next_tick_ - 1, subsets, eye_);
        scratch.run_before(next_tick_);
        adopt(scratch.simulation());
    }
}

void Simulation::adopt(const Simulation& other) {
    for (const auto& theirs : other.pools_) {
        Pool& pool = pool_for(theirs->number(), theirs->part_number());
        for (const std::uint32_t row : pool.adopt(*theirs)) {
            add(pool, row);
        }
    }
    budget_.reconsider();
    keep(other.sounds().size() * (sizeof(Sound) + limits::name_bytes));
    std::ranges::copy(other.sounds(), std::back_inserter(fired_.sounds));
    counters_.spawned += other.particle_count();
    for (const auto cause : Counters::causes) {
        counters_.*cause += other.counters_.*cause;
    }
}

std::size_t Simulation::particle_count() const {
    std::size_t count = 0;
    for (const auto& pool : pools_) {
        count += pool->size();
    }
    return count;
}

std::size_t Simulation::live(Id id) const {
    std::size_t count = 0;
    each_root_part(id, [&](const Pool& pool, std::uint32_t row) { count += pool.emitters()[row].live; });
    return count;
}

std::optional<Checkpoint> Simulation::checkpoint(Id id) const {
    Checkpoint checkpoint;
    each_root_part(id, [&](const Pool& pool, std::uint32_t row) {
        if (!pool.emitters()[row].finished) {
            checkpoint.emplace_back(pool.emitters().state(row)).part = pool.part_number();
        }
    });
    std::ranges::sort(checkpoint, {}, &PartState::part);
    return checkpoint.empty() ? std::nullopt : std::optional(std::move(checkpoint));
}

} // namespace sparkwire
