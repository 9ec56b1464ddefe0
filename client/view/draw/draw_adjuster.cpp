#include "client/view/draw/draw_adjuster.hpp"

#include "client/view/draw/figures.hpp"
#include "client/view/draw/vectors.hpp"

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include <numeric>

namespace sparkwire {
namespace {

glm::vec3 way_between(const Position& from, const Position& to) {
    return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

/// From how an emitter stands to how it is drawn.
glm::mat3 turn_to(const Pose& pose, const Float3& angles) {
    const Float3 drawn{pose.yaw.value_or(angles[0]), pose.pitch.value_or(angles[1]),
                       pose.roll.value_or(angles[2])};
    return as_matrix(axes_of(drawn)) * glm::transpose(as_matrix(axes_of(angles)));
}

/// Its emitter's angles have some bearing on its particles.
bool uses_angles(const Part& part) {
    const auto is_angle = [](Register r) {
        return r >= emitter_column::attitude && r < emitter_column::attitude + 3;
    };
    const auto reads = [&](const Instruction& i) { return is_angle(i.a) || is_angle(i.b) || is_angle(i.c); };
    const auto gathers = [&](const Instruction& i) { return i.op == Op::gather && is_angle(i.a); };
    return part.figure || std::ranges::any_of(part.start.code, reads) ||
           std::ranges::any_of(part.tick.code, reads) || std::ranges::any_of(part.birth.code, gathers) ||
           std::ranges::any_of(part.step.code, gathers);
}

glm::vec3 in_blocks(const Place& way) {
    return way_between({}, way.position());
}

/// Turns a row's `channel::orientation`, where all 0 stands for no turn.
void turn_orientation(const glm::mat3& turn, SpriteRows& rows, std::size_t row) {
    const auto part = [&](std::size_t i) -> float& { return rows.edit(channel::orientation + i)[row]; };
    const glm::quat own(part(3), part(0), part(1), part(2));
    const glm::quat turned = glm::quat_cast(turn) * (glm::dot(own, own) != 0 ? own : glm::quat(1, 0, 0, 0));
    part(0) = turned.x;
    part(1) = turned.y;
    part(2) = turned.z;
    part(3) = turned.w;
}

} // namespace

Float3 DrawAdjuster::EndShifts::at(float toward_target) const {
    return of_target ? as_floats(glm::mix(as_vector(of_emitter), as_vector(*of_target), toward_target))
                     : of_emitter;
}

DrawAdjuster::EndShifts DrawAdjuster::Track::at(Tick birth) const {
    const auto found = std::ranges::lower_bound(shifts, birth, {}, &Shift::last);
    return found != shifts.end() && found->first <= birth ? found->by : EndShifts();
}

std::size_t DrawAdjuster::plan(const Simulation& simulation, float fraction, const Orders& orders) {
    fraction_ = fraction;
    begin_frame(simulation.next_tick() - 1);
    const Pools pools = simulation.pools();
    pool_adjustments_.resize(std::max(pool_adjustments_.size(), pools.size()));
    // What a pool fires is in a later one, so each emitter's ancestors have been seen to.
    for (std::size_t number = 0; number < pools.size(); ++number) {
        choose_adjustments(*pools[number], orders, pool_adjustments_[number]);
    }
    return fit(pools, orders.room);
}

void DrawAdjuster::begin_frame(Tick now) {
    if (now == now_) {
        return;
    }
    if (!now_ || now < *now_) {
        tracks_.clear();
    }
    newest_ = now_ && now > *now_ ? *now_ + 1 : 0;
    now_ = now;
    for (auto& [effect, tracks] : tracks_) {
        for (auto& entry : tracks) {
            Track& track = entry.second;
            std::erase_if(track.shifts, [&](const Shift& shift) { return now - shift.last > track.horizon; });
        }
        std::erase_if(tracks, [](const auto& entry) { return entry.second.shifts.empty(); });
    }
    std::erase_if(tracks_, [](const auto& entry) { return entry.second.empty(); });
}

void DrawAdjuster::choose_adjustments(const Pool& pool, const Orders& orders,
                                      PoolAdjustment& pool_adjustment) {
    pool_adjustment.adjustments.clear();
    pool_adjustment.numbers.clear();
    pool_adjustment.shown = pool_adjustment.end = pool.size();
    const Part& part = pool.part();
    const bool is_anchored = part.is_root || part.is_bound;
    const bool may_hide = !pool.culling().essential && orders.hides && orders.hides_some(pool.number());
    if (!may_hide && !(is_anchored && orders.drawn_pose_of) && !tracks_.contains(pool.number())) {
        return;
    }
    turns_.reset();
    birthplaces_.clear();
    const Emitters& emitters = pool.emitters();
    for (std::uint32_t row = 0; row < emitters.rows(); ++row) {
        const Emitter& emitter = emitters[row];
        if (emitter.id == 0) {
            continue;
        }
        EmitterAdjustment adjustment{.hidden = may_hide && orders.hides(emitter.root)};
        if (adjustment.hidden) {
            pool_adjustment.shown -= emitter.live;
        } else if (!is_anchored) {
            adjustment.shift.of_emitter = inherited_shift(pool, row);
        } else {
            if (orders.drawn_pose_of && (part.follows_emitter || part.figure || has_newborns(emitter))) {
                follow_drawn_ends(pool, row, orders, adjustment);
            }
            adjustment.track = part.follows_emitter ? nullptr : track_of(pool, emitter.id);
        }
        if (adjustment.hidden || adjustment.turn || adjustment.shift.of_emitter != Float3{} ||
            adjustment.shift.of_target || adjustment.track != nullptr) {
            pool_adjustment.adjustments.push_back(adjustment);
            pool_adjustment.numbers.resize(emitters.rows());
            pool_adjustment.numbers[row] = static_cast<std::uint32_t>(pool_adjustment.adjustments.size());
        }
    }
}

bool DrawAdjuster::has_newborns(const Emitter& emitter) const {
    return !emitter.finished || *emitter.finished >= newest_;
}

void DrawAdjuster::follow_drawn_ends(const Pool& pool, std::uint32_t row, const Orders& orders,
                                     EmitterAdjustment& adjustment) {
    const Emitter& emitter = pool.emitters()[row];
    const bool aims = pool.part().has_target() && pool.part().channels[channel::toward_target];
    const std::optional<DrawnPose> drawn_pose = orders.drawn_pose_of(emitter.root);
    const std::optional<Position> drawn_target = aims ? orders.drawn_target_of(emitter.root) : std::nullopt;
    if (!drawn_pose && !drawn_target) {
        return;
    }
    EndShifts of_newborns{drawn_pose ? apply_drawn_pose(pool, row, *drawn_pose, adjustment) : Float3{}};
    if (aims) {
        const Aim& aim = pool.emitters().aim(row);
        const glm::vec3 way = glm::mix(in_blocks(aim.previous_way), in_blocks(aim.way), fraction_);
        const Position from = place_between_ticks(pool.emitters(), row, fraction_);
        adjustment.way = as_floats(way);
        of_newborns.of_target = drawn_target ? as_floats(way_between(from, *drawn_target) - way) : Float3{};
        adjustment.shift.of_target = pool.part().follows_emitter ? of_newborns.of_target : std::nullopt;
    }
    if (has_newborns(emitter)) {
        Track& track = tracks_[pool.number()][emitter.id];
        track.horizon = pool.emitters().horizon();
        if (track.shifts.empty() || track.shifts.back().last != *now_) {
            track.shifts.push_back({newest_, *now_});
        }
        track.shifts.back().by = of_newborns;
    }
}

Float3 DrawAdjuster::apply_drawn_pose(const Pool& pool, std::uint32_t row, const DrawnPose& drawn_pose,
                                      EmitterAdjustment& adjustment) {
    const Part& part = pool.part();
    const Emitter& emitter = pool.emitters()[row];
    const Anchoring& anchoring = pool.emitters().anchoring(row);
    Position drawn = (drawn_pose.offset + anchoring.offset).position();
    std::ranges::transform(drawn, drawn_pose.pose.at, drawn.begin(), std::plus());
    turns_ = turns_ ? *turns_ : uses_angles(part);
    const bool turns = *turns_ && (drawn_pose.pose.yaw || drawn_pose.pose.pitch || drawn_pose.pose.roll);

    if (part.follows_emitter || part.figure) {
        adjustment.shift.of_emitter =
            as_floats(way_between(place_between_ticks(pool.emitters(), row, fraction_), drawn));
        if (turns) {
            adjustment.turn = std::bit_cast<Axes>(turn_to(
                drawn_pose.pose, angles_between(anchoring.previous_attitude, anchoring.attitude, fraction_)));
        }
    }
    if (!has_newborns(emitter)) {
        return {};
    }
    glm::vec3 by = way_between(pool.carries_newborns() ? place_between_ticks(pool.emitters(), row, fraction_)
                                                       : emitter.place.position(),
                               drawn);
    if (turns && !part.follows_emitter) {
        find_birthplaces(pool);
        const auto& [sum, count] = birthplaces_[row];
        const glm::vec3 birthplace = as_vector(sum) / std::max(count, 1.0F);
        by +=
            turn_to(drawn_pose.pose, angles_between(anchoring.attitude, anchoring.attitude, 1)) * birthplace -
            birthplace;
    }
    return as_floats(by);
}

void DrawAdjuster::find_birthplaces(const Pool& pool) {
    if (!birthplaces_.empty()) {
        return;
    }
    birthplaces_.resize(pool.emitters().rows());
    for (std::size_t index = 0; index < pool.size(); ++index) {
        if (pool.birth_ticks()[index] == *now_) {
            const std::uint32_t row = pool.emitter_rows()[index];
            auto& [sum, count] = birthplaces_[row];
            const Place& from =
                pool.carries_newborns() ? pool.emitters().previous_place(row) : pool.emitters()[row].place;
            sum = as_floats(as_vector(sum) + way_between(from.position(), pool.previous(index).position));
            ++count;
        }
    }
}

const DrawAdjuster::Track* DrawAdjuster::track_of(const Pool& pool, Id emitter) const {
    const auto tracks = tracks_.find(pool.number());
    if (tracks == tracks_.end()) {
        return nullptr;
    }
    const auto found = tracks->second.find(emitter);
    return found != tracks->second.end() ? &found->second : nullptr;
}

Float3 DrawAdjuster::inherited_shift(const Pool& pool, std::uint32_t row) const {
    const std::span<const Ancestor> ancestors = pool.emitters().ancestors(row);
    for (std::size_t generation = ancestors.size(); generation-- != 0;) {
        const Ancestor& ancestor = ancestors[generation];
        if (const Track* track = track_of(pool, ancestor.emitter)) {
            return track->at(ancestor.born).of_emitter;
        }
    }
    return {};
}

std::size_t DrawAdjuster::fit(Pools pools, std::size_t room) {
    by_priority_.resize(pools.size());
    std::iota(by_priority_.begin(), by_priority_.end(), 0);
    std::ranges::sort(by_priority_, {},
                      [&](std::size_t n) { return std::pair(-pools[n]->culling().priority, n); });
    std::size_t shown = 0;
    for (const std::size_t number : by_priority_) {
        if (pools[number]->culling().essential) {
            continue;
        }
        PoolAdjustment& pool_adjustment = pool_adjustments_[number];
        // A part of a beam would be a wrong shape, so beams go one at a time.
        const Emitters& emitters = pools[number]->emitters();
        for (std::uint32_t row = pools[number]->part().is_beam() ? emitters.rows() : 0;
             pool_adjustment.shown > room - shown && row-- != 0;) {
            if (emitters[row].id != 0 && !hides(number, row)) {
                pool_adjustment.shown -= emitters[row].live;
                pool_adjustment.adjustments.push_back({.hidden = true});
                pool_adjustment.numbers.resize(emitters.rows());
                pool_adjustment.numbers[row] = static_cast<std::uint32_t>(pool_adjustment.adjustments.size());
            }
        }
        // The newest are at the end, and will be seen once there is room.
        while (pool_adjustment.shown > room - shown) {
            pool_adjustment.shown -=
                hides(number, pools[number]->emitter_rows()[--pool_adjustment.end]) ? 0 : 1;
        }
        shown += pool_adjustment.shown;
    }
    return shown;
}

void DrawAdjuster::apply(std::size_t number, const Pool& pool, std::size_t first, const Frustum& frustum,
                         SpriteRows& rows) const {
    const PoolAdjustment& pool_adjustment = pool_adjustments_[number];
    const auto triple = [&](std::size_t which, std::size_t row) {
        return glm::vec3(rows.channels[which][row], rows.channels[which + 1][row],
                         rows.channels[which + 2][row]);
    };
    const auto set = [&](std::size_t which, std::size_t row, const glm::vec3& value) {
        rows.edit(which)[row] = value.x;
        rows.edit(which + 1)[row] = value.y;
        rows.edit(which + 2)[row] = value.z;
    };
    for (std::size_t row = 0; !pool_adjustment.adjustments.empty() && row < rows.count; ++row) {
        const EmitterAdjustment* found = pool_adjustment.find(pool.emitter_rows()[first + row]);
        if (found == nullptr) {
            continue;
        }
        const EmitterAdjustment& adjustment = *found;
        if (adjustment.hidden) {
            rows.edit(channel::size)[row] = rows.edit(channel::light)[row] = 0;
            continue;
        }
        set(channel::position, row,
            as_vector(drawn_place(adjustment, pool, first + row, frustum, rows.position(row))));
        if (adjustment.track == nullptr && adjustment.turn) {
            set(channel::direction, row, as_matrix(*adjustment.turn) * triple(channel::direction, row));
            if (rows.is_oriented && pool.part().material.facing == Facing::plane_xy) {
                turn_orientation(as_matrix(*adjustment.turn), rows, row);
            }
        }
    }
}

Float3 DrawAdjuster::drawn_place(const EmitterAdjustment& adjustment, const Pool& pool, std::size_t index,
                                 const Frustum& frustum, const Float3& place) const {
    const float share = pool.toward_target(index);
    glm::vec3 drawn = as_vector(place);
    if (adjustment.track != nullptr) {
        return as_floats(drawn + as_vector(adjustment.track->at(pool.birth_ticks()[index]).at(share)));
    }
    if (adjustment.turn) {
        const glm::vec3 pivot = as_vector(frustum.from_eye(place_between_ticks(
                                    pool.emitters(), pool.emitter_rows()[index], fraction_))) +
                                as_vector(adjustment.way) * share;
        drawn = pivot + as_matrix(*adjustment.turn) * (drawn - pivot);
    }
    return as_floats(drawn + as_vector(adjustment.shift.at(share)));
}

void DrawAdjuster::apply(std::size_t number, std::uint32_t emitter_row, Sprite& face) const {
    const EmitterAdjustment* adjustment = pool_adjustments_[number].find(emitter_row);
    if (adjustment == nullptr) {
        return;
    }
    const glm::mat3 turn = adjustment->turn ? as_matrix(*adjustment->turn) : glm::mat3(1);
    face.position = as_floats(turn * as_vector(face.position) + as_vector(adjustment->shift.of_emitter));
    face.axes = std::bit_cast<Axes>(turn * as_matrix(face.axes));
}

} // namespace sparkwire
