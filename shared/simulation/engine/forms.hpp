// The forms that a micro-op can have: an operation, and where each of its operands comes from.
#pragma once

#include "shared/simulation/engine/micro_op.hpp"
#include "shared/simulation/engine/program.hpp"

#include <algorithm>

namespace sparkwire {

enum class OperandKind : std::uint8_t { accumulator, slot, constant };

struct Form {
    Op op = Op::copy;
    std::array<OperandKind, 3> kinds{}; ///< as many as the operation takes
};

/// Its first two operands can change places. That could change which NaN comes out, as another CPU could.
constexpr bool commutes(Op op) {
    return op == Op::add || op == Op::multiply || op == Op::multiply_add || op == Op::ramp ||
           op == Op::equal || op == Op::random;
}

/// It works on the accumulator. Any other operation is a call, which works on slots and spoils the
/// accumulator.
constexpr bool accumulates(Op op) {
    return is_arithmetic(op) && !info_of(op).is_slow;
}

/// Those that accumulate come first.
template <class Visit>
constexpr void each_form(Visit visit) {
    using enum OperandKind;
    visit({Op::copy, {constant}});
    for (std::size_t number = 0; number < op_count; ++number) {
        const auto op = static_cast<Op>(number);
        const std::size_t ways = !accumulates(op) ? 0 : arity(op) == 1 ? 3 : arity(op) == 2 ? 9 : 27;
        for (std::size_t way = 0; way < ways; ++way) {
            const std::array kinds{static_cast<OperandKind>(way % 3), static_cast<OperandKind>(way / 3 % 3),
                                   static_cast<OperandKind>(way / 9)};
            if (std::count(kinds.begin(), kinds.begin() + arity(op), accumulator) == 1 &&
                !(commutes(op) && kinds[0] > kinds[1]) && !(op == Op::select && kinds[0] == constant)) {
                visit({op, kinds});
            }
        }
    }
    for (std::size_t number = 0; number < op_count; ++number) {
        if (const auto op = static_cast<Op>(number); is_arithmetic(op) && !accumulates(op)) {
            visit({op, {slot, arity(op) == 2 ? slot : accumulator}});
        }
    }
    visit({Op::sin, {slot, slot}});
}

inline constexpr auto forms = [] {
    constexpr std::size_t count = [] {
        std::size_t seen = 0;
        each_form([&](const Form& /*form*/) { ++seen; });
        return seen;
    }();
    std::array<Form, count> all;
    each_form([next = all.begin()](const Form& form) mutable { *next++ = form; });
    return all;
}();

inline constexpr auto first_call_form =
    static_cast<std::size_t>(std::ranges::count_if(forms, accumulates, &Form::op));

/// A sine, which also leaves the cosine in its second slot.
inline constexpr std::uint32_t sine_and_cosine_form = forms.size() - 1;

/// Skips as many micro-ops as its constant says, if its slot has only 0 in the whole strip.
inline constexpr std::uint32_t skip_form = forms.size();

struct Operand {
    OperandKind kind = OperandKind::accumulator;
    std::uint32_t content = 0; ///< a slot, or a constant's bits
};

/// If `op` accumulates and no operand is in the accumulator, the micro-op loads the first that is in a slot.
/// Unused operands must be left at their default.
MicroOp micro_op_for(Op op, std::array<Operand, 3> operands, SlotIndex result);

} // namespace sparkwire
