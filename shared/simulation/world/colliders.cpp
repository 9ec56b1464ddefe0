#include "shared/simulation/world/colliders.hpp"

namespace sparkwire {
namespace {

/// The names of surfaces are tidied once they have doubled, and are this many more.
constexpr std::size_t least_unused_surfaces = 256;

constexpr std::uint64_t transform_steps = 4 * cost::lookup;

bool bounds_hold(const ShapeBounds& outer, const ShapeBounds& inner) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (inner.low[axis] < outer.low[axis] || inner.high[axis] > outer.high[axis]) {
            return false;
        }
    }
    return true;
}

} // namespace

Transform transform_of(const Collider& collider) {
    spend(transform_steps);
    Transform transform =
        Transform(collider.place, collider.attitude).carrying(collider.body->offset, collider.body->attitude);
    transform.scale *= collider.body->scale;
    return transform;
}

CellBox extent_of(const PieceReference& piece, const Transform& transform) {
    return transform.cells_around(piece.bounds).grown(collider_margin, collider_margin);
}

std::shared_ptr<const MeshTree> decoded_piece(const ContentHash& hash, const Assets& assets) {
    return std::static_pointer_cast<const MeshTree>(assets.decoded(hash, [](ByteSpan bytes) {
        TriangleMesh mesh = decode_mesh(bytes);
        spend(bytes.size() * cost::visit + mesh.triangles.size() * cost::lookup);
        return std::shared_ptr<const void>(std::make_shared<const MeshTree>(std::move(mesh)));
    }));
}

void Colliders::apply(Collider collider, Tick tick) {
    if (const auto* track = states_.find(collider.id);
        track != nullptr && track->states.back().tick == tick) {
        collider.jumps = collider.is_open() && (collider.jumps || track->states.back().change.jumps);
    }
    states_.apply(collider, tick);
    link(collider.id, std::span(states_.tracks().at(collider.id).states).last(1));
}

void Colliders::apply(const ColliderMove& move, Tick tick) {
    if (const auto* track = states_.find(move.id);
        track != nullptr && track->states.back().change.is_open()) {
        const Collider& last = track->states.back().change;
        apply({move.id, last.body, move.place, move.attitude, move.jumps, last.audience}, tick);
    }
}

void Colliders::replace_history(const ColliderHistory& history) {
    linked_.erase(history.id);
    incomplete_.erase(history.id);
    states_.replace_history(history);
    if (!history.states.empty()) {
        link(history.id, history.states);
    }
}

void Colliders::link(Id id, std::span<const Dated<Collider>> states) {
    LinkedTrack& track = linked_[id];
    for (const auto& [tick, state] : states) {
        if (state.is_open() && !track.bodies.contains(state.body.get())) {
            const std::size_t parts = std::max<std::size_t>(state.body->pieces.size(), 1);
            LinkedBody& linked = track.bodies[state.body.get()];
            linked = {state.body, key_of(state.body->world), std::vector<BodyPart>(parts)};
            if (!link_parts(linked)) {
                incomplete_.insert(id);
            }
        }
    }
    if (states.back().change.is_open()) {
        track.latest = transform_of(states.back().change);
    }
}

bool Colliders::link_parts(LinkedBody& linked) {
    static const Names solid_materials{""};
    const ColliderBody& body = *linked.body;
    bool is_complete = true;
    for (std::size_t i = 0; i < linked.parts.size(); ++i) {
        spend(cost::lookup);
        BodyPart& part = linked.parts[i];
        if (!part.surfaces.empty()) {
            continue;
        }
        if (!body.pieces.empty()) {
            part.tree = find_piece(body.pieces[i].hash);
            if (!part.tree) {
                is_complete = false;
                continue;
            }
            if (!bounds_hold(body.pieces[i].bounds, part.tree->bounds())) {
                throw Error("a piece of a mesh is larger than its collider says");
            }
        }
        const Names& materials = part.tree ? part.tree->mesh().materials : solid_materials;
        part.held.set(materials.size() * sizeof(float));
        std::vector<float> surfaces;
        for (const std::string& material : materials) {
            const std::string& surface = body.surface_of(material);
            spend(2 * cost::lookup + surface.size() * 4 * cost::byte);
            if (surface_names_.try_emplace(surfaces.emplace_back(medium_number(surface)), surface).second) {
                keep(2 * sizeof(std::string) + surface.size());
            }
        }
        part.surfaces = std::move(surfaces);
    }
    return is_complete;
}

void Colliders::apply(const MeshPiece& piece, const Assets& assets) {
    if (piece.is_forgotten) {
        if (const auto gone = pieces_.extract(piece.hash); gone && gone.mapped().tree) {
            triangle_count_ -= gone.mapped().tree->mesh().triangles.size();
        }
        awaited_.erase(piece.hash);
    } else if (Piece& named = pieces_.try_emplace(piece.hash, Piece{piece}).first->second;
               named.tree || load(named, assets)) {
        awaited_.erase(piece.hash);
    } else {
        awaited_.insert(piece.hash);
    }
}

void Colliders::load_arrivals(const Assets& assets) {
    spend(awaited_.size() * 2 * cost::lookup);
    std::erase_if(awaited_, [&](const ContentHash& hash) { return load(pieces_.at(hash), assets); });
}

bool Colliders::load(Piece& piece, const Assets& assets) {
    piece.tree = decoded_piece(piece.entry.hash, assets);
    if (piece.tree) {
        triangle_count_ += piece.tree->mesh().triangles.size();
        has_new_pieces_ = true;
        link_new_piece(piece.entry.hash);
    }
    return piece.tree != nullptr;
}

void Colliders::link_new_piece(const ContentHash& hash) {
    for (const Id id : incomplete_) {
        for (auto& [address, linked] : linked_.at(id).bodies) {
            const std::vector<PieceReference>& pieces = linked.body->pieces;
            spend(cost::lookup + pieces.size() * cost::visit);
            if (std::ranges::find(pieces, hash, &PieceReference::hash) != pieces.end()) {
                link_parts(linked);
            }
        }
    }
}

void Colliders::forget_before(Tick tick) {
    states_.forget_before(tick);
    forget_unused_bodies();
    if (surface_names_.size() > 2 * surfaces_in_use_ + least_unused_surfaces) {
        std::map<float, std::string> names;
        for (const auto& [id, track] : linked_) {
            for (const auto& [address, linked] : track.bodies) {
                for (const BodyPart& part : linked.parts) {
                    spend((1 + part.surfaces.size()) * cost::lookup);
                    for (const float number : part.surfaces) {
                        names.insert(surface_names_.extract(number));
                    }
                }
            }
        }
        surface_names_ = std::move(names);
        surfaces_in_use_ = surface_names_.size();
    }
}

void Colliders::forget_unused_bodies() {
    for (auto entry = linked_.begin(); entry != linked_.end();) {
        const auto* track = states_.find(entry->first);
        if (track == nullptr) {
            incomplete_.erase(entry->first);
            entry = linked_.erase(entry);
            continue;
        }
        if (auto& bodies = (entry++)->second.bodies; bodies.size() > 1) {
            spend(track->states.size() * 4 * cost::visit);
            std::map<const ColliderBody*, LinkedBody> used;
            for (const Dated<Collider>& state : track->states) {
                used.insert(bodies.extract(state.change.body.get()));
            }
            bodies = std::move(used);
        }
    }
}

void Colliders::clear_changes() {
    states_.clear_changes();
    has_new_pieces_ = false;
}

void Colliders::tell(Frame& frame) const {
    for (const auto& [hash, piece] : pieces_) {
        frame.entries.emplace_back(piece.entry);
    }
    states_.tell(frame);
}

// The items of `open` are overwritten, so that a piece's count of owners is left alone from tick to tick.
void Colliders::list_open(Tick tick, std::vector<PosedCollider>& open) const {
    std::size_t count = 0;
    auto next_linked = linked_.begin();
    for (const auto& [id, track] : states_.tracks()) {
        spend(4 * cost::visit);
        // They differ only after an Error, which a viewer's drawing may outlast.
        if (next_linked == linked_.end() || next_linked->first != id) {
            break;
        }
        const LinkedTrack& linked_track = (next_linked++)->second;
        const Dated<Collider>* dated = track.at(tick);
        const auto body = linked_track.bodies.find(dated != nullptr ? dated->change.body.get() : nullptr);
        if (dated == nullptr || body == linked_track.bodies.end()) {
            continue;
        }
        const Collider& state = dated->change;
        const Transform now = dated == &track.states.back() ? linked_track.latest : transform_of(state);
        std::optional<Transform> before;
        if (dated->tick == tick && dated != track.states.data() && state.continues(dated[-1].change)) {
            const Transform earlier = transform_of(dated[-1].change);
            before = earlier != now && earlier.scale > 0 ? std::optional(earlier) : std::nullopt;
        }
        const LinkedBody& linked = body->second;
        spend(linked.parts.size() * 4 * cost::visit);
        for (const BodyPart& part : linked.parts) {
            if (now.scale > 0 && !part.surfaces.empty()) {
                PosedCollider& posed = count < open.size() ? open[count] : open.emplace_back();
                posed.world = linked.world;
                posed.scope = state.audience.scope();
                posed.piece = part.tree;
                posed.solid = state.body->solid;
                posed.surfaces = part.surfaces;
                posed.now = now;
                posed.before = before;
                posed.id = id;
                ++count;
            }
        }
    }
    open.resize(count);
}

const std::string* Colliders::surface_name(float number) const {
    const auto found = surface_names_.find(number);
    return found != surface_names_.end() && found->first == number ? &found->second : nullptr;
}

std::shared_ptr<const MeshTree> Colliders::find_piece(const ContentHash& hash) const {
    const auto found = pieces_.find(hash);
    return found != pieces_.end() ? found->second.tree : nullptr;
}

// Of a mesh that has changed, it takes the whole extent.
std::vector<std::pair<NameKey, CellBox>> Colliders::awaited_extents() const {
    std::vector<std::pair<NameKey, CellBox>> extents;
    for (auto id = incomplete_.begin(); id != incomplete_.end() && !awaited_.empty(); ++id) {
        const auto& track = states_.tracks().at(*id);
        const LinkedTrack& linked_track = linked_.at(*id);
        const bool is_still = track.states.size() == 1;
        for (const auto& [address, linked] : linked_track.bodies) {
            for (const PieceReference& piece : linked.body->pieces) {
                spend(cost::lookup);
                if (awaited_.contains(piece.hash)) {
                    extents.emplace_back(linked.world,
                                         is_still ? extent_of(piece, linked_track.latest) : track.extent);
                }
            }
        }
    }
    return extents;
}

std::size_t Colliders::stored_bytes() const {
    return states_.stored_bytes() + pieces_.size() * stored_size(MeshPiece());
}

} // namespace sparkwire
