// The instruction set of the column engine.
//
// A program is straight-line code over columns of 32-bit lanes; a branch in an effect becomes a `select`.
// Logs store programs, so a released instruction never changes its number or its result. A fix is a change
// to the compiler, or an instruction with the next number and a new `simulation_version`.
//
// Infinity and NaN may sit in a lane, but no instruction on floats can tell one NaN from another, or -0 from
// 0, because CPUs differ there. The compiler gives those on integers only keys and counters.
#pragma once

#include "shared/simulation/engine/version.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace sparkwire {

enum class Op : std::uint16_t {
    copy = 0,         ///< a
    gather = 1,       ///< emitter column `a`, at the row of this particle's emitter
    add = 2,          ///< a + b
    subtract = 3,     ///< a - b
    multiply = 4,     ///< a * b
    divide = 5,       ///< a / b, or 0 if that is not finite
    multiply_add = 6, ///< a * b + c, rounded after each operation
    ramp = 7,         ///< a * b + c held within 0 to 1; 0 for NaN
    min = 8,          ///< a < b ? a : b
    max = 9,          ///< a > b ? a : b
    abs = 10,         ///< |a|
    floor = 11,       ///< the largest whole number not above a
    sqrt = 12,        ///< the square root of a, or 0 unless a > 0
    less = 13,        ///< a < b ? 1 : 0
    less_equal = 14,  ///< a <= b ? 1 : 0
    equal = 15,       ///< a == b ? 1 : 0
    select = 16,      ///< a == 0 ? c : b
    sin = 17,         ///< the sine of a degrees
    cos = 18,         ///< the cosine of a degrees
    atan2 = 19,       ///< the angle of the point (x = b, y = a), from -180 to 180 degrees
    exp = 20,         ///< e to the power a
    ln = 21,          ///< the natural logarithm of a, or 0 unless a is positive, finite and normal
    pow = 22,         ///< a to the power b, or 0 where that is not a finite real number
    mix = 23,         ///< the key `mix(a, b)`, of lanes read as integers
    random = 24,      ///< `random_unit(a, b)`, of lanes read as integers
    increment = 25,   ///< a + 1, as an integer
    to_float = 26,    ///< the signed integer a, as a float
    difference = 27,  ///< a - b, as integers

    // A question to the world has more than three operands and one result, so its operands and its answer are
    // bundles of several values. Only a temporary can stand for a bundle.
    bundle = 28,   ///< of a, b and c
    unbundle = 29, ///< the value of the answer a that the integer constant b numbers
    sweep = 30, ///< from a to b, with c = (radius, slides): where it stops, and the normal of what it touched
    medium = 31, ///< at a: `medium_number` of the medium there, and of the block's name
    pull = 32,   ///< at a, with b = (channels as an integer): the attractors' acceleration
    rubble = 33, ///< about a, with b = (index, count, radius): a surface block's middle, its colour, and 1 if
                 ///< there is one
    collide = 34, ///< `sweep` among colliders too, with c = (radius, slides, `FlightStart`). If it touched
                  ///< one, then also `medium_number` of the surface, and how far that moves in the tick.
    touched_block =
        35, ///< at a, with the normal b and c = (radius): `medium_number` of the block's name, or 0
    /// With a = (key), the rest of the first row of the program's own table that begins with a number above
    /// the key, or else of the last row.
    look_up = 36,
};
/// One more than the highest number.
inline constexpr std::size_t op_count = 37;

/// How a particle has come to where its move starts.
enum class FlightStart : std::uint8_t {
    last_tick = 0, ///< it was there before this tick's colliders moved
    birth = 1,
    this_tick = 2, ///< its emitter has taken it there
};

/// The most values that an answer has.
inline constexpr std::size_t largest_bundle = 10;

/// A key, and the values that `Op::look_up` gives for it.
using LookupRow = std::array<float, 10>;

struct OpInfo {
    enum class Kind : std::uint8_t {
        arithmetic, ///< on the lanes of one row
        gather,
        bundling,
        question
    };

    Kind kind = Kind::arithmetic;
    std::size_t arity = 2;       ///< how many of `a`, `b` and `c` it reads
    std::size_t bundle_size = 0; ///< how many values its result has, or 0 if that is a number
    bool is_slow = false;        ///< it takes about as long as a dozen additions
};

/// There is no default, so the compiler names an operation that is left out.
constexpr OpInfo info_of(Op op) {
    using enum OpInfo::Kind;
    switch (op) {
    case Op::copy:
    case Op::abs:
    case Op::floor:
    case Op::sqrt:
    case Op::increment:
    case Op::to_float:
        return {arithmetic, 1};
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::min:
    case Op::max:
    case Op::less:
    case Op::less_equal:
    case Op::equal:
    case Op::mix:
    case Op::random:
    case Op::difference:
        return {arithmetic, 2};
    case Op::multiply_add:
    case Op::ramp:
    case Op::select:
        return {arithmetic, 3};
    case Op::sin:
    case Op::cos:
    case Op::exp:
    case Op::ln:
        return {arithmetic, 1, 0, true};
    case Op::atan2:
    case Op::pow:
        return {arithmetic, 2, 0, true};
    case Op::gather:
        return {gather, 1, 0, true};
    case Op::bundle:
        return {bundling, 3, 3};
    case Op::unbundle:
        return {bundling, 2};
    case Op::sweep:
        return {question, 3, 6};
    case Op::medium:
        return {question, 1, 2};
    case Op::pull:
        return {question, 2, 3};
    case Op::rubble:
        return {question, 2, 7};
    case Op::collide:
        return {question, 3, largest_bundle};
    case Op::touched_block:
        return {question, 3, 1};
    case Op::look_up:
        return {question, 1, std::tuple_size_v<LookupRow> - 1};
    }
    return {};
}

constexpr std::size_t arity(Op op) {
    return info_of(op).arity;
}

constexpr std::size_t bundle_size(Op op) {
    return info_of(op).bundle_size;
}

constexpr bool is_arithmetic(Op op) {
    return info_of(op).kind == OpInfo::Kind::arithmetic;
}

/// It may work on integers, whose bits must be kept even if they spell a NaN.
constexpr bool takes_integers(Op op) {
    return op == Op::select || op == Op::mix || op == Op::random || op == Op::increment ||
           op == Op::to_float || op == Op::difference;
}

constexpr bool is_question(Op op) {
    return info_of(op).kind == OpInfo::Kind::question;
}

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
    std::vector<LookupRow> lookup_table; ///< finite, and in order of their keys

    [[nodiscard]] std::size_t registers() const { return columns + constants.size() + temporaries; }
    [[nodiscard]] bool is_constant(Register r) const {
        return r >= columns && r < columns + constants.size();
    }
    bool operator==(const Program&) const = default;
};

/// It is a column, a constant, or a temporary that has a number in it when the program ends.
bool ends_as_number(const Program& program, Register r);

/// Throws an Error unless `program` stays within its registers, writes only temporaries and columns from
/// `first_writable` on, sets each temporary before reading it, never takes a bundle for a number or a number
/// for a bundle, gathers from below `emitter_columns`, and has a sound table if it looks anything up.
void validate(const Program& program, std::size_t first_writable, std::size_t emitter_columns);

} // namespace sparkwire
