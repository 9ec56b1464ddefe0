// The joints of the ribbon that a particle leaves behind it.
#pragma once

#include "client/view/draw/ribbons.hpp"

namespace sparkwire {

class Pool;

/// Appends those of a pool's particle, from the far end to `head`, which is the particle as it is drawn:
/// `fraction` of the way through the tick `now`.
void add_tail_joints(const Pool& pool, std::size_t index, Tick now, float fraction, RibbonJoint head,
                     std::vector<RibbonJoint>& joints);

} // namespace sparkwire
