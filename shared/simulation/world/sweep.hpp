// Moves a small cube through blocks, so that nothing tunnels at any speed.
//
// The arithmetic is in whole numbers of half-steps of 1/65,536 of a block. Faces are at even numbers and the
// cube's middle at odd ones, so it is never exactly on a face or in the seam between two blocks, and every
// machine finds the same contact.
#pragma once

#include "shared/simulation/engine/program.hpp"
#include "shared/simulation/world/block_reader.hpp"

namespace sparkwire {

/// Points are in blocks from the lowest corner of `origin`, and within 2,048 of it.
struct Flight {
    NameKey world = 0;
    Cell origin{};
    std::array<float, 3> from{};
    std::array<float, 3> to{};
    float radius = 0;    ///< half the cube's side; it shrinks to fit where it starts
    bool slides = false; ///< after a contact it goes on along the face
    // These matter only among colliders.
    FlightStart start = FlightStart::last_tick;
    AudienceScope scope = 0;
};

struct Landing {
    std::array<float, 3> at{};
    std::array<float, 3> normal{};    ///< on each axis 1 or -1, away from a face that it touched, or 0
    const BlockType* block = nullptr; ///< the last that it touched
};

/// A box that the middle starts inside does not stop it.
Landing sweep(BlockReader& blocks, const Flight& flight);

} // namespace sparkwire
