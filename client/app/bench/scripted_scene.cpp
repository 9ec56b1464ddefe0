#include "client/app/bench/scripted_scene.hpp"

#include "shared/commands/script/script.hpp"
#include "shared/simulation/timeline/record.hpp"

namespace sparkwire {

/// A script's frames, which are made and encoded ahead of need.
class ScriptedScene::Frames : public Source {
public:
    Frames(const std::string& script, Catalogue& catalogue)
        : player_(catalogue, 0, Script(Bytes(script.begin(), script.end()), "benchmark")) {}

    void make_next() {
        records_.feed(encode(player_.close_tick([](const std::string& cause) { throw Error(cause); })));
    }

    [[nodiscard]] Opening opening() const override { return player_.opening(); }
    [[nodiscard]] const Assets& assets() const override { return player_.assets(); }
    [[nodiscard]] bool ended() const override { return false; }

    std::optional<Frame> next(std::chrono::milliseconds /*patience*/) override {
        std::optional<Record> record = records_.next();
        return record ? std::optional(std::get<Frame>(std::move(*record))) : std::nullopt;
    }

private:
    ScriptPlayer player_;
    RecordReader records_;
};

ScriptedScene::ScriptedScene(const std::string& script, Catalogue& catalogue, PlayheadSettings settings) {
    auto frames = std::make_unique<Frames>(script, catalogue);
    frames_ = frames.get();
    settings.viewpoint = {.location = WorldLocation(), .caps = {.film = true}};
    viewer_ = std::make_unique<Playhead>(std::move(frames), settings);
    play(warm_ticks);
}

TickCost ScriptedScene::play(Tick ticks, Timing timing) {
    for (Tick tick = 0; tick < ticks; ++tick) {
        frames_->make_next();
    }
    std::size_t particles = 0;
    const double nanoseconds = time_of(
        [&] {
            for (Tick tick = 0; tick < ticks; ++tick) {
                viewer_->step();
                particles += simulation().particle_count();
            }
        },
        timing);
    return {nanoseconds / ticks, static_cast<double>(particles) / ticks};
}

std::vector<TickCost> least_costs(const std::vector<ScriptedScene*>& scenes, Timing timing) {
    constexpr Tick rounds = 5;
    std::vector<TickCost> least(scenes.size());
    for (Tick round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < scenes.size(); ++index) {
            const TickCost taken = scenes[index]->play(ScriptedScene::timed_ticks / rounds, timing);
            if (round == 0 || taken.per_particle() < least[index].per_particle()) {
                least[index] = taken;
            }
        }
    }
    return least;
}

} // namespace sparkwire
