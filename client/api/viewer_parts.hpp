// What is behind a `Viewer`, on every platform.
#pragma once

#include "client/sources/texture_pack.hpp"
#include "client/view/draw/list_maker.hpp"
#include "client/view/prediction/local_effect_player.hpp"
#include "shared/commands/command.hpp"
#include "sparkwire/viewer.hpp"

namespace sparkwire {

struct Viewer::Parts {
    /// Opens the source, and sets the line if there is one.
    using Connect = std::function<std::unique_ptr<Source>(const JoinSettings&, Line&)>;
    using Record = decltype(PlayheadSettings::record);
    /// Sets the effect and the arguments of a start, and returns that effect. Null if there is none.
    using Resolve = std::function<std::shared_ptr<const Definition>(Start&)>;

    Parts(const ViewerSettings& settings, const Connect& connect, const Record& record = nullptr);
    virtual ~Parts() = default;

    /// Plays an effect on this viewer alone, stamped as the authority would. False if there is no such
    /// effect.
    bool play(const EmitCommand& command, bool once, const Resolve& resolve);

    /// As `Playhead::show`.
    void seek(double tick, std::chrono::milliseconds patience);

    /// Sees to all else once the playhead has moved on by so long.
    void pass_time(double seconds);

    TexturePack textures;
    Line line;
    Playhead playhead;
    Assets assets{&playhead.source().assets()};
    EntityPoses entity_poses;
    LocalEffectPlayer local_effects;
    DrawAdjuster adjuster;
    ListMaker list;
    std::size_t renderers = 0;    ///< of ours, which can draw every feature
    std::optional<double> sought; ///< the tick that the game last named, unless it has advanced since
};

} // namespace sparkwire
