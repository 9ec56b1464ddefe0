// Decides which values of a program are computed, in what order, and where each is kept.
//
// The order is nearly the program's own. A compiler lists a value straight after its last operand, which
// suits an accumulator, and no program can then need many more slots than it has registers.
#pragma once

#include "shared/simulation/engine/dataflow.hpp"
#include "shared/simulation/engine/micro_op.hpp"

namespace sparkwire {

struct ValueSchedule {
    struct Value {
        SlotIndex slot = no_slot;                      ///< none if it only passes through the accumulator
        std::optional<std::uint8_t> accumulated_input; ///< which input the operation before leaves there
        /// For a `select`: so many operations before it serve only its first choice, and can be skipped
        /// together.
        std::uint32_t branch = 0;
    };

    std::vector<Dataflow::Index> order; ///< of operations
    std::vector<Value> values;          ///< by node
    SlotIndex slots = 0;
};

ValueSchedule schedule_of(const Dataflow& flow, Register columns);

} // namespace sparkwire
