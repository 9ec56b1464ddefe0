// What is behind a `Viewer`.
#pragma once

#include "client/sources/own_effects.hpp"
#include "client/sources/own_meshes.hpp"
#include "client/sources/texture_pack.hpp"
#include "client/view/draw/list_maker.hpp"
#include "client/view/prediction/local_effect_player.hpp"
#include "sparkwire/viewer.hpp"

namespace sparkwire {

struct Viewer::Parts {
    /// Opens the source, and sets the line if there is one.
    using Connect =
        std::function<std::unique_ptr<Source>(const JoinSettings&, const std::shared_ptr<OwnMeshes>&, Line&)>;

    Parts(const ViewerSettings& settings, const Connect& connect);
    Parts(const ViewerSettings& settings, const Connect& connect, const Viewpoint& viewpoint);

    /// Plays one of its own effects, stamped as the authority would.
    void play(const std::string& effect, const Event& event, bool once);

    /// As `Playhead::show`.
    void seek(double tick, std::chrono::milliseconds patience);

    /// Sees to all else once the playhead has moved on by so long.
    void pass_time(double seconds);

    TexturePack textures;
    Line line;
    std::shared_ptr<OwnMeshes> meshes;
    Playhead playhead;
    Assets assets{&playhead.source().assets()};
    OwnEffects effects;
    EntityPoses entity_poses;
    LocalEffectPlayer local_effects;
    DrawAdjuster adjuster;
    ListMaker list;
    std::size_t renderers = 0;    ///< of ours, which can draw every feature
    std::optional<double> sought; ///< the tick that the game last named, unless it has advanced since
};

} // namespace sparkwire
