#include "client/demo/witness.hpp"

#include "shared/simulation/digest.hpp"

#include <fmt/core.h>

#include <utility>

namespace sparkwire {
namespace {

std::vector<Particle> sorted_particles(const Simulation& simulation) {
    std::vector<Particle> particles;
    for (const auto& pool : simulation.pools()) {
        for (std::size_t i = 0; i < pool->size(); ++i) {
            particles.push_back(pool->particle(i));
        }
    }
    std::ranges::sort(particles, {}, [](const Particle& p) { return std::pair(p.emitter, p.ordinal); });
    return particles;
}

bool each_has_twin(const Simulation& few, const Simulation& many) {
    const std::vector<Particle> all = sorted_particles(many);
    auto twin = all.begin();
    return std::ranges::all_of(sorted_particles(few), [&](const Particle& particle) {
        twin = std::find(twin, all.end(), particle);
        return twin != all.end();
    });
}

} // namespace

void Witness::check(const Viewer& viewer) {
    const std::optional<Tick> tick = viewer.tick();
    if (!tick || !viewer.settled() || std::exchange(last_, tick) == tick) {
        return;
    }
    perfect_.seek(*tick);
    const bool is_right = viewer.caps().limit_particles()
                              ? each_has_twin(viewer.simulation(), perfect_.simulation())
                              : digest(viewer.simulation()) == digest(perfect_.simulation());
    ++checked_;
    failed_ += is_right ? 0 : 1;
}

Row Witness::verdict() const {
    if (!agrees()) {
        return {"checked",
                fmt::format("WRONG in {} of {} ticks", with_commas(failed_), with_commas(checked_)),
                Tone::bad};
    }
    return {"checked", fmt::format("exact in all {} ticks", with_commas(checked_)), Tone::good};
}

} // namespace sparkwire
