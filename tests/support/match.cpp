#include "tests/support/match.hpp"

#include "tests/support/process.hpp"

#include <thread>

namespace sparkwire::test {
namespace {

const Folder own_cache;
const bool has_own_cache = (use_as_cache(own_cache), true);

} // namespace

std::vector<Sprite> sprites_of(Viewer& viewer) {
    const DrawList& list = viewer.draw_list({.nearest = -1e6F, .height = 1e4F}, 1);
    return {list.sprites().begin(), list.sprites().end()};
}

std::vector<Float3> places_of(Viewer& viewer) {
    std::vector<Float3> places;
    std::ranges::transform(sprites_of(viewer), std::back_inserter(places), &Sprite::position);
    std::ranges::sort(places);
    return places;
}

Match::Match(const MatchSettings& settings)
    : server({.record = settings.record, .tick_rate = settings.tick_rate, .driven = true}),
      viewer(settings.line, settings.viewer), line(server.admit("ana", settings.line)), settings_(settings) {
    frames(frame_rate);
    settle();
}

void Match::define(const std::string& name, const EffectBuilder& effect) {
    viewer.define(name, effect);
    server.define(name, effect);
    EmitterHandle first = server.start(name);
    frames(frame_rate);
    settle();
    first.remove();
    frames(frame_rate);
}

void Match::carry() {
    now_ += std::chrono::round<Instant::duration>(Seconds(1.0 / frame_rate));
    for (const auto& [from, channel] : {std::pair(&viewer.line(), &up_), std::pair(&line, &down_)}) {
        while (const std::optional<Bytes> datagram = from->take()) {
            largest_datagram = std::max(largest_datagram, datagram->size());
            channel->send(*datagram, settings_.link, now_);
        }
    }
    up_.deliver(now_, [this](ByteSpan datagram) { line.receive(datagram); });
    down_.deliver(now_, [this](ByteSpan datagram) { viewer.line().receive(datagram); });
}

void Match::frame() {
    if (frame_ * settings_.tick_rate % frame_rate == 0) {
        tick = server.advance();
    }
    carry();
    const double seconds = static_cast<double>(frame_++) / frame_rate - settings_.link.delay.count();
    viewer.seek(seconds * settings_.tick_rate - 2);
}

void Match::frames(int count) {
    for (int i = 0; i < count; ++i) {
        frame();
    }
}

bool Match::settle(const std::function<void()>& look) {
    for (int round = 1; round < 60'000; ++round) {
        // An emitter whose effect came late is let in with the next tick.
        round % 200 == 0 ? frames(3) : carry();
        if (viewer.settle(tick, {})) {
            look();
            frames(frame_rate / 2);
            return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
}

} // namespace sparkwire::test
