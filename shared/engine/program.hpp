// The instruction set of the column engine.
//
// A program is straight-line code over columns of 32-bit lanes; a branch in an effect becomes a `select`.
// Logs store programs, so a released instruction never changes its number or its result. A fix is a change
// to the compiler, or a new instruction and a new `simulation_version`.
//
// Infinity and NaN may sit in a lane, but no instruction on floats can tell one NaN from another, or -0 from
// 0, because CPUs differ there. The compiler gives those on integers only keys and counters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sparkwire {

/// Names the meaning of programs and of emitter stepping. Logs and servers state theirs.
inline constexpr std::uint32_t simulation_version = 1;

enum class Op : std::uint16_t {
    copy,         ///< a
    gather,       ///< emitter column `a`, at the row of this particle's emitter
    add,          ///< a + b
    subtract,     ///< a - b
    multiply,     ///< a * b
    divide,       ///< a / b, or 0 if that is not finite
    multiply_add, ///< a * b + c, rounded after each operation
    ramp,         ///< a * b + c held within 0 to 1; 0 for NaN
    min,          ///< a < b ? a : b
    max,          ///< a > b ? a : b
    abs,          ///< |a|
    floor,        ///< the largest whole number not above a
    sqrt,         ///< the square root of a, or 0 unless a > 0
    less,         ///< a < b ? 1 : 0
    less_equal,   ///< a <= b ? 1 : 0
    equal,        ///< a == b ? 1 : 0
    select,       ///< a == 0 ? c : b
    sin,          ///< the sine of a degrees
    cos,          ///< the cosine of a degrees
    atan2,        ///< the angle of the point (x = b, y = a), from -180 to 180 degrees
    exp,          ///< e to the power a
    ln,           ///< the natural logarithm of a, or 0 unless a is positive, finite and normal
    pow,          ///< a to the power b, or 0 where that is not a finite real number
    mix,          ///< the key `mix(a, b)`, of lanes read as integers
    random,       ///< `random_unit(a, b)`, of lanes read as integers
    increment,    ///< a + 1, as an integer
    to_float,     ///< the signed integer a, as a float
    difference,   ///< a - b, as integers

    // A question to the world has more than three operands and one result, so its operands and its answer are
    // bundles of several values. Only a temporary can stand for a bundle.
    bundle,   ///< of a, b and c
    unbundle, ///< the value of the answer a that the integer constant b numbers
    sweep,    ///< from a to b, with c = (radius, slides): where it stops, and the normal of what it touched
    medium,   ///< at a: `medium_number` of the medium there, and of the block's name
    pull,     ///< at a, with b = (channels as an integer): the attractors' acceleration
    rubble,   ///< about a, with b = (index, count, radius): a surface block's middle, its colour, and 1 if
              ///< there is one
};
inline constexpr std::size_t kernel_count = static_cast<std::size_t>(Op::bundle); ///< that are arithmetic
inline constexpr std::size_t op_count = static_cast<std::size_t>(Op::rubble) + 1;

/// Names a column, a constant or a temporary: a program numbers them in that order.
using Register = std::uint16_t;

/// Operands that an operation does not use are 0.
struct Instruction {
    Op op = Op::copy;
    Register result = 0;
    Register a = 0;
    Register b = 0;
    Register c = 0;
    bool operator==(const Instruction&) const = default;
};

struct Program {
    std::uint16_t columns = 0; ///< of the table that it runs over
    std::vector<std::uint32_t> constants;
    std::uint16_t temporaries = 0;
    std::vector<Instruction> code;

    [[nodiscard]] std::size_t registers() const { return columns + constants.size() + temporaries; }
    [[nodiscard]] bool is_constant(Register r) const {
        return r >= columns && r < columns + constants.size();
    }
    bool operator==(const Program&) const = default;
};

/// How many of `a`, `b` and `c` an operation reads.
constexpr std::size_t arity(Op op) {
    switch (op) {
    case Op::copy:
    case Op::gather:
    case Op::abs:
    case Op::floor:
    case Op::sqrt:
    case Op::sin:
    case Op::cos:
    case Op::exp:
    case Op::ln:
    case Op::increment:
    case Op::to_float:
    case Op::medium:
        return 1;
    case Op::multiply_add:
    case Op::ramp:
    case Op::select:
    case Op::bundle:
    case Op::sweep:
        return 3;
    default:
        return 2;
    }
}

constexpr bool is_question(Op op) {
    return op > Op::unbundle;
}

/// How many values the bundle has that an operation makes, or 0 if it makes a number.
constexpr std::size_t bundle_size(Op op) {
    switch (op) {
    case Op::medium:
        return 2;
    case Op::bundle:
    case Op::pull:
        return 3;
    case Op::sweep:
        return 6;
    case Op::rubble:
        return 7;
    default:
        return 0;
    }
}

/// It is a column, a constant, or a temporary that has a number in it when the program ends.
bool ends_as_number(const Program& program, Register r);

/// Throws an Error unless `program` stays within its registers, writes only temporaries and columns from
/// `first_writable` on, sets each temporary before reading it, never takes a bundle for a number or a number
/// for a bundle, and gathers from below `emitter_columns`.
void validate(const Program& program, std::size_t first_writable, std::size_t emitter_columns);

} // namespace sparkwire
