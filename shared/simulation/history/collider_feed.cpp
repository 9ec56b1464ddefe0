#include "shared/simulation/history/collider_feed.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// A mesh that a viewer has in more poses than this keeps moving, and so is needed whole.
constexpr std::size_t most_examined_poses = 8;

double squared_distance_to(const CellBox& box, const Interest& interest) {
    Cell nearest = cell_of(interest.location().value_or(WorldLocation()).place);
    const Place eye = corner_of(nearest);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        nearest[axis] = std::max(box.low[axis], std::min(nearest[axis], box.high[axis]));
    }
    return corner_of(nearest).squared_distance(eye);
}

/// Visits each of the states at `ticks` that has a mesh. If `once`, only the first of a run with one body.
template <class Visit>
void each_mesh(const Tracks<Collider>::Track& track, std::span<const Tick> ticks, bool once, Visit visit) {
    const ColliderBody* last = nullptr;
    for (const Tick tick : ticks) {
        const Dated<Collider>* state = track.at(tick);
        if (state != nullptr && state->change.is_open() && !state->change.body->pieces.empty() &&
            (std::exchange(last, state->change.body.get()) != state->change.body.get() || !once)) {
            visit(*state);
        }
    }
}

} // namespace

void ColliderFeed::review() {
    states_.review();
    reviews_ = true;
}

void ColliderFeed::follow(const History& history, Tick past_from, const Interest& interest,
                          std::vector<Entry>& entries) {
    const Colliders& colliders = history.environment().colliders;
    const Tracks<Collider>& tracks = colliders.states();
    const std::set<Id> examined = states_.follow(tracks, past_from, interest, entries);
    if (std::exchange(reviews_, false) && !wanted_.empty()) {
        forget_unused(tracks, examined, entries);
    }
    if (colliders.piece_count() == 0) {
        return;
    }
    for (const Id id : examined) {
        if (const Track* track = tracks.find(id)) {
            want_pieces(*track, states_.sent_ticks(id), interest);
        }
    }
    for (const auto& [id, was_replaced] : tracks.changes()) {
        if (const std::span<const Tick> ticks = states_.sent_ticks(id);
            !ticks.empty() && ticks.back() == history.tick() && !examined.contains(id)) {
            want_pieces(tracks.tracks().at(id), ticks.last(1), interest);
        }
    }
    // A timeline that a viewer has recorded may get a piece late, or never.
    std::erase_if(unnamed_, [&](const auto& piece) {
        const bool is_here = colliders.find_piece(piece.second) != nullptr;
        if (is_here) {
            hold_assets(entries.emplace_back(MeshPiece{piece.second}), history.assets());
        }
        return is_here;
    });
}

void ColliderFeed::want_pieces(const Track& track, std::span<const Tick> ticks, const Interest& interest) {
    const std::span<const Tick> sent = states_.sent_ticks(track.states.back().change.id);
    const bool is_whole = sent.size() > most_examined_poses;
    each_mesh(track, ticks, is_whole, [&](const Dated<Collider>& dated) {
        const Collider& state = dated.change;
        const auto is_wanted = [this](const PieceReference& piece) { return wanted_.contains(piece.hash); };
        if (std::ranges::all_of(state.body->pieces, is_wanted)) {
            return;
        }
        const Dated<Collider>* last = &dated != track.states.data() ? &dated - 1 : nullptr;
        const bool sweeps =
            last != nullptr && state.continues(last->change) && std::ranges::binary_search(sent, last->tick);
        const Transform now = transform_of(state);
        const Transform before = sweeps ? transform_of(last->change) : now;
        for (const PieceReference& piece : state.body->pieces) {
            if (!is_wanted(piece)) {
                const CellBox cells = extent_of(piece, now) | extent_of(piece, before);
                if (is_whole || states_.is_needed(state, cells, interest)) {
                    wanted_.insert(piece.hash);
                    unnamed_.emplace(squared_distance_to(cells, interest), piece.hash);
                }
            }
        }
    });
}

void ColliderFeed::forget_unused(const Tracks<Collider>& tracks, const std::set<Id>& ids,
                                 std::vector<Entry>& entries) {
    std::set<ContentHash> unused = std::exchange(wanted_, {});
    for (const Id id : ids) {
        if (const Track* track = tracks.find(id)) {
            each_mesh(*track, states_.sent_ticks(id), true, [&](const Dated<Collider>& state) {
                for (const PieceReference& piece : state.change.body->pieces) {
                    wanted_.insert(unused.extract(piece.hash));
                }
            });
        }
    }
    std::erase_if(unnamed_, [&](const auto& piece) { return unused.erase(piece.second) != 0; });
    for (const ContentHash& hash : unused) {
        entries.emplace_back(MeshPiece{hash, true});
    }
}

} // namespace sparkwire
