// Large first frames and large assets, timed on a simulated link.
#pragma once

#include "tests/support/network.hpp"

namespace sparkwire::test {

/// From tick 0, so many emitters that a viewer's first frame has about `bytes`.
Scene crowded_scene(std::size_t bytes);

/// At `tick`, one emitter for each of `count` effects. Each has a texture of its own, of about `bytes`.
std::unique_ptr<Scene> textured_scene(std::size_t count, std::size_t bytes, Tick tick);

struct Transfer {
    double seconds = 0;
    std::size_t sent_bytes = 0; ///< by the server
    std::size_t bytes_up = 0;
    Tick most_behind = 0; ///< how far the viewer's newest frame was behind the server's, at worst
    double mean_behind = 0;
};

/// From the viewer's first `Hello` until it has its first frame.
Transfer time_join(const Timeline& timeline, const Conditions& link, std::uint64_t seed = 1);

/// From when the server publishes the last `Define` of `timeline` until the viewer has every asset.
Transfer time_fetch(const Timeline& timeline, const Conditions& link, std::uint64_t seed = 1);

} // namespace sparkwire::test
