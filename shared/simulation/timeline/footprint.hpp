// About how many bytes of memory entries take, with all that they point to.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

namespace sparkwire {

std::size_t footprint(const Checkpoint& checkpoint);
std::size_t footprint(const Define& define);
std::size_t footprint(const EmitterHistory& history);
std::size_t footprint(const Terms& terms);
std::size_t footprint(const ViewerGrant& given);
std::size_t footprint(const BlockType& type);
std::size_t footprint(const Edit& edit);
std::size_t footprint(const Attractor& attractor);
std::size_t footprint(const Collider& collider);
std::size_t footprint(std::span<const Dated<Collider>> states);
std::size_t footprint(const Frame& frame);

} // namespace sparkwire
