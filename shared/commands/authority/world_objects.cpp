#include "shared/commands/authority/world_objects.hpp"

#include "shared/commands/command_fields.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr float default_most_acceleration = 1000;

void require_room_to_open(std::size_t open, std::size_t limit, std::string_view kind) {
    if (open >= limit) {
        throw Error(fmt::format(R"({} {} are open; "close" those that are done with)", limit, kind));
    }
}

void give_shape(ColliderBody& body, const ColliderShape& shape) {
    const auto* solid = std::get_if<RoundedBox>(&shape);
    body.solid = solid != nullptr ? *solid : RoundedBox();
    body.pieces.clear();
    if (solid == nullptr) {
        for (const EncodedPiece& piece : *std::get<EncodedMesh>(shape)) {
            body.pieces.push_back({piece.asset.hash, piece.bounds});
        }
    }
}

/// `last` after a command. It `changes_anchor` if it names one that the collider is not on.
Collider changed_collider(const Collider& last, const ColliderCommand& command, const AnchorPose* anchor,
                          bool has_anchor, bool changes_anchor) {
    Collider next = last;
    ColliderBody body = last.is_open() ? *last.body : ColliderBody();
    if (changes_anchor) {
        body.offset = {};
        body.attitude = has_anchor ? body.attitude : last.attitude;
    }
    if (anchor != nullptr) {
        body.world = anchor->location.world;
        next.place = anchor->location.place;
        next.attitude = {anchor->attitude.angles, anchor->attitude.size};
    }
    const bool is_carried = has_anchor || changes_anchor;
    Place& place = is_carried ? body.offset : next.place;
    Attitude& attitude = is_carried ? body.attitude : next.attitude;
    place = command.at ? place_of(*command.at) : place;
    attitude = AttitudeChange{command.attitude.degrees}.applied_to(attitude);
    const float scale = command.attitude.scale.value_or(body.scale);
    body.scale = scale >= ColliderBody::least_scale ? scale : 0;
    body.world = command.world.value_or(body.world);
    body.surface = command.surface ? command.surface : body.surface;
    body.surfaces = command.surfaces.value_or(body.surfaces);
    if (command.shape) {
        give_shape(body, *command.shape);
    }
    next.jumps = last.is_open() && (command.jumps || changes_anchor || body.solid != last.body->solid ||
                                    body.pieces != last.body->pieces);
    if (!last.is_open() || body != *last.body) {
        next.body = SharedBody(std::move(body));
    }
    return next;
}

} // namespace

template <class State>
const WorldObjects::Object* WorldObjects::find(const std::string& id) const {
    const auto found = objects_.find(id);
    if (found != objects_.end() && !std::holds_alternative<State>(found->second.state)) {
        throw Error(fmt::format(R"({} is {}; "close" it, or use another id)", quote(id),
                                std::is_same_v<State, Collider> ? "an attractor" : "a collider"));
    }
    return found != objects_.end() ? &found->second : nullptr;
}

template <class State>
WorldObjects::Object& WorldObjects::adjust(const std::string& id, const std::optional<std::string>& anchor,
                                           const std::optional<Audience>& audience, Owner owner) {
    const auto [found, is_new] = objects_.try_emplace(id, Object{.state = State(), .owner = owner});
    Object& object = found->second;
    attractors_ += is_new && std::is_same_v<State, Attractor> ? 1 : 0;
    if (audience) {
        set_audience(object, audiences_.stamp(*audience));
    }
    if (anchor && anchor != object.anchor) {
        followers_.erase({object.anchor.value_or(""), id});
        followers_.emplace(*anchor, id);
        object.anchor = anchor;
        object.offset = {};
    }
    return object;
}

// A track keeps its world for life.
template <class State>
void WorldObjects::update(const std::string& id, Object& object, State next) {
    auto& last = std::get<State>(object.state);
    if (last.is_open() && next.world_name() != last.world_name()) {
        editor_.add(std::exchange(last, {}).closed());
    }
    next.id = last.is_open() ? last.id : ++last_number_;
    next.audience = stamped(object.audience);
    const bool is_move = next.is_move_of(last);
    if constexpr (std::is_same_v<State, Collider>) {
        if (is_move && !next.jumps && next.place == last.place && next.attitude == last.attitude) {
            return;
        }
    }
    editor_.add(entry_for(next, is_move));
    last = std::move(next);
    note(id, object);
}

void WorldObjects::put(const AttractorCommand& command, const std::optional<AnchorPose>& anchor,
                       Owner owner) {
    const std::optional<Place> at = command.at ? std::optional(place_of(*command.at)) : std::nullopt;
    const Object* known = find<Attractor>(command.id);
    if (known == nullptr) {
        if (!command.radius || !command.strength) {
            throw Error(R"(a new attractor needs a "radius" and a "strength")");
        }
        require_room_to_open(attractors_, limits::attractors, "attractors");
    }
    Attractor next =
        known != nullptr ? std::get<Attractor>(known->state) : Attractor{.most = default_most_acceleration};
    next.radius = command.radius.value_or(next.radius);
    next.strength = command.strength.value_or(next.strength) + 0.0F; // which turns -0 into 0
    next.most = command.most.value_or(next.most) + 0.0F;
    next.falloff = command.falloff.value_or(next.falloff);
    next.channels = command.channels.value_or(next.channels);

    const WorldLocation base =
        anchor ? anchor->location
               : WorldLocation{next.world, next.place - (known != nullptr ? known->offset : Place())};
    Object& object = adjust<Attractor>(command.id, command.anchor, command.audience, owner);
    object.offset = at.value_or(object.offset);
    next.world = command.world.value_or(base.world);
    next.place = base.place + object.offset;
    update(command.id, object, std::move(next));
}

void WorldObjects::put(const ColliderCommand& command, const std::optional<AnchorPose>& anchor, Owner owner,
                       Warnings& warnings) {
    const Object* known = find<Collider>(command.id);
    if (known == nullptr) {
        if (!command.shape) {
            throw Error(
                R"(a new collider needs a shape: "mesh", "vertices", "heightfield", "box", "sphere" or )"
                R"("capsule")");
        }
        require_room_to_open(objects_.size() - attractors_, limits::colliders, "colliders");
    }
    const Collider last = known != nullptr ? std::get<Collider>(known->state) : Collider();
    const std::optional<std::string> last_anchor = known != nullptr ? known->anchor : std::nullopt;
    Collider next = changed_collider(last, command, anchor ? &*anchor : nullptr, last_anchor.has_value(),
                                     command.anchor && command.anchor != last_anchor);
    const EncodedMesh* mesh = command.shape ? std::get_if<EncodedMesh>(&*command.shape) : nullptr;
    const MeshPieces::Additions additions = pieces_.prepare(last.body, next.body, mesh);
    const bool is_move = next.is_move_of(last) && !command.audience;
    budget_.require(
        {(is_move ? collider_move_size : stored_size(next)) + additions.size() * stored_size(MeshPiece())},
        2 + additions.size());

    pieces_.replace(last.body, next.body, additions);
    if (command.surfaces && next.body != last.body) {
        pieces_.warn_of_unknown_materials(*next.body, warnings);
    }
    update(command.id, adjust<Collider>(command.id, command.anchor, command.audience, owner),
           std::move(next));
}

void WorldObjects::close(const std::string& id) {
    const auto found = objects_.find(id);
    if (found == objects_.end()) {
        throw Error("no attractor or collider " + quote(id) + " is open");
    }
    const Object& object = found->second;
    std::visit([this](const auto& state) { editor_.add(state.closed()); }, object.state);
    if (const auto* collider = std::get_if<Collider>(&object.state)) {
        pieces_.replace(collider->body, {});
        failover_state_.erase("collider", id);
    } else {
        --attractors_;
        failover_state_.erase("attractor", id);
    }
    followers_.erase({object.anchor.value_or(""), id});
    set_aside(object.audience);
    objects_.erase(found);
}

void WorldObjects::clear(const std::string& world, bool keeps_colliders) {
    for (auto next = objects_.begin(); next != objects_.end();) {
        const auto& [id, object] = *next++;
        const bool is_there =
            std::visit([&](const auto& state) { return state.world_name() == world; }, object.state);
        if (is_there && !(keeps_colliders && std::holds_alternative<Collider>(object.state))) {
            close(std::string(id));
        }
    }
}

void WorldObjects::list(Owner owner, Handles& handles) const {
    for (const auto& [id, object] : objects_) {
        if (object.owner == owner) {
            (std::holds_alternative<Collider>(object.state) ? handles.colliders : handles.attractors)
                .push_back(id);
        }
    }
}

bool WorldObjects::is_free_collider(const std::string& id) const {
    const auto found = objects_.find(id);
    return found != objects_.end() && std::holds_alternative<Collider>(found->second.state) &&
           !found->second.anchor;
}

Names WorldObjects::ids_on(const std::string& anchor) const {
    Names ids;
    for (auto follower = followers_.lower_bound({anchor, ""});
         follower != followers_.end() && follower->first == anchor; ++follower) {
        ids.push_back(follower->second);
    }
    return ids;
}

Load WorldObjects::load_of_restating(const std::string& anchor) const {
    Load load;
    for (const std::string& id : ids_on(anchor)) {
        load.bytes += std::visit([](const auto& state) { return stored_size(state); }, objects_.at(id).state);
    }
    return load;
}

void WorldObjects::readdress(const std::string& anchor, const AudienceRef& audience) {
    for (const std::string& id : ids_on(anchor)) {
        Object& object = objects_.at(id);
        if (audience != object.audience) {
            set_audience(object, audience);
            std::visit([&](const auto& state) { update(id, object, state); }, object.state);
        }
    }
}

void WorldObjects::follow(const std::string& anchor, const std::optional<AnchorPose>& pose) {
    for (const std::string& id : ids_on(anchor)) {
        pose ? follow(id, objects_.at(id), *pose) : close(id);
    }
}

void WorldObjects::follow(const std::string& id, Object& object, const AnchorPose& pose) {
    const auto move_attractor = [&](Attractor next) {
        next.world = pose.location.world;
        next.place = pose.location.place + object.offset;
        update(id, object, std::move(next));
    };
    const auto move_collider = [&](const Collider& last) {
        Collider next{
            last.id, last.body, pose.location.place, {pose.attitude.angles, pose.attitude.size}, pose.jumps};
        if (pose.location.world != last.world_name()) {
            ColliderBody body = *last.body;
            body.world = pose.location.world;
            next.body = SharedBody(std::move(body));
        }
        update(id, object, std::move(next));
    };
    std::visit(Cases{move_attractor, move_collider}, object.state);
}

void WorldObjects::set_audience(Object& object, AudienceRef audience) {
    if (audience != object.audience) {
        set_aside(std::exchange(object.audience, std::move(audience)));
    }
}

void WorldObjects::set_aside(const AudienceRef& audience) {
    if (audience) {
        past_audiences_.emplace(frame_.tick, audience);
    }
}

void WorldObjects::begin_tick() {
    past_audiences_.erase(past_audiences_.begin(), past_audiences_.lower_bound(editor_.oldest_remembered()));
    pieces_.forget_unused();
}

void WorldObjects::note_restored(const Entry& entry) {
    std::visit(
        [this](const auto& restored) {
            if constexpr (requires { restored.id; }) {
                last_number_ = std::max(last_number_, restored.id);
            }
        },
        entry);
}

// A successor finds a collider's state on the timeline, so a move need not repeat a whole mesh here.
void WorldObjects::note(const std::string& id, const Object& object) {
    const auto common = [&] {
        return fmt::format(R"("owner":{}{})", object.owner,
                           object.anchor ? R"(,"anchor":)" + json_string(*object.anchor) : "");
    };
    if (const auto* collider = std::get_if<Collider>(&object.state)) {
        failover_state_.write("collider", id,
                              [&] { return fmt::format(R"("number":{},{})", collider->id, common()); });
        return;
    }
    failover_state_.write("attractor", id, [&] {
        Attractor noted = std::get<Attractor>(object.state);
        noted.audience = audiences_.note(object.audience);
        const Position offset = object.offset.position();
        return fmt::format(R"({},"offset":[{},{},{}],{})", entry_member(noted), offset[0], offset[1],
                           offset[2], common());
    });
}

void WorldObjects::resume(const Frame& snapshot, const FailoverRecords& failover_records, Id last_number) {
    last_number_ = last_number;
    pieces_.resume(snapshot);
    const auto keep_audiences = [this](const auto& tracks) {
        std::set<AudienceScope> scopes;
        for (const auto& [number, track] : tracks.tracks()) {
            for (const auto& [tick, state] : track.states) {
                if (state.audience.scope() == 0 || scopes.insert(state.audience.scope()).second) {
                    set_aside(audiences_.adopt(state.audience));
                }
            }
        }
    };
    const Environment& environment = editor_.environment();
    keep_audiences(environment.attractors);
    keep_audiences(environment.colliders.states());
    const auto take_up = [this]<class State>(const std::string& id, const Json& record,
                                             State state) -> Object& {
        const Json* anchor = record.find("anchor");
        Object& object = adjust<State>(id, anchor != nullptr ? std::optional(anchor->text()) : std::nullopt,
                                       {}, member_of(record, "owner").bits());
        object.audience = audiences_.adopt(state.audience);
        state.audience = stamped(object.audience);
        object.state = std::move(state);
        return object;
    };
    FailoverState::read(failover_records, "attractor", [&](const std::string& id, const Json& record) {
        take_up(id, record, std::get<Attractor>(entry_in(record))).offset =
            Place::nearest(read_position(member_of(record, "offset")));
    });
    FailoverState::read(failover_records, "collider", [&](const std::string& id, const Json& record) {
        const auto* track = environment.colliders.states().find(member_of(record, "number").bits());
        if (track == nullptr || !track->states.back().change.is_open()) {
            record.fail("its collider is not open on the timeline");
        }
        take_up(id, record, track->states.back().change);
        pieces_.replace({}, track->states.back().change.body);
    });
}

} // namespace sparkwire
