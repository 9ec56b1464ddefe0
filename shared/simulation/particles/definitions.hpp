// The effects that a timeline has defined, decoded once for everything that plays it.
#pragma once

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/particles/step_programs.hpp"
#include "shared/simulation/timeline/entry.hpp"

namespace sparkwire {

/// A part's programs, ready to run.
struct Routines {
    Routines(const CompiledEffect& effect, const Part& part);

    Routine start;
    Routine tick;
    Routine birth;
    StepPrograms step_programs;
    StepRoutines step; ///< for any emitters
    Routine tally;
    std::vector<Routine> bones;
    std::size_t generation = 0; ///< the most ancestors that one of its emitters has
    ColumnSet unsaved;          ///< the emitter columns that a checkpoint has as 0
};

struct Definition {
    Definition(Define given, CompiledEffect compiled);

    Define define;
    CompiledEffect effect;
    std::vector<Routines> routines; ///< by part
    Tick horizon = effect.horizon();
    bool follows_emitter = effect.follows_emitter();
    Tick target_ticks = effect.target_ticks();
    Senses senses = effect.senses();
    bool is_burst = effect.is_burst();
    bool occludes = effect.occludes();
    HeldMemory held;

    [[nodiscard]] EmitterExtent extent_of(const Start& start) const {
        return start.extent.value_or(EmitterExtent{horizon, effect.reach});
    }

    /// An emitter of that reach is seen from within this many blocks.
    [[nodiscard]] double range(std::uint32_t reach) const {
        return define.culling.range.value_or(define.culling.view_distance + reach);
    }
};

class Definitions {
public:
    /// Throws an Error if `assets` lack the effect, or it is not safe to run.
    void add(const Define& define, const Assets& assets);

    /// One that has been decoded already, under its own number.
    void add(const std::shared_ptr<const Definition>& definition);

    void forget(EffectNumber number);

    /// Throws an Error if there is none of that number.
    [[nodiscard]] const std::shared_ptr<const Definition>& at(EffectNumber number) const;

    /// Null if there is none.
    [[nodiscard]] const Definition* find(EffectNumber number) const;

    [[nodiscard]] const auto& all() const { return by_number_; }

    [[nodiscard]] bool any_occludes() const { return occluding_ != 0; }

private:
    std::map<EffectNumber, std::shared_ptr<const Definition>> by_number_;
    std::size_t occluding_ = 0;
};

/// Each throws an Error unless it can be played with `effect`. `now` is the tick of the history's frame.
void validate(const Start& start, const CompiledEffect& effect);
void validate(const SetParameters& change, const CompiledEffect& effect);
void validate(const EmitterHistory& history, const CompiledEffect& effect, Tick now);

} // namespace sparkwire
