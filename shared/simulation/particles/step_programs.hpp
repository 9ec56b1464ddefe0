// A part's `step`, divided into what every tick must do and what only a reader needs.
//
// A look is a channel that no later step reads, and that follows from the columns as the step leaves them.
// It need not be worked out, or moved when another particle dies, until something reads it.
#pragma once

#include "shared/simulation/engine/records.hpp"
#include "shared/simulation/engine/routine.hpp"
#include "shared/simulation/timeline/compiled_effect.hpp"

namespace sparkwire {

/// In both programs, a `gather` names a column of the emitters' records, which is an index into `gathered`.
struct StepPrograms {
    StepPrograms(const CompiledEffect& effect, const Part& part);

    Program motion;
    Program looks;
    Register fate = 0; ///< of `motion`
    Register zero = 0; ///< a constant of both
    ColumnSet look_columns;
    ColumnSet written; ///< by either program

    /// The emitter columns that they read. So many of the first can change after `start`.
    std::vector<Register> gathered;
    std::size_t changing = 0;
};

struct StepRoutines {
    /// They take as constants whatever all of `records` have in common, if there are any. Unless the
    /// particles may meet colliders, they leave out the response to those.
    explicit StepRoutines(const StepPrograms& programs, const Records* records = nullptr,
                          bool meets_colliders = true);

    [[nodiscard]] std::size_t bytes() const { return motion.bytes() + looks.bytes(); }

    Routine motion;
    Routine looks;
};

} // namespace sparkwire
