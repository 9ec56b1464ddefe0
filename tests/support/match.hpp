// A game that drives a server, and carries one viewer's datagrams over a link of its own.
#pragma once

#include "sparkwire/server.hpp"
#include "sparkwire/viewer.hpp"
#include "tests/support/channel.hpp"

namespace sparkwire::test {

/// The sprites of a view that takes in everything, with their places in world coordinates.
std::vector<Sprite> sprites_of(Viewer& viewer);

/// Their places, in order of x, then y, then z.
std::vector<Float3> places_of(Viewer& viewer);

struct MatchSettings {
    std::uint32_t tick_rate = 60;
    Conditions link{.delay = Seconds(0.15)};
    LineSettings line;
    ViewerSettings viewer;
    std::optional<std::filesystem::path> record;
};

/// It runs at 60 frames a second of its own time, and as fast as it can.
class Match {
public:
    static constexpr int frame_rate = 60;

    /// The viewer is called "ana", and has joined.
    explicit Match(const MatchSettings& settings = {});

    /// On both sides. The viewer has fetched it, so that it delays nothing later.
    void define(const std::string& name, const EffectBuilder& effect);

    /// Ticks if it is time, carries datagrams, and shows the moment that the link allows.
    void frame();
    void frames(int count);

    /// Carries datagrams, in real time and with few more ticks, until the viewer has exactly the last one. It
    /// then calls `look`, and plays on until the picture's time has passed that tick.
    bool settle(const std::function<void()>& look = [] {});

    Server server;
    Viewer viewer;
    Line line;
    Tick tick = 0; ///< the last
    std::size_t largest_datagram = 0;

private:
    void carry();

    MatchSettings settings_;
    Channel up_{1};
    Channel down_{2};
    int frame_ = 0;
    Instant now_;
};

} // namespace sparkwire::test
