#include "shared/simulation/particles/budget.hpp"

#include "shared/simulation/engine/random.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/way_distance.hpp"

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

/// Thinning never evicts among equals, so under pressure it leaves the rest of a cap free for newcomers.
constexpr double fill = 0.9;

/// An emitter this many blocks away gets half the share of one at the eye.
constexpr double halving_distance = 32;

/// How far an emitter may run over its allowance, since its demand is an estimate.
constexpr double leeway = 1.25;

std::uint64_t excess(std::uint64_t count, std::uint64_t cap) {
    return count - std::min(count, cap);
}

/// From the eye to the emitter, or to the nearest point on the way to its target.
double distance_to_emitter(const Pool& pool, std::uint32_t row, const Place& eye) {
    const Place& place = pool.emitters()[row].place;
    if (!pool.part().has_target()) {
        return std::sqrt(place.squared_distance(eye));
    }
    return std::sqrt(squared_distance_to_way(place, pool.emitters().aim(row).target, eye));
}

} // namespace

Budget::Budget(const Caps& caps) : caps_(caps), policy_(caps.policy.value_or(Policy::thin)) {
    for (std::uint8_t layer = 0; layer < layer_count; ++layer) {
        if (caps.layers[layer]) {
            quotas_.push_back({Quota::Kind::layer, *caps.layers[layer], &Counters::over_layer_budget, layer});
        }
    }
    if (caps.colliding != no_cap) {
        quotas_.push_back({Quota::Kind::colliding, caps.colliding, &Counters::over_collision_budget});
    }
    if (caps.attractor_pairs != no_cap) {
        quotas_.push_back({Quota::Kind::attracted, no_cap, &Counters::over_attractor_budget});
    }
    quotas_.push_back({Quota::Kind::essential, limits::particles});
    quotas_.push_back({Quota::Kind::all, std::min(caps.particles, limits::particles)});
}

bool Budget::Quota::covers(const Pool& pool) const {
    if (pool.culling().essential != (kind == Kind::essential)) {
        return false;
    }
    switch (kind) {
    case Kind::layer:
        return pool.culling().layer == layer;
    case Kind::colliding:
        return pool.senses().collisions;
    case Kind::attracted:
        return pool.senses().attractors;
    default:
        return true;
    }
}

void Budget::share_among(std::size_t attractors) {
    attractors_ = attractors;
    for (Quota& quota : quotas_) {
        if (quota.kind == Quota::Kind::attracted) {
            quota.cap =
                attractors == 0 ? no_cap : static_cast<std::uint32_t>(caps_.attractor_pairs / attractors);
        }
    }
}

void Budget::plan(Pools pools, const Place& eye, std::size_t attractors, Tick now, Counters& counters) {
    share_among(attractors);
    std::uint64_t wanted = 0;
    for (const auto& pool : pools) {
        wanted += pool->size() + pool->emitters().due();
    }
    if (caps_.limit_particles() ? has_room_for_all(pools) : wanted <= limits::particles) {
        return;
    }
    gather(pools, eye);
    spend((claims_.size() + pools.size()) * (1 + quotas_.size()) * cost::lookup);
    for (const Quota& quota : quotas_) {
        if (policy_ == Policy::thin) {
            thin(quota);
        }
    }
    for (Claim& claim : claims_) {
        admit(claim);
    }
    for (const Quota& quota : quotas_) {
        fit(quota, pools, now);
    }
    for (const Claim& claim : claims_) {
        claim.emitter->admitted = claim.pool->usable_births(*claim.emitter);
    }
    for (const Quota& quota : quotas_) {
        std::uint64_t coming = 0;
        for (const Claim& claim : claims_) {
            coming += quota.covers(*claim.pool) ? claim.emitter->admitted : 0;
        }
        evict(quota, pools, coming, counters);
    }
    for (const Claim& claim : claims_) {
        if (Emitter& emitter = *claim.emitter; emitter.admitted != emitter.due) {
            counters.*claim.cause += emitter.due - emitter.admitted;
            emitter.account.missing += static_cast<float>(emitter.due - emitter.admitted);
            emitter.account.thinned = true;
            is_short_ = true;
        }
    }
}

// Most ticks of most viewers, which this spares a visit to each emitter.
bool Budget::has_room_for_all(Pools pools) const {
    std::array<double, layer_count + 4> demands{};
    std::array<double, layer_count + 4> crowds{};
    for (const auto& pool : pools) {
        const Emitters& emitters = pool->emitters();
        const auto outgrows = [&](std::uint32_t row) {
            return std::max<double>(emitters[row].live + emitters[row].due, emitters.crowd(row)) >
                   caps_.per_emitter;
        };
        if (is_short_ ||
            (emitter_cap(*pool) != no_cap && std::ranges::any_of(emitters.due_rows(), outgrows))) {
            return false;
        }
        const double crowd = emitters.most_crowd();
        for (std::size_t i = 0; i < quotas_.size(); ++i) {
            if (quotas_[i].covers(*pool)) {
                demands[i] += static_cast<double>(pool->size() + emitters.due());
                crowds[i] += crowd;
                if (std::max(demands[i], crowds[i]) > quotas_[i].cap) {
                    return false;
                }
            }
        }
    }
    return true;
}

void Budget::gather(Pools pools, const Place& eye) {
    claims_.clear();
    kin_.clear();
    double missing = 0;
    for (const auto& pool : pools) {
        Emitters& emitters = pool->emitters();
        const double surviving = 1 - 1 / pool->typical_life();
        for (std::uint32_t row = 0; row < emitters.rows(); ++row) {
            if (Emitter& emitter = emitters[row]; emitter.id != 0) {
                missing += emitter.account.missing *= static_cast<float>(surviving);
                const double demand = emitter.live + double{emitter.account.missing} + emitter.due;
                const double crowd = emitters.crowd(row);
                claims_.push_back({&emitter, pool.get(), demand, crowd,
                                   std::min<double>(std::max(demand, crowd), emitter_cap(*pool)),
                                   1 / (1 + distance_to_emitter(*pool, row, eye) / halving_distance)});
                if (pool->has_kin()) {
                    kin_.push_back(emitter.root);
                }
            }
        }
    }
    is_short_ = missing >= 0.01;
    // The parts of one effect, and all that they fire, have one share between them.
    std::ranges::sort(kin_);
    for (Claim& claim : claims_) {
        const auto [first, last] = std::equal_range(kin_.begin(), kin_.end(), claim.emitter->root);
        claim.nearness /= static_cast<double>(std::max<std::ptrdiff_t>(last - first, 1));
    }
}

template <class Visit>
void Budget::by_priority(const Quota& quota, Visit visit) {
    std::array<bool, priority_count> used{};
    for (const Claim& claim : claims_) {
        used[claim.pool->culling().priority] = true;
    }
    for (std::uint8_t priority = priority_count; priority-- != 0;) {
        group_.clear();
        for (auto claim = claims_.begin(); used[priority] && claim != claims_.end(); ++claim) {
            if (claim->pool->culling().priority == priority && quota.covers(*claim->pool)) {
                group_.push_back(&*claim);
            }
        }
        if (!group_.empty()) {
            visit(priority, Group(group_));
        }
    }
}

void Budget::thin(const Quota& quota) {
    // Present demand and coming crowds are each sure to be reached, but not together: a burst may be over by
    // then.
    double demand = 0;
    double crowd = 0;
    double left = quota.cap;
    by_priority(quota, [&](std::uint8_t /*priority*/, Group group) {
        double allowed = 0;
        for (const Claim* claim : group) {
            demand += std::min(claim->demand, claim->allowance);
            crowd += std::min(claim->crowd, claim->allowance);
            allowed += claim->allowance;
        }
        if (std::max(demand, crowd) > quota.cap) {
            share_out(group, std::ceil(fill * left), quota);
            allowed = left;
        }
        left = std::max(left - allowed, 0.0);
    });
}

void Budget::share_out(Group group, double capacity, const Quota& quota) {
    std::ranges::sort(group, {}, [](const Claim* claim) {
        return std::pair(claim->allowance / claim->nearness, claim->emitter->id);
    });
    double nearness = 0;
    for (const Claim* claim : group) {
        nearness += claim->nearness;
    }
    for (Claim* claim : group) {
        double share = capacity * claim->nearness / std::max(nearness, claim->nearness);
        if (claim->pool->part().is_beam()) { // whole points, and both ends or neither
            share = capacity < 2 ? 0 : std::max(std::floor(share), 2.0);
        }
        if (share < claim->allowance) {
            claim->allowance = share;
            claim->cause = quota.cause;
        }
        capacity = std::max(capacity - claim->allowance, 0.0);
        nearness -= claim->nearness;
    }
}

void Budget::admit(Claim& claim) const {
    Emitter& emitter = *claim.emitter;
    if (claim.pool->part().is_beam()) { // credit would change its shape in every tick
        emitter.admitted = static_cast<std::uint32_t>(std::min<double>(emitter.admitted, claim.allowance));
    } else if (const double wanted = std::max(claim.demand, claim.crowd);
               policy_ == Policy::thin && claim.allowance < wanted) {
        const double credit = emitter.account.credit + emitter.due * claim.allowance / wanted;
        const double earned = std::floor(credit);
        emitter.account.credit = static_cast<float>(credit - earned);
        const double room = std::max(std::ceil(leeway * claim.allowance) + 1 - emitter.live, 0.0);
        emitter.admitted =
            static_cast<std::uint32_t>(std::min({earned, room, static_cast<double>(emitter.due)}));
    }
    emitter.admitted = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(emitter.admitted, excess(emitter_cap(*claim.pool), emitter.live)));
}

std::uint64_t Budget::immovable(const Quota& quota, Pools pools, std::uint8_t priority) const {
    const int lowest_kept = policy_ == Policy::drop_new ? 0
                            : policy_ == Policy::thin   ? priority
                                                        : priority + 1;
    std::uint64_t count = 0;
    for (const auto& pool : pools) {
        count += quota.covers(*pool) && pool->culling().priority >= lowest_kept ? pool->size() : 0;
    }
    return count;
}

void Budget::fit(const Quota& quota, Pools pools, Tick now) {
    std::uint64_t promised = 0;
    by_priority(quota, [&](std::uint8_t priority, Group group) {
        std::uint64_t room = excess(quota.cap, promised + immovable(quota, pools, priority));
        std::uint64_t asked = 0;
        for (const Claim* claim : group) {
            asked += claim->emitter->admitted;
        }
        if (const auto reserve = static_cast<std::uint64_t>(quota.cap - fill * quota.cap);
            policy_ == Policy::thin && room <= reserve && asked > reserve) {
            room -= room / 2; // so that one burst does not take all that was left for newcomers
        }
        promised += std::min(asked, room);
        if (asked <= room) {
            return;
        }
        // Cut each in proportion. Who gains from the rounding changes with every tick, but not among beams,
        // which would flicker.
        std::uint64_t carried_by_beams = 0;
        std::uint64_t carried_by_others = scramble(now) % asked;
        for (Claim* claim : group) {
            std::uint64_t& carried = claim->pool->part().is_beam() ? carried_by_beams : carried_by_others;
            carried += claim->emitter->admitted * room;
            if (const auto kept = static_cast<std::uint32_t>(carried / asked);
                kept != claim->emitter->admitted) {
                claim->emitter->admitted = kept;
                claim->cause = quota.cause;
            }
            carried %= asked;
        }
    });
}

void Budget::evict(const Quota& quota, Pools pools, std::uint64_t coming, Counters& counters) {
    for (const auto& pool : pools) {
        coming += quota.covers(*pool) ? pool->size() : 0;
    }
    std::uint64_t over = excess(coming, quota.cap);
    for (std::uint8_t priority = 0; over != 0 && priority < priority_count; ++priority) {
        const auto is_candidate = [&](const Pool& pool) {
            return quota.covers(pool) && pool.culling().priority == priority;
        };
        births_.clear();
        for (const auto& pool : pools) {
            if (is_candidate(*pool)) {
                births_.insert(births_.end(), pool->birth_ticks().begin(), pool->birth_ticks().end());
            }
        }
        spend(births_.size() * cost::visit);
        const std::size_t count = std::min<std::size_t>(over, births_.size());
        if (count == 0) {
            continue;
        }
        std::ranges::nth_element(births_, births_.begin() + static_cast<std::ptrdiff_t>(count - 1));
        const Tick last = births_[count - 1];
        std::size_t ties = count - static_cast<std::size_t>(std::ranges::count_if(
                                       births_, [last](Tick born) { return born < last; }));
        for (const auto& pool : pools) {
            if (is_candidate(*pool)) {
                counters.evicted += pool->evict(last, ties);
            }
        }
        over -= count;
    }
}

Caps Budget::room_for(Pools pools, std::uint8_t priority) const {
    Caps room = caps_;
    for (const Quota& quota : quotas_) {
        const auto left = static_cast<std::uint32_t>(excess(quota.cap, immovable(quota, pools, priority)));
        if (quota.kind == Quota::Kind::layer) {
            room.layers[quota.layer] = left;
        } else if (quota.kind == Quota::Kind::colliding) {
            room.colliding = left;
        } else if (quota.kind == Quota::Kind::attracted && attractors_ != 0) {
            room.attractor_pairs = static_cast<std::uint32_t>(left * attractors_);
        } else if (quota.kind == Quota::Kind::all && caps_.particles != no_cap) {
            room.particles = left;
        }
    }
    return room;
}

void Budget::enforce(Pools pools, std::size_t attractors, Counters& counters) {
    share_among(attractors);
    for (const Quota& quota : quotas_) {
        evict(quota, pools, 0, counters);
    }
}

} // namespace sparkwire
