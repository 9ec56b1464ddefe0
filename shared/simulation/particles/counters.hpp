#pragma once

#include <array>
#include <cstdint>

namespace sparkwire {

/// Particles, since viewing began. Those alive are `spawned` less `expired`, `evicted` and `removed`.
struct Counters {
    std::uint64_t spawned = 0; ///< born, or rebuilt in the air
    std::uint64_t expired = 0;
    std::uint64_t cut_short = 0; ///< of those expired, ended early by their effect's horizon or reach
    std::uint64_t evicted = 0;   ///< to make room for others
    std::uint64_t removed = 0;   ///< with their emitter, as it left the view or was rebuilt

    // Births that were due but not made, by the cap that was in the way.
    std::uint64_t over_budget = 0;
    std::uint64_t over_layer_budget = 0;
    std::uint64_t over_emitter_budget = 0;
    std::uint64_t over_collision_budget = 0;
    std::uint64_t over_attractor_budget = 0;
    static constexpr std::array causes{&Counters::over_budget, &Counters::over_layer_budget,
                                       &Counters::over_emitter_budget, &Counters::over_collision_budget,
                                       &Counters::over_attractor_budget};

    Counters& operator+=(const Counters& more) {
        for (const auto count : {&Counters::spawned, &Counters::expired, &Counters::cut_short,
                                 &Counters::evicted, &Counters::removed}) {
            this->*count += more.*count;
        }
        for (const auto cause : causes) {
            this->*cause += more.*cause;
        }
        return *this;
    }

    [[nodiscard]] std::uint64_t dropped() const {
        return over_budget + over_layer_budget + over_emitter_budget + over_collision_budget +
               over_attractor_budget;
    }
};

} // namespace sparkwire
