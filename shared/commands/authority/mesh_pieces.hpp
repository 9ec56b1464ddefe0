// The pieces of meshes on a timeline. Each is named before the first collider that has it, and forgotten once
// no reader remembers a collider that had it.
#pragma once

#include "shared/commands/authority/world_editor.hpp"

namespace sparkwire {

class MeshPieces {
public:
    struct Addition {
        MeshPiece entry;
        std::shared_ptr<const MeshTree> tree; ///< so that it is decoded only once
    };
    using Additions = std::map<ContentHash, Addition>;

    /// All must outlive this.
    MeshPieces(WorldEditor& editor, Assets& assets, const Frame& open_frame)
        : editor_(editor), assets_(assets), frame_(open_frame) {}

    /// Takes up a predecessor's, as if no collider had them.
    void resume(const Frame& snapshot);

    /// The pieces of `mesh`, which may be null, that the timeline lacks. Throws an Error if giving a collider
    /// the body `after` would pass a limit.
    [[nodiscard]] Additions prepare(const SharedBody& before, const SharedBody& after,
                                    const EncodedMesh* mesh);

    /// A collider's body changes. Either may be none.
    void replace(const SharedBody& before, const SharedBody& after, const Additions& additions = {});

    void forget_unused();

    /// Of those that the body gives a surface, and does not have.
    void warn_of_unknown_materials(const ColliderBody& body, Warnings& warnings) const;

private:
    WorldEditor& editor_;
    Assets& assets_;
    const Frame& frame_;
    std::size_t in_open_colliders_ = 0; ///< as `limits::collider_pieces` counts them
    std::map<ContentHash, std::size_t> uses_;
    std::multimap<Tick, ContentHash> ended_uses_; ///< which still count
};

} // namespace sparkwire
