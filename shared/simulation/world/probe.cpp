#include "shared/simulation/world/probe.hpp"

#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/world/collider_sweep.hpp"

namespace sparkwire {
namespace {

const Environment& or_empty(const Environment* environment) {
    static const Environment empty;
    return environment != nullptr ? *environment : empty;
}

std::array<Lane, 3> given_at(const Questions& questions, std::size_t bundle, std::size_t row) {
    const auto& values = questions.given[bundle];
    return {values[0][row], values[1][row], values[2][row]};
}

Flight flight_at(NameKey world, const Origins& origins, const Questions& questions, std::size_t row) {
    const std::array manner = given_at(questions, 2, row);
    const float start = to_finite(manner[2]);
    return {world,
            origin_at(origins, row),
            point_at(questions, 0, row),
            point_at(questions, 1, row),
            std::clamp(to_finite(manner[0]), 0.0F, frozen::collision_radius),
            to_finite(manner[1]) != 0,
            start == 0   ? FlightStart::last_tick
            : start == 1 ? FlightStart::birth
                         : FlightStart::this_tick};
}

template <std::size_t size>
void set_answer(const Questions& questions, std::size_t row, const std::array<float, size>& answer) {
    for (std::size_t k = 0; k < size; ++k) {
        questions.answer[k][row] = to_lane(answer[k]);
    }
}

} // namespace

Probe::Probe(const Environment* environment, const Kernels& kernels)
    : environment_(or_empty(environment)), kernels_(kernels), blocks_(environment_.terrain) {}

void Probe::go_to(Tick tick) {
    blocks_.go_to(tick);
    if (screen_) {
        screen_->go_to(tick);
    }
    tick_ = tick;
    has_listed_colliders_ = false;
    crater_.reset();
    environment_.attractors.list_open(tick, attractors_);
    attractor_worlds_.clear();
    has_scopes_ =
        std::ranges::any_of(attractors_, [](const Attractor* a) { return a->audience.scope() != 0; });
    for (const Attractor* attractor : attractors_) {
        spend(attractor->world.size() * 2 * cost::byte);
        attractor_worlds_.push_back(key_of(attractor->world));
    }
}

ColliderIndex& Probe::colliders() {
    if (!has_listed_colliders_) {
        environment_.colliders.list_open(tick_, open_colliders_);
        colliders_.assign(open_colliders_);
        has_listed_colliders_ = true;
    }
    return colliders_;
}

std::size_t Probe::open_attractors(NameKey world) const {
    return static_cast<std::size_t>(std::ranges::count(attractor_worlds_, world));
}

void Probe::answer(NameKey world, const Origins& origins, const Questions& questions, AudienceScope scope) {
    switch (questions.op) {
    case Op::sweep:
        answer_sweeps(world, origins, questions);
        break;
    case Op::collide:
        answer_sweeps(world, origins, questions);
        amend_for_colliders(world, origins, questions, scope);
        break;
    case Op::touched_block:
        answer_touches(world, origins, questions);
        break;
    case Op::medium:
        answer_media(world, origins, questions);
        break;
    case Op::pull:
        answer_pulls(world, origins, questions, scope);
        break;
    default:
        for (std::size_t row = 0; row < questions.count; ++row) {
            set_answer(questions, row,
                       rubble(world, origin_at(origins, row), point_at(questions, 0, row),
                              given_at(questions, 1, row)));
        }
    }
}

void Probe::answer_sweeps(NameKey world, const Origins& origins, const Questions& questions) {
    if (!screen_) {
        screen_ = std::make_unique<SweepScreen>(environment_.terrain, kernels_);
        screen_->go_to(tick_);
    }
    for (const std::uint32_t row : screen_->answer_easy(blocks_, world, origins, questions)) {
        const auto [at, normal, block] = sweep(blocks_, flight_at(world, origins, questions, row));
        set_answer(questions, row, std::array{at[0], at[1], at[2], normal[0], normal[1], normal[2]});
    }
}

void Probe::amend_for_colliders(NameKey world, const Origins& origins, const Questions& questions,
                                AudienceScope scope) {
    for (Lane* answer : std::span(questions.answer).subspan(bundle_size(Op::sweep))) {
        std::fill_n(answer, questions.count, 0);
    }
    if (!has_colliders()) {
        return;
    }
    if (!floor_screen_) {
        floor_screen_ = std::make_unique<FloorScreen>(kernels_);
    }
    const bool has_blocks = !environment_.terrain.chunks().empty();
    for (const std::uint32_t row :
         floor_screen_->answer_easy(colliders_, has_blocks, world, origins, questions)) {
        Flight flight = flight_at(world, origins, questions, row);
        flight.scope = scope;
        if (const std::optional<ColliderLanding> landing = sweep(colliders_, blocks_, flight)) {
            const auto& [at, normal, surface, carry] = *landing;
            set_answer(questions, row,
                       std::array{at[0], at[1], at[2], normal[0], normal[1], normal[2], surface, carry[0],
                                  carry[1], carry[2]});
        }
    }
}

// The particle leans on what it has touched.
void Probe::answer_touches(NameKey world, const Origins& origins, const Questions& questions) {
    std::fill_n(questions.answer[0], questions.count, 0);
    for (std::size_t row = 0; row < questions.count; ++row) {
        const Double3 normal = Double3::of(point_at(questions, 1, row));
        if (normal == Double3()) {
            continue;
        }
        Flight flight = flight_at(world, origins, questions, row);
        flight.to = (Double3::of(flight.from) - normal * 0x1p-10).floats();
        flight.slides = false;
        if (const BlockType* block = sweep(blocks_, flight).block) {
            spend(block->name.size() * 4 * cost::byte);
            set_answer(questions, row, std::array{medium_number(block->name)});
        }
    }
}

void Probe::answer_media(NameKey world, const Origins& origins, const Questions& questions) {
    constexpr float solid_medium = medium_number("solid");
    spend(questions.count * 4 * cost::visit);
    // Most rows are in the same type of block as the last, whose names then need no hashing.
    const BlockType* named = nullptr;
    float medium = 0;
    float name = 0;
    for (std::size_t row = 0; row < questions.count; ++row) {
        const Triple point = point_at(questions, 0, row);
        const Place place =
            corner_of(origin_at(origins, row)) + Place::nearest({point[0], point[1], point[2]});
        const BlockType& type = blocks_.at(world, cell_of(place));
        if (&type != named) {
            spend((type.medium.size() + type.name.size()) * 4 * cost::byte);
            named = &type;
            medium = medium_number(type.medium);
            name = medium_number(type.name);
        }
        const bool is_inside = std::ranges::any_of(type.solids, [&](const Solid& solid) {
            const auto within = [&](std::size_t axis) {
                return place.steps_within_cell(axis) >= solid.low[axis] &&
                       place.steps_within_cell(axis) < solid.high[axis];
            };
            return within(0) && within(1) && within(2);
        });
        set_answer(questions, row, std::array{is_inside ? solid_medium : medium, name});
    }
}

void Probe::answer_pulls(NameKey world, const Origins& origins, const Questions& questions,
                         AudienceScope scope) {
    spend(attractors_.size() * questions.count * cost::visit);
    pulling_.clear();
    for (std::size_t i = 0; i < attractors_.size(); ++i) {
        const AudienceScope own = attractors_[i]->audience.scope();
        if (attractor_worlds_[i] == world && (own == 0 || own == scope)) {
            pulling_.push_back(attractors_[i]);
        }
    }
    if (pulling_.empty()) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::fill_n(questions.answer[axis], questions.count, 0);
        }
        return;
    }
    for (std::size_t row = 0; row < questions.count; ++row) {
        const Place origin = corner_of(origin_at(origins, row));
        const Triple point = point_at(questions, 0, row);
        const Lane channels = questions.given[1][0][row];
        Pull sum;
        for (const Attractor* attractor : pulling_) {
            if ((attractor->channels & channels) != 0) {
                const Place place = attractor->place - origin;
                sum.add(*attractor, {place.coordinate(0) - point[0], place.coordinate(1) - point[1],
                                     place.coordinate(2) - point[2]});
            }
        }
        set_answer(questions, row, std::array{sum.along(0), sum.along(1), sum.along(2)});
    }
}

Probe::Answer Probe::rubble(NameKey world, const Cell& origin, const Triple& point,
                            const std::array<Lane, 3>& which) {
    const auto number = [&](std::size_t i, float most) {
        return std::clamp(to_finite(which[i]), 0.0F, most);
    };
    const Ball ball{corner_of(origin) + Place::nearest({point[0], point[1], point[2]}),
                    static_cast<std::uint32_t>(number(2, frozen::carve_radius) * Place::steps_per_block)};
    if (!uncarved_) {
        uncarved_ = std::make_unique<BlockReader>(environment_.terrain);
    }
    if (crater_ != std::pair(world, ball)) {
        crater_ = {world, ball};
        uncarved_->go_before_carve(tick_, ball);
        crater_surface_ = uncarved_->surface(world, ball);
    }
    const auto index = static_cast<std::uint64_t>(number(0, frozen::births_per_tick));
    const std::uint64_t count = std::min<std::uint64_t>(
        static_cast<std::uint64_t>(number(1, frozen::births_per_tick)), crater_surface_.size());
    if (index >= count) {
        return {};
    }
    const Cell& cell = crater_surface_[index * crater_surface_.size() / count];
    const auto along = [&](std::size_t axis) { return static_cast<float>(cell[axis] - origin[axis]) + 0.5F; };
    const auto tint = [color = uncarved_->at(world, cell).color](std::size_t i) {
        return static_cast<float>(color[i]) / 255;
    };
    return {along(0), along(1), along(2), tint(0), tint(1), tint(2), 1};
}

} // namespace sparkwire
