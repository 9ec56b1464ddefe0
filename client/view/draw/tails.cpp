#include "client/view/draw/tails.hpp"

#include "client/view/draw/vectors.hpp"
#include "shared/simulation/particles/pool.hpp"

#include <glm/common.hpp>

namespace sparkwire {
namespace {

/// In the coordinates of its own channels, which its tail's places share.
glm::vec3 own_position(const Pool& pool, std::size_t index, float fraction) {
    glm::vec3 position{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::size_t which = channel::position + axis;
        const auto value = [&](bool previous) {
            return to_finite(pool.channel_lanes(which, previous)[index]);
        };
        const std::optional<float> constant = pool.part().constant_channel(which);
        position[axis] = constant ? *constant : std::lerp(value(fraction < 1), value(false), fraction);
    }
    return position;
}

} // namespace

void add_tail_joints(const Pool& pool, std::size_t index, Tick now, float fraction, RibbonJoint head,
                     std::vector<RibbonJoint>& joints) {
    const Tail& tail = *pool.part().tail;
    const Tick steps = now - pool.birth_ticks()[index];
    const float length = std::min(tail.ticks, static_cast<float>(steps) + fraction);
    const std::size_t first = joints.size();
    head.emitter = first; // which keeps it apart from the others, and in order

    glm::vec3 place = own_position(pool, index, fraction);
    const glm::vec3 to_picture = as_vector(head.look.position) - place;
    const auto add = [&](float share) {
        RibbonJoint& joint = joints.emplace_back(head);
        joint.ordinal = static_cast<std::uint32_t>(tail.places.size() + first - joints.size());
        joint.width *= std::lerp(tail.width[0], tail.width[1], share);
        joint.look.position = as_floats(place + to_picture);
        for (std::size_t i = 0; i < 4; ++i) {
            const float tint =
                std::lerp(static_cast<float>(tail.tint[0][i]), static_cast<float>(tail.tint[1][i]), share);
            joint.look.color[i] = joint.look.end_color[i] =
                static_cast<std::uint8_t>(std::lround(static_cast<float>(head.look.color[i]) * tint / 255));
        }
    };
    add(0);
    float age = 0; // in ticks, of `place`
    float next_age = static_cast<float>(steps % tail.interval) + fraction;
    for (std::size_t i = 0; i < tail.places.size() && age < length; i += 3) {
        if (next_age > age) {
            const glm::vec3 next(pool.result(tail.places[i], index), pool.result(tail.places[i + 1], index),
                                 pool.result(tail.places[i + 2], index));
            place = glm::mix(place, next, std::min((length - age) / (next_age - age), 1.0F));
            age = std::min(next_age, length);
            add(age / length);
        }
        next_age += static_cast<float>(tail.interval);
    }
    std::reverse(joints.begin() + static_cast<std::ptrdiff_t>(first), joints.end());
}

} // namespace sparkwire
