#include "client/draw/retouch.hpp"

#include "client/draw/figures.hpp"

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include <numeric>

namespace sparkwire {
namespace {

glm::vec3 as_vector(const Float3& values) {
    return std::bit_cast<glm::vec3>(values);
}

Float3 as_floats(const glm::vec3& vector) {
    return std::bit_cast<Float3>(vector);
}

glm::mat3 as_matrix(const std::array<Float3, 3>& axes) {
    return std::bit_cast<glm::mat3>(axes);
}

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
bool heeds_angles(const Part& part) {
    const auto is_angle = [](Register r) {
        return r >= emitter_column::attitude && r < emitter_column::attitude + 3;
    };
    const auto reads = [&](const Instruction& i) { return is_angle(i.a) || is_angle(i.b) || is_angle(i.c); };
    const auto gathers = [&](const Instruction& i) { return i.op == Op::gather && is_angle(i.a); };
    return part.figure || std::ranges::any_of(part.start.code, reads) ||
           std::ranges::any_of(part.tick.code, reads) || std::ranges::any_of(part.birth.code, gathers) ||
           std::ranges::any_of(part.step.code, gathers);
}

} // namespace

Float3 Retouch::Track::at(Tick birth) const {
    const auto found = std::ranges::lower_bound(shifts, birth, {}, &Shift::last);
    return found != shifts.end() && found->first <= birth ? found->by : Float3{};
}

std::size_t Retouch::plan(const Simulation& simulation, float fraction, const Orders& orders) {
    fraction_ = fraction;
    begin_frame(simulation.next_tick() - 1);
    const Pools pools = simulation.pools();
    sheets_.resize(std::max(sheets_.size(), pools.size()));
    // What a pool fires is in a later one, so each emitter's ancestors have been seen to.
    for (std::size_t number = 0; number < pools.size(); ++number) {
        cast(*pools[number], orders, sheets_[number]);
    }
    return fit(pools, orders.room);
}

void Retouch::begin_frame(Tick now) {
    if (now == now_) {
        return;
    }
    if (!now_ || now < *now_) {
        tracks_.clear();
    }
    newest_ = now_ && now > *now_ ? *now_ + 1 : 0;
    now_ = now;
    for (auto& entry : tracks_) {
        Track& track = entry.second;
        std::erase_if(track.shifts, [&](const Shift& shift) { return now - shift.last > track.horizon; });
    }
    std::erase_if(tracks_, [](const auto& entry) { return entry.second.shifts.empty(); });
}

void Retouch::cast(const Pool& pool, const Orders& orders, Sheet& sheet) {
    sheet.roles.clear();
    sheet.shown = sheet.end = pool.size();
    if (!orders.hides && !orders.tie_of && tracks_.empty()) {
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
        Role role{.hidden = orders.hides && orders.hides(emitter.root)};
        if (role.hidden) {
            sheet.shown -= emitter.live;
        } else if (!pool.part().is_root && !pool.part().is_bound) {
            role.shift = inherited_shift(emitter);
        } else {
            if (const std::optional<Tie> tied = orders.tie_of ? orders.tie_of(emitter.root) : std::nullopt) {
                tie(pool, row, *tied, role);
            }
            const auto track = pool.part().follows_emitter ? tracks_.end() : tracks_.find(emitter.id);
            role.track = track != tracks_.end() ? &track->second : nullptr;
        }
        if (role.hidden || role.turn || role.shift != Float3{} || role.track != nullptr) {
            sheet.roles.resize(emitters.rows());
            sheet.roles[row] = role;
        }
    }
}

void Retouch::tie(const Pool& pool, std::uint32_t row, const Tie& tie, Role& role) {
    const Part& part = pool.part();
    const Emitter& emitter = pool.emitters()[row];
    Position drawn = (tie.offset + emitter.offset).position();
    std::ranges::transform(drawn, tie.pose.at, drawn.begin(), std::plus());
    turns_ = turns_ ? *turns_ : heeds_angles(part);
    const bool turns = *turns_ && (tie.pose.yaw || tie.pose.pitch || tie.pose.roll);

    if (part.follows_emitter || part.figure) {
        role.shift = as_floats(way_between(place_between_ticks(emitter, fraction_), drawn));
        if (turns) {
            role.turn = std::bit_cast<Axes>(
                turn_to(tie.pose, angles_between(emitter.previous_attitude, emitter.attitude, fraction_)));
        }
    }
    if (emitter.finished && *emitter.finished < newest_) {
        return;
    }
    glm::vec3 by = way_between(emitter.place.position(), drawn);
    if (turns && !part.follows_emitter) {
        find_birthplaces(pool);
        const auto& [sum, count] = birthplaces_[row];
        const glm::vec3 birthplace = as_vector(sum) / std::max(count, 1.0F);
        by += turn_to(tie.pose, angles_between(emitter.attitude, emitter.attitude, 1)) * birthplace -
              birthplace;
    }
    Track& track = tracks_[emitter.id];
    track.horizon = part.horizon;
    if (track.shifts.empty() || track.shifts.back().last != *now_) {
        track.shifts.push_back({newest_, *now_});
    }
    track.shifts.back().by = as_floats(by);
}

void Retouch::find_birthplaces(const Pool& pool) {
    if (!birthplaces_.empty()) {
        return;
    }
    birthplaces_.resize(pool.emitters().rows());
    for (std::size_t index = 0; index < pool.size(); ++index) {
        if (pool.birth_ticks()[index] == *now_) {
            auto& [sum, count] = birthplaces_[pool.emitter_rows()[index]];
            sum = as_floats(as_vector(sum) + way_between(pool.emitter_of(index).place.position(),
                                                         pool.previous(index).position));
            ++count;
        }
    }
}

Float3 Retouch::inherited_shift(const Emitter& emitter) const {
    for (std::size_t generation = emitter.generation; generation-- != 0;) {
        const Ancestor& ancestor = emitter.ancestors[generation];
        if (const auto found = tracks_.find(ancestor.emitter); found != tracks_.end()) {
            return found->second.at(ancestor.born);
        }
    }
    return {};
}

std::size_t Retouch::fit(Pools pools, std::size_t room) {
    by_priority_.resize(pools.size());
    std::iota(by_priority_.begin(), by_priority_.end(), 0);
    std::ranges::sort(by_priority_, {},
                      [&](std::size_t n) { return std::pair(-pools[n]->standing().priority, n); });
    std::size_t shown = 0;
    for (const std::size_t number : by_priority_) {
        Sheet& sheet = sheets_[number];
        // The newest are at the end, and will be seen once there is room.
        while (sheet.shown > room - shown) {
            sheet.shown -= hides(number, pools[number]->emitter_rows()[--sheet.end]) ? 0 : 1;
        }
        shown += sheet.shown;
    }
    return shown;
}

void Retouch::apply(std::size_t number, const Pool& pool, std::size_t first, const Frustum& frustum,
                    SpriteRows& rows) const {
    const std::vector<Role>& roles = sheets_[number].roles;
    const auto triple = [&](std::size_t which, std::size_t row) {
        return glm::vec3(rows.channels[which][row], rows.channels[which + 1][row],
                         rows.channels[which + 2][row]);
    };
    const auto set = [&](std::size_t which, std::size_t row, const glm::vec3& value) {
        rows.channels[which][row] = value.x;
        rows.channels[which + 1][row] = value.y;
        rows.channels[which + 2][row] = value.z;
    };
    for (std::size_t row = 0; !roles.empty() && row < rows.count; ++row) {
        const Role& role = roles[pool.emitter_rows()[first + row]];
        if (role.hidden) {
            rows.channels[channel::size][row] = rows.channels[channel::light][row] = 0;
            continue;
        }
        glm::vec3 position = triple(channel::position, row);
        if (role.track != nullptr) {
            position += as_vector(role.track->at(pool.birth_ticks()[first + row]));
        } else if (role.turn) {
            const glm::vec3 pivot =
                as_vector(frustum.from_eye(place_between_ticks(pool.emitter_of(first + row), fraction_)));
            position = pivot + as_matrix(*role.turn) * (position - pivot) + as_vector(role.shift);
            set(channel::direction, row, as_matrix(*role.turn) * triple(channel::direction, row));
        } else {
            position += as_vector(role.shift);
        }
        set(channel::position, row, position);
    }
}

void Retouch::apply(std::size_t number, std::uint32_t emitter_row, Sprite& face) const {
    if (sheets_[number].roles.empty()) {
        return;
    }
    const Role& role = sheets_[number].roles[emitter_row];
    const glm::mat3 turn = role.turn ? as_matrix(*role.turn) : glm::mat3(1);
    face.position = as_floats(turn * as_vector(face.position) + as_vector(role.shift));
    face.axes = std::bit_cast<Axes>(turn * as_matrix(face.axes));
}

} // namespace sparkwire
