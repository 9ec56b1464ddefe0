#include "shared/engine/program.hpp"

#include "shared/text/error.hpp"
#include "shared/text/limits.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace sparkwire {

std::size_t arity(Op op) {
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

std::size_t bundles_made(const Program& program) {
    return static_cast<std::size_t>(std::ranges::count_if(
        program.code, [](const Instruction& i) { return i.op >= Op::bundle && i.op != Op::unbundle; }));
}

void validate(const Program& program, std::size_t first_writable, std::size_t emitter_columns) {
    if (program.columns < first_writable) {
        throw Error("a program has too few columns");
    }
    if (program.columns > limits::columns || program.constants.size() > limits::operations ||
        program.temporaries > limits::temporaries || program.code.size() > 2 * limits::operations ||
        bundles_made(program) > limits::bundles) {
        throw Error("a program can have " + std::to_string(limits::columns) + " columns, " +
                    std::to_string(limits::operations) + " constants, " +
                    std::to_string(limits::temporaries) + " temporaries, " +
                    std::to_string(2 * limits::operations) + " instructions and " +
                    std::to_string(limits::bundles) + " bundles at most");
    }
    std::vector<bool> readable(program.columns + program.constants.size(), true);
    readable.resize(program.registers(), false);
    for (std::size_t i = 0; i < program.code.size(); ++i) {
        const Instruction& instruction = program.code[i];
        const auto require = [i](bool holds, const char* fault) {
            if (!holds) {
                throw Error("instruction " + std::to_string(i) + " " + fault);
            }
        };
        require(static_cast<std::size_t>(instruction.op) < op_count, "is unknown to this version");
        const std::array operands{instruction.a, instruction.b, instruction.c};
        for (std::size_t k = 0; k < operands.size(); ++k) {
            if (k >= arity(instruction.op)) {
                require(operands[k] == 0, "has too many operands");
            } else if (instruction.op == Op::gather) {
                require(operands[k] < emitter_columns, "reads a missing emitter column");
            } else {
                require(operands[k] < readable.size() && readable[operands[k]], "reads an unset register");
            }
        }
        require(instruction.result >= first_writable && instruction.result < readable.size() &&
                    !program.is_constant(instruction.result),
                "writes a register that it may not");
        readable[instruction.result] = true;
    }
}

} // namespace sparkwire
