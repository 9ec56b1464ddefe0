#include "client/window/agreement.hpp"

#include "shared/simulation/simulation.hpp"

#include <algorithm>
#include <tuple>

namespace sparkwire {
namespace {

bool by_id(const Particle& a, const Particle& b) {
    return std::tie(a.emitter, a.ordinal) < std::tie(b.emitter, b.ordinal);
}

std::size_t count_twins(std::vector<Particle> few, const std::vector<Particle>& many) {
    std::sort(few.begin(), few.end(), by_id);
    return static_cast<std::size_t>(std::count_if(many.begin(), many.end(), [&](const Particle& particle) {
        const auto twin = std::lower_bound(few.begin(), few.end(), particle, by_id);
        return twin != few.end() && *twin == particle;
    }));
}

} // namespace

TwinCheck::Snapshot::Snapshot(Tick at, const Simulation& simulation) : tick(at) {
    particles.reserve(simulation.particle_count());
    for (const auto& pool : simulation.pools()) {
        for (std::size_t i = 0; i < pool->size(); ++i) {
            particles.push_back(pool->particle(i));
        }
    }
}

void TwinCheck::add_full(Tick tick, const Simulation& simulation) {
    full_.emplace_back(tick, simulation);
    compare_common_ticks();
}

void TwinCheck::add_budgeted(Tick tick, const Simulation& simulation) {
    budgeted_.emplace_back(tick, simulation);
    compare_common_ticks();
}

void TwinCheck::compare_common_ticks() {
    while (!full_.empty() && !budgeted_.empty()) {
        const Tick full_tick = full_.front().tick;
        const Tick budgeted_tick = budgeted_.front().tick;
        if (full_tick == budgeted_tick) {
            const std::size_t count = budgeted_.front().particles.size();
            verdict_.checked += count;
            verdict_.failed +=
                count - count_twins(std::move(budgeted_.front().particles), full_.front().particles);
        }
        (full_tick < budgeted_tick ? full_ : budgeted_).pop_front();
    }
}

} // namespace sparkwire
