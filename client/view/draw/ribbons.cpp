#include "client/view/draw/ribbons.hpp"

#include "client/view/draw/vectors.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

namespace sparkwire {
namespace {

/// The cosine of the sharpest bend that is mitred. Beyond it the corner would be a long spike.
constexpr float sharpest_bend = -0.5F;

glm::vec3 centre_of(const RibbonJoint& joint) {
    return as_vector(joint.look.position);
}

/// Across the link that ends at joint `end`, of length 1. It is 0 where there is no link, or it is seen end
/// on.
glm::vec3 across_link(std::span<const RibbonJoint> joints, std::size_t end, const Frustum& frustum) {
    if (end >= joints.size()) {
        return {};
    }
    const glm::dvec3 from = centre_of(joints[end - 1]);
    const glm::dvec3 to = centre_of(joints[end]);
    const glm::dvec3 to_eye = in_doubles(frustum.to_eye(joints[end].look.position));
    const glm::dvec3 across = glm::cross(to_eye, to - from);
    return glm::length(across) > 1e-9 ? glm::normalize(across) : glm::dvec3();
}

/// The edge that a link shares with its neighbour, as long as keeps both at their width.
glm::vec3 mitre(const glm::vec3& own, const glm::vec3& neighbour, const RibbonJoint& joint) {
    const float bend = glm::dot(own, neighbour);
    return (bend < sharpest_bend ? own : (own + neighbour) / (1 + bend)) * std::max(joint.width, 0.0F);
}

float link_length(std::span<const RibbonJoint> joints, std::size_t end) {
    return glm::distance(centre_of(joints[end - 1]), centre_of(joints[end]));
}

/// As `link_joints`, for the joints of one ribbon.
std::size_t link_ribbon(std::span<const RibbonJoint> joints, std::span<const SpriteDetail> details,
                        const Material& material, const Frustum& frustum, std::vector<RibbonLink>& links) {
    float to_head = 0; // blocks from the older end of the link in hand
    for (std::size_t end = 1; !details.empty() && end < joints.size(); ++end) {
        to_head += link_length(joints, end);
    }
    const float per_block = material.along == Along::tile || to_head == 0 ? 1 : 1 / to_head;
    const auto column_at = [&](const RibbonJoint& joint) {
        return to_head * per_block * details[joint.detail].tiling[0] + details[joint.detail].offset[0];
    };
    std::size_t touched = 0;
    bool follows_link = false;
    glm::vec3 own{};
    glm::vec3 next = across_link(joints, 1, frustum);
    for (std::size_t end = 1; end < joints.size(); ++end) {
        const glm::vec3 last = std::exchange(own, std::exchange(next, across_link(joints, end + 1, frustum)));
        const RibbonJoint& older = joints[end - 1];
        const RibbonJoint& younger = joints[end];
        const glm::vec3 left = mitre(own, last, older);
        const glm::vec3 right = mitre(own, next, younger);
        const glm::vec3 length = centre_of(younger) - centre_of(older);

        RibbonLink link{.sprite = younger.look, .younger = &younger};
        Sprite& sprite = link.sprite;
        sprite.position = as_floats(centre_of(older) + length / 2.0F);
        sprite.axes = {as_floats(length), as_floats((left + right) / 2.0F), as_floats(right - left)};
        sprite.color = older.look.color;
        if (material.along == Along::middle) {
            sprite.uv = {sprite.uv[0] + sprite.uv[2] / 2, sprite.uv[1], 0, sprite.uv[3]};
        }
        if (!details.empty()) {
            link.detail = details[younger.detail];
            link.detail.next_cell[0] += sprite.uv[0] - younger.look.uv[0];
            link.detail.offset[0] = column_at(older);
            to_head -= link_length(joints, end);
            link.detail.tiling[0] = column_at(younger) - link.detail.offset[0];
        }

        const bool is_seen = own != glm::vec3() && std::max(older.width, younger.width) > 0 &&
                             (is_solid(material.blend) || sprite.color[3] + sprite.end_color[3] != 0) &&
                             (material.shadows || frustum.touches(sprite.position, sprite.reach()));
        if (is_seen) {
            links.push_back(link);
            touched += follows_link ? 1 : 2;
        }
        follows_link = is_seen;
    }
    return touched;
}

} // namespace

std::size_t link_joints(std::span<RibbonJoint> joints, std::span<const SpriteDetail> details,
                        const Material& material, const Frustum& frustum, std::vector<RibbonLink>& links) {
    const auto place = [](const RibbonJoint& joint) {
        return std::tuple(joint.emitter, joint.branch, joint.ordinal);
    };
    if (!std::ranges::is_sorted(joints, {}, place)) {
        std::ranges::sort(joints, {}, place);
    }
    std::size_t touched = 0;
    for (std::size_t count = 0; !joints.empty(); joints = joints.subspan(count)) {
        const auto is_apart = [&first = joints[0]](const RibbonJoint& joint) {
            return joint.emitter != first.emitter || joint.branch != first.branch ||
                   joint.strand != first.strand;
        };
        count = static_cast<std::size_t>(std::ranges::find_if(joints, is_apart) - joints.begin());
        touched += link_ribbon(joints.first(count), details, material, frustum, links);
    }
    return touched;
}

} // namespace sparkwire
