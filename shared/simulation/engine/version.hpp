// The version of the simulation, and the numbers that decide its results.
#pragma once

#include <cstdint>

namespace sparkwire {

/// Rises with each new instruction, entry or built-in value. A timeline states the version that it needs, and
/// a later version plays it to the same particles.
inline constexpr std::uint32_t simulation_version = 2;

/// These are not limits on input: the simulation clamps to them, so stored logs depend on them. Never change
/// one. To go further, add an instruction, or a field that old records lack.
namespace frozen {

inline constexpr std::uint32_t births_per_tick = 1'000'000;
inline constexpr std::uint32_t ordered_births_per_tick = 10'000;
/// The rest are in blocks.
inline constexpr float collision_radius = 4;
inline constexpr float least_sphere_radius = 0x1p-11F; ///< with which a particle meets colliders
inline constexpr float carve_radius = 32;
inline constexpr std::int32_t ambient_range = 32;
inline constexpr float furthest_question = 2048; ///< from a particle's cell
inline constexpr double furthest_firing = 2e9;   ///< from the origin
inline constexpr double furthest_target = 4096;  ///< from its emitter

} // namespace frozen

} // namespace sparkwire
