#include "shared/simulation/particles/simulation.hpp"

#include "shared/simulation/particles/replay.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// A timeline may give a forgotten effect's number to another, while the first still has pools.
void require_same_effect(const Pool& pool, const Definition& definition) {
    if (pool.definition().define.effect != definition.define.effect) {
        throw Error("an effect's number is given to another effect while it is still in use");
    }
}

} // namespace

Simulation::Simulation(const Definitions& definitions, const SimulationSettings& settings)
    : definitions_(definitions), settings_(settings), budget_(settings_.caps) {
    const std::size_t threads = settings_.jobs.run ? std::max<std::size_t>(settings_.jobs.threads, 1) : 1;
    workers_.reserve(threads);
    while (workers_.size() < threads) {
        workers_.emplace_back(settings.kernels != nullptr ? *settings.kernels : default_kernels(),
                              settings_.environment);
    }
}

void Simulation::restart(Tick tick, const Caps& caps) {
    for (WorkerState& worker : workers_) { // a refusal may have cut a tick short
        counters_ += std::exchange(worker.report, {}).counters;
        worker.death_counts = {};
    }
    counters_.removed += particle_count();
    settings_.caps = caps;
    budget_ = Budget(caps);
    next_tick_ = tick;
    pools_.clear();
    root_parts_ = {};
    bound_parts_.clear();
    new_scopes_.clear();
    sounds_.clear();
}

Pools Simulation::family_of(EffectNumber effect) {
    const std::shared_ptr<const Definition>& definition = definitions_.at(effect);
    auto found =
        std::ranges::lower_bound(pools_, effect, {}, [](const auto& pool) { return pool->number(); });
    const std::ptrdiff_t first = found - pools_.begin();
    if (found != pools_.end() && (*found)->number() == effect &&
        (*found)->definition().define.effect != definition->define.effect) {
        const Pools old = pools().subspan(first, (*found)->family_size());
        if (std::ranges::all_of(old, [](const auto& pool) { return pool->emitters().count() == 0; })) {
            found = pools_.erase(found, found + std::ssize(old));
        }
    }
    if (found == pools_.end() || (*found)->number() != effect) {
        const bool is_fixed = settings_.fixed_pool && settings_.caps.particles != no_cap;
        const Pool::Settings settings{settings_.particles, settings_.interpolate,
                                      is_fixed ? std::min(settings_.caps.particles, limits::particles) : 0};
        spend(pools_.size() * cost::byte);
        std::vector<std::unique_ptr<Pool>> family(definition->effect.parts.size());
        for (std::uint16_t part = 0; auto& pool : family) {
            pool = std::make_unique<Pool>(definition, part++, workers_.front().machine, settings);
        }
        pools_.insert(found, std::move_iterator(family.begin()), std::move_iterator(family.end()));
    }
    require_same_effect(*pools_[first], *definition);
    return pools().subspan(first, pools_[first]->family_size());
}

void Simulation::index(const AnchoredPart& part) {
    spend(cost::lookup);
    if (part.pool->part().is_root) {
        part.pool->emitters().next_part(part.row) = root_parts_[part.root];
        root_parts_.set(part.root, part);
    } else if (part.pool->part().is_bound) {
        bound_parts_.insert(part);
    }
}

void Simulation::forget(const AnchoredPart& part) {
    spend(cost::lookup + part.pool->family_size() * cost::visit);
    if (!part.pool->part().is_root) {
        bound_parts_.erase(part);
        return;
    }
    AnchoredPart first = root_parts_[part.root];
    AnchoredPart* link = &first;
    while (*link != part) {
        link = &link->pool->emitters().next_part(link->row);
    }
    *link = part.pool->emitters().next_part(part.row);
    if (first.pool == nullptr) {
        root_parts_.erase(part.root);
    } else {
        root_parts_.set(part.root, first);
    }
}

void Simulation::start(const Start& start, const std::optional<Checkpoint>& checkpoint) {
    const FloatMode mode;
    if (root_parts_[start.id].pool != nullptr) {
        drop({&start.id, 1});
    }
    const Pools family = family_of(start.effect);
    const auto origin_of = [&](std::uint16_t part) {
        return EmitterOrigin{.id = part == 0 ? start.id : derived_id(start.id, part),
                             .root = start.id,
                             .world = key_of(start.world),
                             .scope = start.audience.scope(),
                             .place = start.place,
                             .horizon = start.extent ? start.extent->horizon : ~Tick{0}};
    };
    const auto enlist = [&](Pool& pool, std::uint32_t row) {
        pool.emitters()[row].enlist(subsets_);
        if (pool.part().has_target()) {
            pool.emitters().move_target(row, start.target ? start.target->place : start.place, true);
        }
        index({start.id, &pool, row});
    };
    if (checkpoint) {
        for (const PartState& state : *checkpoint) {
            Pool& pool = *family[state.part];
            enlist(pool, pool.emitters().resume(origin_of(state.part), start.attitude, state));
        }
        return;
    }
    spend(family.size() * cost::visit);
    for (const auto& pool : family) {
        if (!pool->part().is_root) {
            continue;
        }
        Emitters& emitters = pool->emitters();
        const std::uint32_t row = emitters.begin(origin_of(pool->part_number()), start.seed, start.once);
        emitters.anchor(row, start.attitude, {});
        spend(pool->part().intakes.size() * (cost::visit + start.arguments.size() * cost::byte));
        for (const Intake& intake : pool->part().intakes) {
            const auto given = std::ranges::find(start.arguments, intake.parameter, &Argument::parameter);
            const bool is_given = given != start.arguments.end();
            emitters.preset(intake.value, to_lane(is_given ? given->value : intake.fallback));
            emitters.preset(intake.given, to_lane(is_given ? 1 : 0));
        }
        enlist(*pool, row);
    }
}

void Simulation::stop(Id id) {
    each_root_part(id, [](Pool& pool, std::uint32_t row) { pool.emitters()[row].stop = 0; });
}

void Simulation::move(Id id, const Place& place, const Attitude& attitude, bool jumps) {
    const FloatMode mode;
    const Sample sample{next_tick_, place, jumps, attitude};
    each_anchored_part(id, [&](Pool& pool, std::uint32_t row) { pool.move(row, sample); });
}

void Simulation::move_target(Id id, const Place& target, bool jumps) {
    const FloatMode mode;
    each_root_part(id,
                   [&](Pool& pool, std::uint32_t row) { pool.emitters().move_target(row, target, jumps); });
}

void Simulation::set(Id id, const Argument& argument) {
    const FloatMode mode;
    each_root_part(id, [&](Pool& pool, std::uint32_t row) { pool.emitters().set(row, argument); });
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

void Simulation::drop(std::span<const Id> ids, Tick silent_from) {
    if (ids.empty()) {
        return;
    }
    const FloatMode mode;
    const std::set<Id> roots(ids.begin(), ids.end());
    sounds_.forget(roots, silent_from);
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
        counters_.removed += pool->remove_marked([&](Id root, std::uint32_t row) {
            forget({root, pool.get(), row});
        });
    }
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
    return pool == pools_.end() ? 0
                                : workers_.front().probe.open_attractors(
                                      (*pool)->emitters()[(*pool)->emitters().rows() - 1].world);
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
        priority = is_thinned ? priority
                              : std::min(priority,
                                         definitions_.at(history.start.effect)->define.culling.precedence());
    }
    drop(ids);
    replay(thinned, {}, &subsets);
    replay(whole, budget_.room_for(pools_, priority), nullptr);
    enforce_budget();
    // A particle subset may bring back a particle that had been evicted, for the sake of its descendants.
    for (const auto& pool : pools_) {
        counters_.evicted +=
            thinned.empty() || !pool->has_kin() ? 0 : pool->keep_within(budget_.emitter_cap(*pool));
    }
}

void Simulation::enforce_budget() {
    workers_.front().probe.go_to(next_tick_ - 1);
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
    const FloatMode mode;
    for (const auto& theirs : other.pools_) {
        if (theirs->emitters().count() == 0) {
            continue;
        }
        const Pools family = family_of(theirs->number());
        require_same_effect(*family.front(), theirs->definition());
        Pool& pool = *family[theirs->part_number()];
        for (const std::uint32_t row : pool.adopt(*theirs)) {
            index({pool.emitters()[row].root, &pool, row});
        }
    }
    budget_.reconsider();
    sounds_.merge(other.sounds_);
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

std::size_t Simulation::emitter_count() const {
    std::size_t count = 0;
    for (const auto& pool : pools_) {
        count += pool->emitters().count();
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
