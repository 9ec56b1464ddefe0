// The perfect viewer, written from the definitions. It plays every emitter from its start and remembers every
// tick, so it uses no history, checkpoint, index or budget.
#pragma once

#include "tests/support/playing.hpp"

namespace sparkwire::test {

class Oracle {
public:
    explicit Oracle(const Timeline& timeline);

    /// What a viewer with no budget holds, in order of emitter and ordinal. It leaves out those that were
    /// born before `born_since`, and their descendants.
    [[nodiscard]] std::vector<Particle> seen(Tick tick, const Viewpoint& viewpoint,
                                             Tick born_since = 0) const;

    [[nodiscard]] bool is_essential(const Particle& particle) const {
        return essential_.contains(particle.emitter);
    }

    /// In every world, and for every audience.
    [[nodiscard]] std::vector<Particle> occluding(Tick tick) const;

    /// What such a viewer is told in a tick, in order.
    [[nodiscard]] std::vector<Sound> heard(Tick tick, const Viewpoint& viewpoint) const;

    /// The viewer's own caps, lowered by its terms.
    [[nodiscard]] Caps caps(Tick tick, const Viewpoint& viewpoint) const;

    /// The first of the ticks up to this one in which an emitter has been addressed to the viewer without a
    /// break.
    [[nodiscard]] std::optional<Tick> addressed_since(Id id, Tick tick, const Viewpoint& viewpoint) const;

    /// Its audience changes at some time.
    [[nodiscard]] bool is_readdressed(Id id) const { return readdressed_.contains(id); }

    /// Whether the anchor has an emitter that is addressed to the viewer, or is the target of a running one.
    [[nodiscard]] bool shows_anchor(Id anchor, Tick tick, const Viewpoint& viewpoint) const;

    /// Over all ticks, the particles of each kind that a test might otherwise never meet.
    std::map<std::string, std::uint64_t> coverage;

private:
    struct Moment {
        Place place;
        StampedAudience audience;
        EmitterExtent extent;
        Place target; ///< its own place, if it has none
    };
    struct Life {
        Start start;
        Tick first = 0;
        std::vector<Moment> moments; ///< from `first`
        bool spent = false;          ///< it will make no more particles
        bool is_set = false;
        bool is_widened = false;
        Tick aims_before = ~Tick{0}; ///< from then on, its target's moves do not count
    };
    struct Born {
        Particle particle;
        Id root;
        Tick tick; ///< when it, or the first of its ancestors, was born
    };

    void apply(const Frame& frame, const Assets& assets);
    void clear(const Clear& entry, Tick tick);
    void start_ambient_events(Tick tick);
    [[nodiscard]] Grant grant(Tick tick, const std::string& viewer) const;
    [[nodiscard]] Terms terms(Tick tick, const std::string& viewer) const;
    /// The first tick whose particles the viewer sees, if it sees the emitter.
    [[nodiscard]] std::optional<Tick> seen_since(Id id, Tick tick, const Viewpoint& viewpoint) const;

    Definitions definitions_;
    Environment environment_; ///< which never forgets
    Simulation everything_{definitions_, {.environment = &environment_}};
    std::set<std::pair<std::string, Cell>> ambient_cells_; ///< that have ever been of an ambient type
    std::map<Id, WorldLocation> ambient_events_;           ///< with the middles of their blocks
    std::map<Id, Life> lives_;
    std::set<Id> essential_; ///< emitters, with those that they have fired
    std::set<Id> readdressed_;
    std::vector<std::vector<Born>> particles_;         ///< by tick
    std::vector<std::vector<Sound>> sounds_;           ///< by tick
    std::vector<std::map<std::string, Terms>> terms_;  ///< by tick
    std::vector<std::map<std::string, Grant>> grants_; ///< by tick
    using Pinned = std::map<std::string, std::optional<WorldLocation>>;
    std::vector<Pinned> pins_; ///< by tick
};

} // namespace sparkwire::test
