// The programs are written by hand, since the compiler would fold these operands away.
#include "tests/shared/conformance/instructions.hpp"

#include "shared/simulation/engine/table.hpp"

#include <limits>

namespace sparkwire::test {
namespace {

using FloatLimits = std::numeric_limits<float>;

constexpr std::array awkward_numbers{0.0F,
                                     -0.0F,
                                     1.0F,
                                     -3.0F,
                                     0.5F,
                                     90.0F,
                                     1e-40F,
                                     -2e-38F,
                                     8388607.5F,
                                     -3e9F,
                                     3e38F,
                                     -FloatLimits::infinity(),
                                     FloatLimits::quiet_NaN()};

/// Writes a program in which each result has a column of its own.
class ProgramWriter {
public:
    static constexpr Register first_constant = 64;

    Register constant(Lane lane) {
        program.constants.push_back(lane);
        return static_cast<Register>(first_constant + program.constants.size() - 1);
    }
    Register number(float value) { return constant(to_lane(value)); }

    Register apply(Op op, Register a, Register b = 0, Register c = 0) { return write(next_++, op, a, b, c); }
    Register write(Register result, Op op, Register a, Register b = 0, Register c = 0) {
        program.code.push_back(
            {op, result, a, arity(op) > 1 ? b : Register{}, arity(op) > 2 ? c : Register{}});
        return result;
    }

    /// The one of `awkward_numbers` that `index` numbers.
    Register awkward(Register index) {
        const Register chosen = apply(Op::copy, number(0));
        const Register is_it = next_++;
        for (std::size_t i = 1; i < awkward_numbers.size(); ++i) {
            write(is_it, Op::equal, index, number(static_cast<float>(i)));
            write(chosen, Op::select, is_it, number(awkward_numbers[i]), chosen);
        }
        return chosen;
    }

    Program program{.columns = first_constant};

private:
    Register next_ = particle_column::count;
};

Part part_for(Op op) {
    constexpr auto count = static_cast<float>(awkward_numbers.size());
    ProgramWriter step;
    const Register ordinal = step.apply(Op::to_float, particle_column::ordinal);
    const Register row = step.apply(Op::floor, step.apply(Op::divide, ordinal, step.number(count)));
    const Register column = step.apply(Op::multiply_add, row, step.number(-count), ordinal);
    const std::array awkward{step.awkward(row), step.awkward(column)};

    const Register seed = step.apply(Op::gather, emitter_column::seed);
    const Register key = step.apply(Op::mix, seed, particle_column::ordinal);
    const std::array bits{step.apply(Op::mix, key, step.constant(1)),
                          step.apply(Op::mix, key, step.constant(2))};
    const auto ordinary = [&](std::size_t which, float most) {
        return step.apply(Op::multiply_add, step.apply(Op::random, bits[which], key), step.number(2 * most),
                          step.number(-most));
    };
    const std::array operands{ordinary(0, 100), ordinary(1, 8)};

    Part part{.start = {.columns = emitter_column::count},
              .tick = {.columns = emitter_column::count, .constants = {to_lane(count * count), 0}},
              .birth = {.columns = ProgramWriter::first_constant},
              .births = emitter_column::count,
              .finished = emitter_column::once,
              .crowd = emitter_column::count + 1,
              .age = emitter_column::count + 1,
              .life = 2,
              .horizon = 2};
    std::fill_n(part.channels.begin(), channel::first_optional, step.number(0));
    // These channels show every bit of a finite result. An integer is shown as a float.
    std::size_t shown = channel::direction;
    for (const auto& [a, b] :
         {awkward, bits, operands, {awkward[0], operands[1]}, {operands[0], awkward[1]}}) {
        const Register result = step.apply(op, a, b, a == awkward[0] ? awkward[1] : operands[0]);
        const bool is_integer = op == Op::mix || op == Op::increment || op == Op::difference;
        part.channels[shown++] = is_integer ? step.apply(Op::to_float, result) : result;
    }

    // The first column that the program leaves alone counts a particle's steps.
    const Register steps = ProgramWriter::first_constant - 1;
    step.write(steps, Op::add, steps, step.number(1));
    part.birth.constants = {0};
    part.birth.code = {{Op::copy, steps, ProgramWriter::first_constant}};
    part.fate = step.apply(Op::less, step.number(1), steps);
    part.step = step.program;
    return part;
}

} // namespace

CompiledEffect every_instruction() {
    CompiledEffect effect;
    for (std::size_t number = 0; number < op_count; ++number) {
        if (const auto op = static_cast<Op>(number); is_arithmetic(op)) {
            effect.parts.push_back(part_for(op));
        }
    }
    return effect;
}

} // namespace sparkwire::test
