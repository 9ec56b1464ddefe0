// Joins particles into strips that face the eye. Neighbouring links share an edge, so a bend has no gap.
#pragma once

#include "client/view/draw/frustum.hpp"
#include "shared/simulation/timeline/numbers.hpp"

namespace sparkwire {

/// A point of a ribbon.
struct RibbonJoint {
    Id emitter = 0;
    float branch = 0;
    std::uint32_t ordinal = 0; ///< the highest is the ribbon's head
    std::uint32_t strand = 0;  ///< an emitter begins a new one each time that it teleports
    std::uint32_t emitter_row = 0;
    std::uint32_t detail = 0; ///< which of those that `Ribbons::link` is given, if there are any
    float width = 0;
    Sprite look; ///< its axes do not matter
};

struct RibbonLink {
    Sprite sprite;
    SpriteDetail detail;
    const RibbonJoint* younger = nullptr;
};

/// Sorts `joints`, and appends the links between them that can be seen. Returns how many joints those links
/// touch.
std::size_t link_joints(std::span<RibbonJoint> joints, std::span<const SpriteDetail> details,
                        const Material& material, const Frustum& frustum, std::vector<RibbonLink>& links);

} // namespace sparkwire
