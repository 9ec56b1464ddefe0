#include "shared/simulation/particles/digest.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/particles/simulation.hpp"

#include <bit>

namespace sparkwire {
namespace {

/// A bijection of `hash` for each `value`, so a change to one field always changes a particle's hash.
std::uint64_t absorb(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

template <std::size_t count>
std::uint64_t absorb(std::uint64_t hash, const std::array<float, count>& values) {
    for (const float value : values) {
        hash = absorb(hash, to_lane(value));
    }
    return hash;
}

/// Stored digests depend on this. A value that is added later must count only when it is not its default.
std::uint64_t hash_of(const Particle& particle) {
    std::uint64_t hash = absorb(absorb(1, particle.emitter), particle.ordinal);
    for (const double coordinate : particle.position) {
        hash = absorb(absorb(hash, std::bit_cast<std::uint64_t>(coordinate)), 0);
    }
    hash = absorb(absorb(hash, particle.size), particle.color);
    hash = absorb(absorb(hash, to_lane(particle.rotation)), particle.direction);
    hash = absorb(absorb(hash, particle.uv), std::array{particle.glow, particle.light});
    hash = absorb(hash, particle.occlusion != 0 ? to_lane(particle.occlusion) : 0);
    channel::each_optional(
        particle, [&](const char* /*name*/, std::uint64_t which, std::span<const float> values) {
            for (const float value : values) {
                hash = which != channel::occlusion && value != 0 ? absorb(hash, which << 32 | to_lane(value))
                                                                 : hash;
                ++which;
            }
        });
    return hash;
}

} // namespace

std::uint64_t digest(const Simulation& simulation) {
    const FloatMode mode;
    std::uint64_t sum = 0;
    for (const auto& pool : simulation.pools()) {
        for (std::size_t i = 0; i < pool->size(); ++i) {
            sum += hash_of(pool->particle(i));
        }
    }
    return sum;
}

} // namespace sparkwire
