// The perfect viewer, written from the definitions. It plays every emitter from its start and remembers every
// tick, so it uses no history, checkpoint, story, index or budget.
#pragma once

#include "tests/support/playing.hpp"

namespace sparkwire::test {

class Oracle {
public:
    explicit Oracle(const Timeline& timeline);

    /// What a viewer with no budget holds, in order of emitter and ordinal.
    [[nodiscard]] std::vector<Particle> seen(Tick tick, const Viewpoint& viewpoint) const;

    /// The viewer's own caps, lowered by its terms.
    [[nodiscard]] Caps caps(Tick tick, const Viewpoint& viewpoint) const;

    /// Whether an emitter is addressed to the viewer.
    [[nodiscard]] bool addresses(Id id, Tick tick, const Viewpoint& viewpoint) const;

private:
    struct Moment {
        Place place;
        Audience audience;
    };
    struct Life {
        Start start;
        Tick first = 0;
        std::vector<Moment> moments; ///< from `first`
        bool spent = false;          ///< it will make no more particles
    };
    struct Born {
        Particle particle;
        Tick tick;
    };

    void apply(const Frame& frame, const Assets& assets);
    [[nodiscard]] Terms terms(Tick tick, const std::string& viewer) const;
    /// The first tick whose particles the viewer sees, if it sees the emitter.
    [[nodiscard]] std::optional<Tick> seen_since(const Life& life, Tick tick,
                                                 const Viewpoint& viewpoint) const;

    Definitions definitions_;
    Simulation everything_{definitions_};
    std::map<Id, Life> lives_;
    std::vector<std::vector<Born>> particles_;        ///< by tick
    std::vector<std::map<std::string, Terms>> terms_; ///< by tick
};

} // namespace sparkwire::test
