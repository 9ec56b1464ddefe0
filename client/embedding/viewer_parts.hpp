// What is behind a `Viewer`.
#pragma once

#include "client/draw/list_maker.hpp"
#include "client/draw/texture_pack.hpp"
#include "client/embedding/foreground.hpp"
#include "sparkwire/viewer.hpp"

namespace sparkwire {

struct Viewer::Parts {
    /// Opens the source, and sets the line if there is one.
    using Connect = std::function<std::unique_ptr<Source>(const JoinSettings&, Line&)>;

    Parts(const ViewerSettings& settings, const Connect& connect);

    /// As `Playhead::show`.
    void seek(double tick, std::chrono::milliseconds patience);

    /// Sees to all else once the playhead has moved on by so long.
    void pass_time(double seconds);

    TexturePack textures;
    Line line;
    Playhead playhead;
    Assets assets{&playhead.source().assets()};
    OwnEffects effects;
    Placings placings;
    Foreground foreground;
    Retouch retouch;
    ListMaker list;
    std::optional<double> sought; ///< the tick that the game last named, unless it has advanced since
};

} // namespace sparkwire
