#include "client/view/draw/figures.hpp"

#include "client/view/draw/vectors.hpp"
#include "shared/simulation/particles/emitters.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace sparkwire {
namespace {

glm::mat4 turned_about(const glm::mat4& space, int axis, float degrees) {
    return glm::rotate(space, glm::radians(degrees), glm::mat3(1)[axis]);
}

glm::mat4 anchor_space(const Attitude& before, const Attitude& after, float fraction) {
    return {as_matrix(axes_of(angles_between(before, after, fraction))) *
            std::lerp(before.scale(), after.scale(), fraction)};
}

/// An animation that has looped in this tick plays to its end and on from its start, not backwards.
float animation_time(float before, float after, float tick_seconds, float fraction) {
    if (after >= before) {
        return std::lerp(before, after, fraction);
    }
    const float since_start = after - tick_seconds * (1 - fraction);
    return since_start >= 0 ? since_start : before + tick_seconds * fraction;
}

} // namespace

Float3 angles_between(const Attitude& before, const Attitude& after, float fraction) {
    const auto degrees = [&](std::size_t which) {
        return after.degrees(which) +
               std::remainder(before.degrees(which) - after.degrees(which), 360.0F) * (1 - fraction);
    };
    return {degrees(0), degrees(1), degrees(2)};
}

std::array<Float3, 3> axes_of(const Float3& angles) {
    const glm::mat3 turn(
        turned_about(turned_about(turned_about(glm::mat4(1), 1, angles[0]), 0, angles[1]), 2, angles[2]));
    return std::bit_cast<std::array<Float3, 3>>(turn);
}

Poser::Pose Poser::pose_of(const PosedBone& bone, const Routine& routine, std::span<const Lane> inputs) {
    if (table_.columns() < bone.program.columns) {
        table_ = Table(bone.program.columns);
        table_.resize(1);
    }
    for (std::size_t column = 0; column < inputs.size(); ++column) {
        table_.column(column)[0] = inputs[column];
    }
    machine_.run(routine, table_);
    const auto value = [&](Register source) { return to_finite(read(bone.program, source, table_, 0)); };
    Pose pose{};
    std::ranges::transform(bone.pose, pose.begin(), value);
    pose.back() = bone.is_global ? value(*bone.is_global) : 0;
    return pose;
}

// The two times are known between ticks. Any other input may jump, so the poses that it gives are blended.
void Poser::pose_bones(const Figure& figure, const Emitters& emitters, std::uint32_t row, float fraction) {
    const Anchoring& anchoring = emitters.anchoring(row);
    std::vector<Lane>& before = inputs_[0];
    std::vector<Lane>& after = inputs_[1];
    after.resize(figure.inputs.size());
    std::ranges::transform(figure.inputs, after.begin(),
                           [&](Register input) { return emitters.result(input, row); });
    before = anchoring.previous_inputs.empty() ? after : anchoring.previous_inputs;
    const std::array life{to_finite(before[pose_column::life_time]),
                          to_finite(after[pose_column::life_time])};
    before[pose_column::life_time] = after[pose_column::life_time] =
        to_lane(std::lerp(life[0], life[1], fraction));
    before[pose_column::animation_time] = after[pose_column::animation_time] =
        to_lane(animation_time(to_finite(before[pose_column::animation_time]),
                               to_finite(after[pose_column::animation_time]), life[1] - life[0], fraction));
    const bool blends = fraction < 1 && before != after;
    const glm::mat4 anchor = anchor_space(anchoring.previous_attitude, anchoring.attitude, fraction);
    spaces_.resize(figure.bones.size());
    turns_.resize(figure.bones.size());
    for (std::size_t index = 0; index < spaces_.size(); ++index) {
        const PosedBone& bone = figure.bones[index];
        Pose pose = pose_of(bone, emitters.routines().bones[index], after);
        if (blends) {
            const Pose earlier = pose_of(bone, emitters.routines().bones[index], before);
            for (std::size_t i = 0; i < bone.pose.size(); ++i) {
                const float back = earlier[i] - pose[i];
                pose[i] += (i / 3 == 1 ? std::remainder(back, 360.0F) : back) * (1 - fraction);
            }
        }
        const glm::mat4 inherited = bone.parent ? glm::make_mat4(turns_[*bone.parent].data()) : glm::mat4(1);
        glm::mat4 turn = pose.back() != 0 ? glm::transpose(inherited) : glm::mat4(1);
        turn = turned_about(turned_about(turned_about(turn, 2, pose[5]), 1, pose[4]), 0, pose[3]);
        const glm::mat4 space = glm::translate(
            bone.parent ? glm::make_mat4(spaces_[*bone.parent].data()) : anchor, {pose[0], pose[1], pose[2]});
        spaces_[index] = std::bit_cast<Space>(glm::scale(space * turn, {pose[6], pose[7], pose[8]}));
        turns_[index] = std::bit_cast<Space>(inherited * turn);
    }
}

std::span<const Sprite> Poser::faces(const Figure& figure, const Emitters& emitters, std::uint32_t row,
                                     float fraction) {
    if (emitters[row].id == 0 || !emitters[row].has_run) {
        return {};
    }
    pose_bones(figure, emitters, row, fraction);
    faces_.clear();
    for (const CubeFace& cube_face : figure.cube_faces) {
        const glm::mat4 space = glm::make_mat4(spaces_[cube_face.bone].data());
        const auto outward = [&](const Float3& local, float w) {
            const glm::vec4 world = space * glm::vec4(as_vector(local), w);
            return Float3{to_finite(to_lane(world.x)), to_finite(to_lane(world.y)),
                          to_finite(to_lane(world.z))};
        };
        faces_.push_back(
            {outward(cube_face.middle, 1),
             {outward(cube_face.across, 0), outward(cube_face.up, 0), outward(cube_face.twist, 0)},
             cube_face.uv});
    }
    return faces_;
}

void turn_to_eye(Sprite& face, const Float3& to_eye) {
    // A cube with no thickness has two faces in one place, so the one that turns away gives ground.
    constexpr double retreat = 1.0 / 512; // blocks
    glm::dvec3 normal = glm::cross(in_doubles(face.axes[0]), in_doubles(face.axes[1]));
    if (glm::length(normal) == 0) {
        return;
    }
    normal = glm::normalize(normal);
    if (glm::dot(normal, in_doubles(to_eye)) < 0) {
        face.position = as_floats(in_doubles(face.position) + normal * retreat);
        normal = -normal;
    }
    const auto grey =
        static_cast<std::uint8_t>(std::lround(255 * std::min(face_shade(as_floats(normal)), 1.0F)));
    face.color = face.end_color = {grey, grey, grey, 255};
}

} // namespace sparkwire
