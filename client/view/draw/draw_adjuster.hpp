// What a picture changes of one simulation's particles: it hides some, and draws others where the game draws
// what they follow. The simulation is only read, so no digest changes.
//
// What is attached moves and turns with the drawn place. A free particle is shifted by as much as its
// birthplace was while it was newborn, and keeps that shift for life. So smoke leaves the torch that the
// player sees, and then stays where it is in the air, and still rises. A particle on the way to a target
// takes its share of the target's shift, in place of that much of the emitter's.
#pragma once

#include "client/view/draw/shaping.hpp"
#include "shared/simulation/particles/simulation.hpp"
#include "sparkwire/event.hpp"

namespace sparkwire {

/// Keep one for each simulation, from frame to frame.
class DrawAdjuster {
public:
    /// Where an emitter is to be drawn.
    struct DrawnPose {
        Pose pose;
        Place offset;
    };

    /// Each `Id` is that of a whole effect, and each function may be absent.
    struct Orders {
        std::function<bool(Id)> hides;
        /// Comes with `hides`, which is not asked about the emitters of other effects.
        std::function<bool(EffectNumber)> hides_some;
        std::function<std::optional<DrawnPose>(Id)> drawn_pose_of;
        /// Comes with `drawn_pose_of`.
        std::function<std::optional<Position>(Id)> drawn_target_of;
        /// The most particles to show. Those of the lowest priorities go without.
        std::size_t room = no_cap;
    };

    /// Prepares a picture `fraction` of the way from the previous tick to the last, and returns how many
    /// particles it has. The simulation must interpolate.
    std::size_t plan(const Simulation& simulation, float fraction, const Orders& orders);

    [[nodiscard]] float fraction() const { return fraction_; }

    // `number` is a pool's place among the simulation's.

    /// Its particles from this one on are left out.
    [[nodiscard]] std::size_t end_of(std::size_t number) const { return pool_adjustments_[number].end; }

    [[nodiscard]] bool hides(std::size_t number, std::uint32_t emitter_row) const {
        const EmitterAdjustment* adjustment = pool_adjustments_[number].find(emitter_row);
        return adjustment != nullptr && adjustment->hidden;
    }

    /// Moves rows that have just been read from the pool, and takes the size and the light from hidden ones.
    void apply(std::size_t number, const Pool& pool, std::size_t first, const Frustum& frustum,
               SpriteRows& rows) const;

    /// Moves a face of an emitter's figure, which is measured from that emitter.
    void apply(std::size_t number, std::uint32_t emitter_row, Sprite& face) const;

private:
    using Axes = std::array<Float3, 3>;

    /// From where an emitter and its target are to where they are drawn.
    struct EndShifts {
        Float3 of_emitter{};
        std::optional<Float3> of_target; ///< none is the emitter's

        [[nodiscard]] Float3 at(float toward_target) const;
    };
    /// For the particles born from one tick to another.
    struct Shift {
        Tick first = 0;
        Tick last = 0;
        EndShifts by;
    };
    struct Track {
        std::vector<Shift> shifts; ///< in order
        Tick horizon = 0;

        [[nodiscard]] EndShifts at(Tick birth) const;
    };
    using Tracks = std::unordered_map<Id, Track, IdHash>; ///< by emitter
    /// What is done to one emitter's particles.
    struct EmitterAdjustment {
        bool hidden = false;
        std::optional<Axes> turn; ///< about the emitter
        EndShifts shift;
        Float3 way{}; ///< to its target
        const Track* track = nullptr;
    };
    struct PoolAdjustment {
        std::vector<EmitterAdjustment> adjustments; ///< none if the pool is drawn as it is
        std::vector<std::uint32_t> numbers; ///< by emitter row: which of those it has, counting from 1
        std::size_t shown = 0;
        std::size_t end = 0;

        /// Null if that emitter is drawn as it is.
        [[nodiscard]] const EmitterAdjustment* find(std::uint32_t row) const {
            return row < numbers.size() && numbers[row] != 0 ? &adjustments[numbers[row] - 1] : nullptr;
        }
    };

    void begin_frame(Tick now);
    void choose_adjustments(const Pool& pool, const Orders& orders, PoolAdjustment& pool_adjustment);
    /// It may have had births that no earlier frame has shown.
    [[nodiscard]] bool has_newborns(const Emitter& emitter) const;
    void follow_drawn_ends(const Pool& pool, std::uint32_t row, const Orders& orders,
                           EmitterAdjustment& adjustment);
    /// Returns the shift of its newborns.
    Float3 apply_drawn_pose(const Pool& pool, std::uint32_t row, const DrawnPose& drawn_pose,
                            EmitterAdjustment& adjustment);
    void find_birthplaces(const Pool& pool);
    [[nodiscard]] const Track* track_of(const Pool& pool, Id emitter) const;
    [[nodiscard]] Float3 inherited_shift(const Pool& pool, std::uint32_t row) const;
    /// Where the pool's particle `index` is drawn. That and `place` are measured from the eye.
    [[nodiscard]] Float3 drawn_place(const EmitterAdjustment& adjustment, const Pool& pool, std::size_t index,
                                     const Frustum& frustum, const Float3& place) const;
    std::size_t fit(Pools pools, std::size_t room);

    float fraction_ = 1;
    std::optional<Tick> now_;
    Tick newest_ = 0; ///< the first of the ticks that no earlier one's frame has shown
    std::vector<PoolAdjustment> pool_adjustments_;
    std::map<EffectNumber, Tracks> tracks_; ///< so that the emitters of other effects need no visit

    // Of the pool in hand.
    std::optional<bool> turns_;
    /// By emitter row: the sum of its newborns' places from it, and their count.
    std::vector<std::pair<Float3, float>> birthplaces_;
    std::vector<std::size_t> by_priority_;
};

} // namespace sparkwire
