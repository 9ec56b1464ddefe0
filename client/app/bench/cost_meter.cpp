#include "client/app/bench/cost_meter.hpp"

#include "client/view/draw/vectors.hpp"

#include <glm/geometric.hpp>

namespace sparkwire {
namespace {

/// Blocks. From so far, all that a viewer holds is in the picture.
constexpr double overview_distance = 2000;

/// Counts one tick, of which `taken` has the whole.
void count_tick(PartCost& sums, const PartCost& taken) {
    sums.add(taken);
    sums.most_particles = std::max(sums.most_particles, taken.most_particles);
    sums.most_bytes = std::max(sums.most_bytes, taken.most_bytes);
}

/// Adds what exists at the same time.
void count_beside(PartCost& tick, const PartCost& taken) {
    tick.add(taken);
    tick.most_particles += taken.most_particles;
    tick.most_bytes += taken.most_bytes;
}

} // namespace

void PartCost::add(const PartCost& other) {
    for (const auto sum : {&PartCost::particles, &PartCost::emitters, &PartCost::ticking, &PartCost::drawing,
                           &PartCost::area}) {
        this->*sum += other.*sum;
    }
}

CostMeter::CostMeter(Playhead& viewer)
    : viewer_(viewer),
      drawing_({.target = viewer.viewpoint().location.value_or(WorldLocation()).place.position(),
                .distance = overview_distance}) {}

CostMeter::PoolTimes CostMeter::pool_times() const {
    PoolTimes times;
    for (const auto& pool : viewer_.simulation().pools()) {
        times[{pool->number(), pool->part_number()}] = pool->nanoseconds();
    }
    return times;
}

PartCost CostMeter::measure_pool(std::size_t number, const PoolTimes& before) {
    const Pool& pool = *viewer_.simulation().pools()[number];
    const Emitters& emitters = pool.emitters();
    const auto earlier = before.find({pool.number(), pool.part_number()});
    const bool is_new = earlier == before.end() || earlier->second > pool.nanoseconds();
    const TimedDrawing::Times drawn = drawing_.draw(viewer_.simulation(), number);
    PartCost taken{.particles = static_cast<double>(pool.size()),
                   .ticking = static_cast<double>(pool.nanoseconds() - (is_new ? 0 : earlier->second)),
                   .drawing = drawn.list + drawn.copy,
                   .most_particles = pool.size(),
                   .most_bytes = pool.bytes() + emitters.table().bytes() + emitters.rows() * sizeof(Emitter)};
    taken.emitters = static_cast<double>(emitters.count());
    for (const Sprite& sprite : drawing_.list().sprites()) {
        taken.area += glm::length(glm::cross(in_doubles(sprite.axes[0]), in_doubles(sprite.axes[1])));
    }
    return taken;
}

bool CostMeter::step() {
    const PoolTimes before = pool_times();
    const std::size_t defined = viewer_.history().definitions().all().size();
    bool has_stepped = false;
    const double time = time_of([&] { has_stepped = viewer_.step(); });
    if (!has_stepped) {
        return false;
    }
    PartCost tick;
    std::map<EffectCost*, EffectCost> effect_ticks;
    const Pools pools = viewer_.simulation().pools();
    for (std::size_t number = 0; number < pools.size(); ++number) {
        const Pool& pool = *pools[number];
        const Definitions& definitions = viewer_.history().definitions();
        if (pool.emitters().rows() == 0 || definitions.find(pool.number()) == nullptr) {
            continue;
        }
        const std::shared_ptr<const Definition>& definition = definitions.at(pool.number());
        const std::size_t parts = definition->effect.parts.size();
        EffectCost& effect = measured_.effects[{definition->define.name, parts}];
        effect.definition = definition;
        EffectCost& effect_tick = effect_ticks[&effect];
        effect.parts.resize(parts);
        effect_tick.parts.resize(parts);
        const PartCost taken = measure_pool(number, before);
        for (PartCost* sum : {&effect_tick.parts[pool.part_number()], &effect_tick.whole, &tick}) {
            count_beside(*sum, taken);
        }
    }
    for (const auto& [effect, effect_tick] : effect_ticks) {
        count_tick(effect->whole, effect_tick.whole);
        for (std::size_t part = 0; part < effect->parts.size(); ++part) {
            count_tick(effect->parts[part], effect_tick.parts[part]);
        }
    }
    if (viewer_.history().definitions().all().size() > defined) {
        measured_.loading += time - tick.ticking;
    } else {
        measured_.outside_parts += time - tick.ticking;
        tick.ticking = time;
    }
    count_tick(measured_.whole, tick);
    measured_.last = viewer_.tick().value_or(0);
    measured_.first = measured_.ticks++ == 0 ? measured_.last : measured_.first;
    measured_.slowest = std::max(measured_.slowest, {tick.ticking, measured_.last});
    return true;
}

} // namespace sparkwire
