#include "shared/simulation/engine/program.hpp"

#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace sparkwire {
namespace {

std::size_t bundles_made(const Program& program) {
    return static_cast<std::size_t>(
        std::ranges::count_if(program.code, [](const Instruction& i) { return bundle_size(i.op) != 0; }));
}

/// Whether operand `k` of an instruction can be what `maker` made.
bool takes(const Program& program, const Instruction& instruction, std::size_t k, Op maker) {
    if (is_question(instruction.op)) {
        return maker == Op::bundle;
    }
    if (instruction.op == Op::unbundle && k == 0) {
        return is_question(maker) && program.is_constant(instruction.b) &&
               program.constants[instruction.b - program.columns] < bundle_size(maker);
    }
    return bundle_size(maker) == 0;
}

bool is_sound(const std::vector<LookupRow>& table) {
    const auto is_finite = [](const LookupRow& row) {
        return std::ranges::all_of(row, [](float number) { return std::isfinite(number); });
    };
    return std::ranges::all_of(table, is_finite) &&
           std::ranges::is_sorted(table, {}, [](const LookupRow& row) { return row[0]; });
}

} // namespace

bool ends_as_number(const Program& program, Register r) {
    const auto last = std::find_if(program.code.rbegin(), program.code.rend(),
                                   [r](const Instruction& i) { return i.result == r; });
    return last == program.code.rend() ? r < program.columns + program.constants.size()
                                       : bundle_size(last->op) == 0;
}

void validate(const Program& program, std::size_t first_writable, std::size_t emitter_columns) {
    if (program.columns < first_writable) {
        throw Error("a program has too few columns");
    }
    if (program.columns > limits::columns || program.constants.size() > limits::operations ||
        program.temporaries > limits::temporaries || program.code.size() > limits::instructions ||
        bundles_made(program) > limits::bundles) {
        throw Error("a program can have " + std::to_string(limits::columns) + " columns, " +
                    std::to_string(limits::operations) + " constants, " +
                    std::to_string(limits::temporaries) + " temporaries, " +
                    std::to_string(limits::instructions) + " instructions and " +
                    std::to_string(limits::bundles) + " bundles at most");
    }
    if (!is_sound(program.lookup_table)) {
        throw Error("a program's table is out of order, or has a number that is not finite");
    }
    std::vector<bool> is_set(program.columns + program.constants.size(), true);
    is_set.resize(program.registers(), false);
    std::vector<Op> makers(program.registers(), Op::copy);
    for (std::size_t i = 0; i < program.code.size(); ++i) {
        const Instruction& instruction = program.code[i];
        const auto require = [i](bool holds, const char* fault) {
            if (!holds) {
                throw Error("instruction " + std::to_string(i) + " " + fault);
            }
        };
        require(static_cast<std::size_t>(instruction.op) < op_count, "is unknown to this version");
        require(instruction.op != Op::look_up || !program.lookup_table.empty(), "has no table");
        const std::array operands{instruction.a, instruction.b, instruction.c};
        for (std::size_t k = 0; k < operands.size(); ++k) {
            if (k >= arity(instruction.op)) {
                require(operands[k] == 0, "has too many operands");
            } else if (instruction.op == Op::gather) {
                require(operands[k] < emitter_columns, "reads a missing emitter column");
            } else {
                require(operands[k] < is_set.size() && is_set[operands[k]], "reads an unset register");
                require(takes(program, instruction, k, makers[operands[k]]), "misuses a bundle");
            }
        }
        const std::size_t least = bundle_size(instruction.op) != 0 ? program.columns : first_writable;
        require(instruction.result >= least && instruction.result < makers.size() &&
                    !program.is_constant(instruction.result),
                "writes a register that it may not");
        is_set[instruction.result] = true;
        makers[instruction.result] = instruction.op;
    }
}

} // namespace sparkwire
