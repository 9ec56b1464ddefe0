// The scene scripts of the benchmark.
#pragma once

#include <string>
#include <vector>

namespace sparkwire {

/// As a game would emit them: in each tick, so many events of these effects, at random over a stone floor.
std::string busy_script(const std::vector<std::string>& effects, double events_per_tick);

/// So many flat particles that never change, each from an event of its own.
std::string decal_script(std::size_t particles);

/// One emitter of `ballistic_effect`, which keeps so many particles alive.
std::string ballistic_script(std::size_t particles);

/// Emitters of a Bedrock effect, which between them keep so many particles alive.
std::string bedrock_script(std::size_t particles, std::size_t emitters);

} // namespace sparkwire
