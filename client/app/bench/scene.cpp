#include "client/app/bench/scene.hpp"

#include "shared/effects/catalogue/catalogue.hpp"

#include <cmath>

namespace sparkwire {

const std::string_view ballistic_effect = R"({
  "rate": "v.rate", "lifetime": 2,
  "velocity": {"base": [[-3, 3], [4, 9], [-3, 3]]}, "gravity": 9.8, "drag": 0.5,
  "size": {"over_life": [0.3, 0.05]}, "color": {"over_life": ["#ffe080ff", "#c0200000"]}
})";

const std::string_view uneven_effect = R"({
  "rate": "v.rate", "lifetime": [1, 3],
  "velocity": {"base": [[-3, 3], [4, 9], [-3, 3]]}, "gravity": 9.8, "drag": 0.5,
  "size": {"over_life": [0.3, 0.05]}, "color": {"over_life": ["#ffe080ff", "#c0200000"]}
})";

SteadyScene::SteadyScene(const Workload& workload)
    : simulation_(definitions_, workload.settings), reads_looks_(workload.reads_looks) {
    const Json json = Json::parse(workload.effect, Location::of_file("benchmark"));
    const Asset effect = Catalogue({}, default_tick_rate).load(EffectFile(json)).compiled;
    Assets assets;
    assets.insert(effect);
    definitions_.add({.effect = effect.hash}, assets);
    std::vector<Argument> arguments;
    if (definitions_.at(0)->effect.parameters.size() == 1) {
        arguments.push_back({0, static_cast<float>(workload.particles) /
                                    static_cast<float>(workload.emitters) * default_tick_rate / life_ticks});
    }
    const auto side = static_cast<std::uint32_t>(std::ceil(std::sqrt(workload.emitters)));
    for (std::uint32_t index = 0; index < workload.emitters; ++index) {
        // Emitters that began together would have their births in the same ticks.
        while (simulation_.next_tick() < std::size_t{index} * life_ticks / workload.emitters) {
            step();
        }
        const std::uint32_t across = index % side;
        const std::uint32_t along = index / side;
        simulation_.start({.id = index + 1,
                           .seed = index + 1,
                           .place = Place::nearest({across * workload.spacing, 0, along * workload.spacing}),
                           .arguments = arguments});
    }
    while (simulation_.next_tick() < 4 * life_ticks) {
        step();
    }
}

void SteadyScene::step() {
    simulation_.run_tick();
    for (const auto& pool : simulation_.pools()) {
        if (reads_looks_) {
            pool->require_looks();
        }
    }
}

} // namespace sparkwire
