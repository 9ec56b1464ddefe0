#include "shared/commands/authority/mesh_pieces.hpp"

#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

std::span<const PieceReference> pieces_of(const SharedBody& body) {
    return body ? body->pieces : std::span<const PieceReference>();
}

std::size_t counted_pieces(const SharedBody& body) {
    return body ? std::max<std::size_t>(body->pieces.size(), 1) : 0;
}

} // namespace

void MeshPieces::resume(const Frame& snapshot) {
    for (const Entry& entry : snapshot.entries) {
        if (const auto* piece = std::get_if<MeshPiece>(&entry)) {
            ++uses_[piece->hash];
            ended_uses_.emplace(frame_.tick, piece->hash);
        }
    }
}

MeshPieces::Additions MeshPieces::prepare(const SharedBody& before, const SharedBody& after,
                                          const EncodedMesh* mesh) {
    if (const std::size_t count = in_open_colliders_ - counted_pieces(before) + counted_pieces(after);
        count > limits::collider_pieces) {
        throw Error(
            fmt::format(R"(the open colliders would have {} pieces, and the limit is {}; "close" some, )"
                        "or use meshes with fewer triangles",
                        count, limits::collider_pieces));
    }
    Additions additions;
    if (mesh == nullptr) {
        return additions;
    }
    const Colliders& colliders = editor_.environment().colliders;
    std::size_t triangles = colliders.triangle_count();
    for (const EncodedPiece& piece : **mesh) {
        const ContentHash& hash = piece.asset.hash;
        if (colliders.find_piece(hash) == nullptr && !additions.contains(hash)) {
            Addition& addition = additions[hash];
            addition.entry = {.hash = hash,
                              .holds = assets_.insert(piece.asset, limits::timeline_asset_bytes)};
            addition.tree = decoded_piece(hash, assets_);
            triangles += addition.tree->mesh().triangles.size();
        }
    }
    if (triangles > limits::timeline_triangles ||
        colliders.piece_count() + additions.size() > limits::timeline_pieces) {
        throw Error(fmt::format("the meshes that are open or have just closed would have {} triangles in {} "
                                "pieces, and the limits are {} and {}",
                                triangles, colliders.piece_count() + additions.size(),
                                limits::timeline_triangles, limits::timeline_pieces));
    }
    return additions;
}

void MeshPieces::replace(const SharedBody& before, const SharedBody& after, const Additions& additions) {
    in_open_colliders_ += counted_pieces(after) - counted_pieces(before);
    for (const auto& [hash, addition] : additions) {
        editor_.add(addition.entry);
    }
    if (before.get() == after.get() || std::ranges::equal(pieces_of(before), pieces_of(after))) {
        return;
    }
    for (const PieceReference& piece : pieces_of(after)) {
        ++uses_[piece.hash];
    }
    for (const PieceReference& piece : pieces_of(before)) {
        ended_uses_.emplace(frame_.tick, piece.hash);
    }
}

void MeshPieces::forget_unused() {
    while (!ended_uses_.empty() && ended_uses_.begin()->first < editor_.oldest_remembered()) {
        const ContentHash hash = ended_uses_.extract(ended_uses_.begin()).mapped();
        if (--uses_.at(hash) == 0) {
            uses_.erase(hash);
            editor_.add(MeshPiece{hash, true});
        }
    }
}

void MeshPieces::warn_of_unknown_materials(const ColliderBody& body, Warnings& warnings) const {
    std::map<std::string, std::string> unknown = body.surfaces;
    for (const PieceReference& piece : body.pieces) {
        const auto tree = editor_.environment().colliders.find_piece(piece.hash);
        if (!tree) { // a dumped log may lack it
            return;
        }
        for (const std::string& material : tree->mesh().materials) {
            unknown.erase(material);
        }
    }
    if (!unknown.empty()) {
        warnings.push_back(
            fmt::format(R"("surfaces" names the material {}, which this collider does not have)",
                        quote(unknown.begin()->first)));
    }
}

} // namespace sparkwire
