// Colliders in FlatBuffers. A history stores each run of moves as one packed path.
#include "shared/simulation/timeline/flat_world.hpp"

#include <cmath>
#include <utility>

namespace sparkwire::flat {
namespace {

static_assert(sizeof(proto::PieceReference) == 56 && sizeof(proto::RoundedBox) == 16,
              "stored structs can never change size");

Offset<proto::ColliderBody> pack_body(Builder& builder, const ColliderBody& body) {
    const proto::RoundedBox solid(body.solid.half_size, body.solid.radius);
    const auto pieces = map(body.pieces, [](const PieceReference& piece) {
        return proto::PieceReference(flat::pack(piece.hash), piece.bounds.low, piece.bounds.high);
    });
    const auto surfaces = map(body.surfaces, [&](const auto& listed) {
        return proto::CreateLabelDirect(builder, listed.first.c_str(), listed.second.c_str());
    });
    return proto::CreateColliderBodyDirect(
        builder, unless_empty(body.world), pieces.empty() ? &solid : nullptr, unless_empty(pieces),
        body.surface ? body.surface->c_str() : nullptr, unless_empty(surfaces), PlaceField(body.offset).get(),
        AttitudeField(body.attitude).get(), body.scale);
}

Offset<proto::Collider> pack_state(Builder& builder, ListWriter& lists, const Collider& collider, Tick tick,
                                   Offset<proto::Path> moves) {
    const std::uint32_t audience = lists.index_of(collider.audience);
    const auto body = collider.body ? pack_body(builder, *collider.body) : 0;
    return proto::CreateCollider(builder, collider.id, body, PlaceField(collider.place).get(),
                                 AttitudeField(collider.attitude).get(), collider.jumps, audience, tick,
                                 moves);
}

std::int32_t unpack_steps(std::int32_t steps) {
    require(std::abs(static_cast<double>(steps)) <= limits::shape_coordinate * shape_steps_per_block,
            "a collider's shape is out of range");
    return steps;
}

ShapePoint unpack_point(const flatbuffers::Array<std::int32_t, 3>& packed) {
    return {unpack_steps(packed.Get(0)), unpack_steps(packed.Get(1)), unpack_steps(packed.Get(2))};
}

SharedBody unpack_body(const proto::ColliderBody& packed) {
    ColliderBody body{.world = name(packed.world()),
                      .offset = unpack_place(packed.offset()),
                      .attitude = unpack_attitude(packed.attitude()),
                      .scale = packed.scale()};
    require(body.scale == 0 ||
                (body.scale >= ColliderBody::least_scale && body.scale <= Attitude::largest_scale),
            "a collider's scale is out of range");
    body.pieces = map(packed.pieces(), limits::collider_pieces, "pieces in a mesh",
                      [](const proto::PieceReference* piece) {
                          return PieceReference{flat::unpack(piece->hash()),
                                                {unpack_point(*piece->low()), unpack_point(*piece->high())}};
                      });
    if (const proto::RoundedBox* solid = packed.solid()) {
        body.solid = {unpack_point(*solid->half_size()), unpack_steps(solid->radius())};
        for (const std::int32_t half : body.solid.half_size) {
            require(half >= 0 && body.solid.radius >= 0 && half <= INT32_MAX - body.solid.radius,
                    "a collider's shape is out of range");
        }
    }
    if (packed.surface() != nullptr) {
        body.surface = name(packed.surface());
    }
    for (flatbuffers::uoffset_t i = 0; packed.surfaces() != nullptr && i < packed.surfaces()->size(); ++i) {
        const proto::Label* listed = packed.surfaces()->Get(i);
        body.surfaces[name(listed->key())] = name(listed->value());
    }
    return SharedBody(std::move(body));
}

} // namespace

Offset<proto::MeshPiece> pack_world(Builder& builder, const MeshPiece& piece) {
    const proto::Hash hash = flat::pack(piece.hash);
    return proto::CreateMeshPiece(builder, &hash, piece.is_forgotten);
}

Offset<proto::Collider> pack_world(Builder& builder, ListWriter& lists, const Collider& collider) {
    return pack_state(builder, lists, collider, 0, 0);
}

Offset<proto::ColliderStory> pack_world(Builder& builder, ListWriter& lists, const ColliderHistory& history) {
    std::vector<Offset<proto::Collider>> states;
    for (auto next = history.states.begin(); next != history.states.end();) {
        const auto& [tick, first] = *next++;
        Bytes bytes;
        std::uint32_t count = 0;
        for (Sample before; next != history.states.end() && next->change.is_move_of(first); ++next, ++count) {
            const Sample sample{next->tick, next->change.place, next->change.jumps, next->change.attitude};
            put_sample(bytes, std::exchange(before, sample), sample);
        }
        const auto moves = count != 0 ? proto::CreatePathDirect(builder, count, &bytes) : 0;
        states.push_back(pack_state(builder, lists, first, tick, moves));
    }
    return proto::CreateColliderStoryDirect(builder, history.id, unless_empty(states));
}

MeshPiece unpack_world(const proto::MeshPiece& packed) {
    return {flat::unpack(*packed.hash()), packed.forgotten()};
}

Collider unpack_world(const proto::Collider& packed, const ListReader& lists) {
    return {packed.id(),
            packed.body() != nullptr ? unpack_body(*packed.body()) : SharedBody(),
            unpack_place(packed.place()),
            unpack_attitude(packed.attitude()),
            packed.jumps(),
            lists.audience(packed.audience())};
}

ColliderHistory unpack_world(const proto::ColliderStory& packed, const ListReader& lists) {
    ColliderHistory history{packed.id()};
    for (flatbuffers::uoffset_t i = 0; packed.states() != nullptr && i < packed.states()->size(); ++i) {
        const proto::Collider* state = packed.states()->Get(i);
        const Collider first = unpack_world(*state, lists);
        history.states.push_back({state->tick(), first});
        if (const proto::Path* moves = state->moves()) {
            for (const Sample& move :
                 unpack_path({moves->bytes()->data(), moves->bytes()->size()}, moves->count())) {
                history.states.push_back(
                    {move.tick,
                     {first.id, first.body, move.place, move.attitude, move.jumps, first.audience}});
            }
        }
    }
    require(std::ranges::is_sorted(history.states, {}, &Dated<Collider>::tick), "a story is out of order");
    return history;
}

} // namespace sparkwire::flat
